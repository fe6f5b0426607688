uniform sampler2D u_picture;  // a gradient is one row
uniform vec4 u_placing;       // uv = pixel * xy + zw

out vec4 o_color;

void main() {
    vec2 uv = gl_FragCoord.xy * u_placing.xy + u_placing.zw;
#if defined(DOWN)
    uv = uv.yx;
#elif defined(OUTWARDS)
    uv.x = length(uv * 2.0 - 1.0) * sqrt(0.5);
#endif
#ifdef ENDLESS
    uv = clamp(uv, 0.0, 1.0);
#endif
    vec3 color = texture(u_picture, uv).rgb;
    o_color = vec4(clamp(uv, 0.0, 1.0) == uv ? color : vec3(0.0), 1.0);
}
