// Runs mesh.vert, and sets up the triangles of all instances of one submesh.
#include <platform>
vec4 gl_Position;
#include "shaders/meshes/mesh.vert"
#include "setup.glsl"

// A triangle's corners are the columns.
uniform mat3 u_position[], u_normal[], u_barycentric[], u_later_position[];
uniform mat3x2 u_uv[];
uniform mat3x4 u_color[], u_tangent[];
// One for each instance, or one for all.
uniform vec3 u_origin[], u_x_axis[], u_y_axis[], u_z_axis[];
uniform vec4 u_tint[], u_layer_0[], u_layer_1[], u_layer_2[], u_layer_3[], u_later_x[], u_later_y[], u_later_w[];

uniform int u_instance_triangles;
uniform float u_shown_side;  // the front (1), the back (-1), or both (0)
uniform bool u_is_closed;
// A triangle's pixels are shaded once each while its normal turns by less between samples.
uniform float u_most_turn;

#define CORNER(name) a_##name = u_##name[own][number]
#define INSTANCE(name) a_##name = load_clamped(u_##name, instance)

void load_vertex(int triangle, int number) {
    int instance = triangle / u_instance_triangles, own = triangle - instance * u_instance_triangles;
    CORNER(position); CORNER(normal); CORNER(uv); CORNER(color);
    INSTANCE(origin); INSTANCE(x_axis); INSTANCE(y_axis); INSTANCE(z_axis); INSTANCE(tint);
    INSTANCE(layer_0); INSTANCE(layer_1); INSTANCE(layer_2); INSTANCE(layer_3);
#if defined(NORMAL_MAP) || defined(USER_SHADER)
    CORNER(tangent);
#endif
#ifdef WIREFRAME
    CORNER(barycentric);
#endif
#ifdef MOTION_LAYER
    CORNER(later_position); INSTANCE(later_x); INSTANCE(later_y); INSTANCE(later_w);
#endif
}

float culled_winding() {
    // A closed mesh that the near plane leaves whole shows no back face.
    bool is_whole = a_origin.z - 0.5 * (abs(a_x_axis.z) + abs(a_y_axis.z) + abs(a_z_axis.z)) > u_depth_range.x;
    float side = u_is_closed && is_whole ? 1.0 : u_shown_side;
    return dot(cross(a_x_axis, a_y_axis), a_z_axis) < 0.0 ? side : -side;
}

int flags_of(Corner a, Corner b, Corner c, mat3 weights) {
#ifdef DEPTH_ONLY
    return 0;
#else
    vec3 face = cross(b.v_point - a.v_point, c.v_point - a.v_point);
    float to_front = (u_perspective > 0.0 ? dot(face, a.v_point) : face.z) > 0.0 ? -1.0 : 1.0;
    vec3 facing = face * mat3(a.v_normal, b.v_normal, c.v_normal) * to_front;
    int sides = (any(lessThan(facing, vec3(0.0))) ? HAS_BACK : 0) + (all(lessThan(facing, vec3(0.0))) ? 0 : HAS_FRONT);

    mat2x3 changes = mat2x3(b.v_normal - a.v_normal, c.v_normal - a.v_normal);
    vec3 across = changes * weights[1].yz, down = changes * weights[2].yz;
    float w = u_perspective > 0.0 ? max(a.v_point.z, max(b.v_point.z, c.v_point.z)) : 1.0;
    float turn = (dot(across, across) + dot(down, down)) * w * w + u_perspective / (u_focal * u_focal);
    return sides + (turn >= u_most_turn * u_most_turn || sides == HAS_BACK + HAS_FRONT ? PER_SAMPLE : 0);
#endif
}

// Find the box, in view space, that each instance's vertices are moved within.
void measure(buffer vec3 u_lows[], buffer vec3 u_highs[]) {
    for (int instance = 0; instance < u_lows.length(); instance++) {
        vec3 low = vec3(1e9), high = vec3(-1e9);
        for (int corner = 0; corner < 3 * u_instance_triangles; corner += LANES) {
            int own = min(corner + lane, 3 * u_instance_triangles - 1);
            load_vertex(instance * u_instance_triangles + own / 3, own % 3);
            main();
            if (dot(v_point, v_point) < 1e18) {
                low = min(low, v_point);
                high = max(high, v_point);
            }
        }
        u_lows[instance] = lane_min(low);
        u_highs[instance] = lane_max(high);
    }
}
