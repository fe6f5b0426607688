// The 2x2 samples in a pixel at which meshes are drawn.
const float FAR_AWAY = 1e30;  // the depth where no mesh is

vec4 mesh_depths();
vec4 mesh_color(int index);
#include <mesh_samples>

#ifdef WATER
uniform vec4 u_water_plane;  // in view space; the normal is up

// Return the depth at which a sample's ray meets the water from above.
float water_depth(vec2 offset) {
    vec2 pixel = gl_FragCoord.xy + offset;
    float height = dot(u_water_plane, vec4(unproject(pixel, 0.0), 1.0));
    float drop = height - dot(u_water_plane, vec4(unproject(pixel, 1.0), 1.0));
    if (u_water_plane.w <= 0.0) return FAR_AWAY;
    // An orthographic ray may start under water. It met the surface behind the camera.
    return drop > 1e-7 ? height / drop : height < 0.0 ? 0.0 : FAR_AWAY;
}

vec4 water_depths() {
    const vec2 side = vec2(-0.25, 0.25);
    return vec4(water_depth(side.xx), water_depth(side.yx), water_depth(side.xy), water_depth(side.yy));
}
#endif
