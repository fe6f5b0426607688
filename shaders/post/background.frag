uniform sampler2D u_image;  // a gradient is one row
uniform vec4 u_uv_transform;       // uv = pixel * xy + zw

out vec4 o_color;

void main() {
    vec2 uv = gl_FragCoord.xy * u_uv_transform.xy + u_uv_transform.zw;
#if defined(GRADIENT_DOWN)
    uv = uv.yx;
#elif defined(GRADIENT_OUTWARDS)
    uv.x = length(uv * 2.0 - 1.0) * sqrt(0.5);
#endif
#ifdef CLAMP_TO_EDGE
    uv = clamp(uv, 0.0, 1.0);
#endif
    vec3 color = texture(u_image, uv).rgb;
    o_color = vec4(clamp(uv, 0.0, 1.0) == uv ? color : vec3(0.0), 1.0);
}
