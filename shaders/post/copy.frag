uniform sampler2D u_source;

out vec4 o_color;

void main() {
    o_color = own_texel(u_source);
}
