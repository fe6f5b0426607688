// What shades a triangle: a plane for each varying divided by w.
// <shader> is the list of the varyings.
struct Planes {
    vec2 middle;
    vec3 inverse_w;
#ifdef USER_SHADER
    float winding;
#endif
#define VARYING(type, name) type name[3];
#define FLAT(type, name) type name;
#include <shader>
};

// Set the fragment shader's inputs.
void interpolate_varyings(Planes planes, vec2 pixel) {
#ifdef USER_SHADER
    gl_FrontFacing = planes.winding > 0.0;
#endif
    vec2 offset = pixel - planes.middle;
    float w = u_perspective > 0.0 ? 1.0 / on_plane(planes.inverse_w, offset) : 1.0;
#define VARYING(type, name) name = on_plane(planes.name, offset) * w;
#define FLAT(type, name) name = planes.name;
#include <shader>
}
