// What the passes draw in place of colour; see data_layers.py.

// Half-Lambert wrap lighting, and forward scattering towards the eye, from the two cosines.
vec3 smoke_brdf(vec3 NoL, vec3 VoL) {
    vec3 wrapped = 0.5 + 0.5 * NoL, forward = max(-VoL, 0.0);
    return 0.1 + 0.9 * wrapped * wrapped + 0.3 * forward * forward;
}

#ifdef DATA
// `own` is the motion in pixels, or the share of each six-way light that arrives.
vec4 as_data(vec4 color, vec3 point, vec3 normal, vec3 own) {
    float weight = min(max(max(color.r, color.g), max(color.b, color.a)), 1.0);
#if defined(MOTION_LAYER)
    return vec4(own.xy, point.z, 1.0) * weight;
#elif defined(NORMAL_LAYER)
    return vec4(normal.xy, -normal.z, 1.0) * weight;
#elif defined(SIX_WAY_A_LAYER)
    return vec4(smoke_brdf(normal, to_eye(point)) * own, 1.0) * color.a;
#elif defined(SIX_WAY_B_LAYER)
    return vec4(smoke_brdf(-normal, -to_eye(point)) * own, 1.0) * color.a;
#endif
}
#endif
