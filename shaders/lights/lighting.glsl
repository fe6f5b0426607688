// Sums the lights at a point in view space. The includer defines `vec3 brdf(vec3 L)`.
#include "lights.glsl"
#include "shadow.glsl"

#ifdef LOCAL_LIGHTS
// The back end's list of the lights that may reach a point: its first entry and its end.
ivec2 light_list(vec3 point);
int listed_light(int entry);
#include <light_lists>
#endif

// `shadow` is the first light's. `radius_squared` is that of what is lit, and keeps a light inside
// it finite.
vec3 direct_light(vec3 point, float shadow, float radius_squared) {
    vec3 total = vec3(0.0);
    for (int index = 0; index < u_directional_count; index++) {
        Light light = light_at(index);
        total += light.color * (index == 0 ? shadow : 1.0) * brdf(-light.axis);
    }
#ifdef LOCAL_LIGHTS
    ivec2 list = light_list(point);
    for (int entry = list.x; entry < list.y; entry++) {
        Light light = light_at(listed_light(entry));
        vec3 offset = light.position - point;
        float squared = max(dot(offset, offset), 1e-8), window = range_window(light, squared);
        if (!SOME(window > 0.0)) continue;
        vec3 L = offset * inversesqrt(squared);
        float falloff = window * window / (squared + radius_squared);
#ifdef SPOT_LIGHTS
        if (SOME(light.cone_scale != 0.0)) falloff *= spot_cone(light, L);
#endif
        total += light.color * falloff * brdf(L);
    }
#endif
    return total;
}
