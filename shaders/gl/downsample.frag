// Averages each pixel's 2x2 samples with one bilinear fetch.
uniform sampler2D u_samples;

out vec4 o_color;

void main() {
    o_color = texture(u_samples, 2.0 * gl_FragCoord.xy / vec2(textureSize(u_samples, 0)));
}
