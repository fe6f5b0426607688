// For each pixel of a mask: its coverage, and how far along its row the nearest covered one is.
uniform sampler2D u_mask;  // at twice the frame's size
uniform int u_radius;

out vec4 o_row;

float coverage(float right) {
    vec2 uv = 2.0 * (gl_FragCoord.xy + vec2(right, 0.0)) / vec2(textureSize(u_mask, 0));
    return texture(u_mask, uv).a;
}

void main() {
    float nearest = 1e4, covered = 0.0;
    for (int right = -u_radius; right <= u_radius; right++) {
        float amount = coverage(float(right)), distance = abs(float(right));
        if (amount > 0.0 && distance - amount < nearest - covered) {
            nearest = distance;
            covered = amount;
        }
    }
    o_row = vec4(coverage(0.0), nearest, covered, 0.0);
}
