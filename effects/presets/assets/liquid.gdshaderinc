// What makes a surface look wet: it bends what is behind it, mirrors the sky, and glints.
uniform sampler2D screen : hint_screen_texture, filter_linear;
uniform vec3 tint : source_color = vec3(0.7, 0.9, 1.0);  // of the light that passes through

// A bright window and a lamp in a dim room. Directions are in view space.
vec3 surroundings(vec3 way) {
    float window = smoothstep(0.86, 0.93, dot(way, normalize(vec3(-0.55, 0.75, 0.35))));
    float lamp = smoothstep(0.93, 0.97, dot(way, normalize(vec3(0.85, 0.3, -0.4))));
    return mix(vec3(0.02, 0.04, 0.06), vec3(0.35, 0.65, 1.0), smoothstep(-0.3, 0.7, way.y)) + 26.0 * window + 5.0 * lamp;
}

vec3 liquid(vec3 normal, vec3 view, vec2 screen_uv, float bend) {  // `bend` is in frame heights
    float facing = clamp(dot(normal, view), 0.0, 1.0), fresnel = 0.04 + 0.96 * pow(1.0 - facing, 4.0);
    vec2 shift = normal.xy * bend * vec2(-VIEWPORT_SIZE.y / VIEWPORT_SIZE.x, 1.0);
    vec3 behind = texture(screen, screen_uv + shift).rgb;
    vec3 through = (behind + 0.05) * tint * smoothstep(-0.1, 0.6, facing);
    return mix(through, surroundings(reflect(-view, normal)), fresnel);
}
