// Runs ribbon.vert, and sets up the triangles.
#include <platform>
vec4 gl_Position;
#include "shaders/ribbons/ribbon.vert"
#include "setup.glsl"
#include <ribbon_vertex>

uniform Vertex u_vertices[];
uniform uvec3 u_indices[];
uniform mat4 u_layer_transforms[];  // of each strip
uniform vec2 u_motion[];

void load_vertex(int triangle, int number) {
    int index = int(u_indices[triangle][number]);
    unpack(u_vertices[index]);
#if defined(LAYER_0) || defined(USER_SHADER)
    a_layers = u_layer_transforms[index % u_layer_transforms.length()];
#endif
#ifdef MOTION_LAYER
    a_motion = load_clamped(u_motion, index);
#endif
}

float culled_winding() {
    return 0.0;
}

int flags_of(Corner a, Corner b, Corner c, mat3 weights) {
    return 0;
}
