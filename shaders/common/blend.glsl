// Every blend mode is written as premultiplied light and coverage, so that one draw can mix them.
#ifdef MULTIPLY
layout(location = 0, index = 0) out vec4 o_color;
layout(location = 0, index = 1) out vec4 o_transmittance;
#else
out vec4 o_color;
#endif

void blend(vec4 color, bool multiplies) {
#ifdef MULTIPLY
    o_color = multiplies ? vec4(0.0) : color;
    o_transmittance = multiplies ? vec4(color.rgb + 1.0 - color.a, 1.0) : vec4(1.0 - color.a);
#else
    o_color = color;
#endif
}
