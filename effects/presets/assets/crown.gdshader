// Bends a sphere's grid into the crown of a splash: a flaring sheet with a thick rim and fingers.
shader_type spatial;
render_mode unshaded, cull_disabled;
#include "liquid.gdshaderinc"

uniform sampler2D noise;
uniform float radius = 0.5;
uniform float height = 0.5;
uniform float tear : hint_range(0.0, 1.0) = 0.0;

varying vec3 outwards;

void vertex() {
    float up = 1.0 - UV.y, flare = 0.7 * height;
    outwards = vec3(cos(TAU * UV.x), 0.0, -sin(TAU * UV.x));
    float foot = pow(1.0 - up, 8.0);
    VERTEX = outwards * (radius + flare * up * up + 0.18 * foot * height) + vec3(0.0, height * up, 0.0);
    NORMAL = normalize(outwards + vec3(0.0, 1.5 * foot - 1.4 * up, 0.0));
    outwards = (MODELVIEW_MATRIX * vec4(outwards, 0.0)).xyz;
}

void fragment() {
    float up = 1.0 - UV.y;
    float wander = texture(noise, vec2(UV.x * 2.0, 0.3)).r;
    float wave = UV.x * 21.0 + 1.6 * wander, finger = pow(0.5 + 0.5 * cos(TAU * wave), 3.0);
    float top = 0.42 + 0.25 * wander + 0.3 * finger * (0.4 + wander);
    float holes = texture(noise, vec2(UV.x * 4.0, up * 0.5)).r + 0.25 * finger - tear * (0.3 + up);
    float inside = min(top - up, (holes - 0.15) * 0.6);  // how far from an edge

    vec3 upwards = VIEW_MATRIX[1].xyz, sideways = cross(upwards, normalize(outwards));
    vec2 ripple = texture(noise, vec2(UV.x * 5.0, up * 0.7 - TIME * 0.4)).rr - texture(noise, vec2(UV.x * 5.0 + 0.03, up * 0.7 - TIME * 0.4 + 0.02)).rr;
    float rim = smoothstep(0.07, 0.0, inside);
    vec3 normal = NORMAL + sideways * (sin(TAU * wave) * (0.55 * up + 0.5 * rim) + 2.0 * ripple.x);
    normal = normalize(normal + upwards * (1.5 * ripple.y + rim * (2.2 * rim - 0.7)));
    normal = faceforward(normal, -VIEW, normal);
    ALBEDO = liquid(normal, VIEW, SCREEN_UV, 0.035) + tint * 0.08 * rim;
    ALPHA = smoothstep(0.0, 0.008, inside) * smoothstep(0.0, 0.06, up);
}
