// Shows, at each pixel, the scene from where the distorting sprites point.
uniform sampler2D u_scene, u_shifts;

out vec4 o_color;

void main() {
    vec2 shift = texelFetch(u_shifts, ivec2(gl_FragCoord.xy), 0).xy;
    o_color = texture(u_scene, (gl_FragCoord.xy + shift) / vec2(textureSize(u_scene, 0)));
}
