// The lights, in view space.
uniform sampler2D u_lights;
uniform int u_directional_count;  // how many lights, at the front, shine everywhere
uniform vec3 u_ambient;

struct Light {
    vec3 position, color, axis;
    float inverse_squared_range, cone_scale, cone_offset;
};

Light light_at(int index) {
    vec4 first = texelFetch(u_lights, ivec2(0, index), 0), second = texelFetch(u_lights, ivec2(1, index), 0);
    vec4 third = texelFetch(u_lights, ivec2(2, index), 0);
    return Light(first.xyz, second.rgb, third.xyz, first.w, second.w, third.w);
}

// Its square fades the light out at the end of its range (Karis 2013).
float range_window(Light light, float squared_distance) {
    float ratio = squared_distance * light.inverse_squared_range;
    return max(1.0 - ratio * ratio, 0.0);
}

float spot_cone(Light light, vec3 L) {
    float inside = dot(-L, light.axis) * light.cone_scale + light.cone_offset, cone = 0.0;
    OVER_SAMPLES(cone, sample_reach(inside) > 0.03, smoothstep(0.0, 1.0, TAP(inside)));
    return cone;
}
