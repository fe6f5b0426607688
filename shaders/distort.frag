// Reads the scene displaced by the distorting sprites' offsets.
uniform sampler2D u_scene, u_offsets;

out vec4 o_color;

void main() {
    vec2 offset = texelFetch(u_offsets, ivec2(gl_FragCoord.xy), 0).xy;
    o_color = texture(u_scene, (gl_FragCoord.xy + offset) / vec2(textureSize(u_scene, 0)));
}
