// For each pixel of a mask: its coverage, and how far along its row the nearest covered one is.
uniform sampler2D u_mask;
uniform int u_radius;

out vec4 o_color;

void main() {
    float nearest = 1e4, covered = 0.0;
    for (int right = -u_radius; right <= u_radius; right++) {
        float amount = texel_beside(u_mask, ivec2(right, 0)).a, distance = abs(float(right));
        if (amount > 0.0 && distance - amount < nearest - covered) {
            nearest = distance;
            covered = amount;
        }
    }
    o_color = vec4(own_texel(u_mask).a, nearest, covered, 0.0);
}
