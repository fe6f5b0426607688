// The least and the greatest depth in a square of texels: of the shadow map, or of these bounds.
uniform sampler2D u_source;
uniform ivec3 u_window;  // texels for each of ours, the first one's offset, and the side
uniform int u_max_channel;

out vec4 o_color;

void main() {
    ivec2 first = ivec2(gl_FragCoord.xy) * u_window.x + u_window.y;
    vec2 bounds = vec2(1.0, 0.0);
    for (int y = 0; y < u_window.z; y++) {
        for (int x = 0; x < u_window.z; x++) {
            ivec2 at = clamp(first + ivec2(x, y), ivec2(0), textureSize(u_source, 0) - 1);
            vec4 texel = texelFetch(u_source, at, 0);
            bounds = vec2(min(bounds.x, texel.r), max(bounds.y, texel[u_max_channel]));
        }
    }
    o_color = vec4(bounds, 0.0, 0.0);
}
