// Reads the scene displaced by the distorting sprites' offsets.
uniform sampler2D u_scene, u_offsets;

out vec4 o_color;

void main() {
    vec2 offset = own_texel(u_offsets).xy;
    o_color = SOME(offset != vec2(0.0)) ? texture(u_scene, (gl_FragCoord.xy + offset) / vec2(textureSize(u_scene, 0))) : own_texel(u_scene);
}
