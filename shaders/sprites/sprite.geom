// Makes a quad of each sprite that a point cannot serve.
layout(points) in;
layout(triangle_strip, max_vertices = 4) out;

#define VARYING(type, name) flat type name;
in Sprite {
#include "varyings.glsl"
} given[];
in Corners { vec4 across, up; } corners[];

#define VARYING(type, name) flat type name;
out Sprite {
#include "varyings.glsl"
} sprite;

void main() {
    for (int corner = 0; corner < 4; corner++) {
        vec2 side = vec2(corner & 1, corner >> 1) * 2.0 - 1.0;
        gl_Position = gl_in[0].gl_Position + side.x * corners[0].across + side.y * corners[0].up;
#define VARYING(type, name) sprite.name = given[0].name;
#include "varyings.glsl"
        EmitVertex();
    }
}
