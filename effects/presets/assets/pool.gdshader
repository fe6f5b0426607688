// Shallow water over tiles, with rings that spread from the middle.
shader_type spatial;
render_mode unshaded;

uniform sampler2D noise;
uniform float since;  // seconds since the splash

varying vec3 world;

void vertex() {
    world = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
}

void fragment() {
    float away = length(world.xz), front = 0.3 + 1.5 * since;
    float rings = sin(18.0 * pow(away, 0.8) - 14.0 * since) * smoothstep(front, front - 0.5, away);
    rings *= step(0.0, since) * exp(-0.8 * since - 0.4 * away);
    vec2 at = world.xz * 0.12 + TIME * 0.015;
    vec2 slope = 0.45 * rings * world.xz / (away + 0.01);
    slope += 0.12 * (vec2(texture(noise, at).r, texture(noise, at.yx + 0.4).r) - 0.5);
    vec3 normal = normalize(vec3(-slope.x, 1.0, -slope.y)), view = normalize(CAMERA_POSITION_WORLD - world);

    vec2 tile = (world.xz + 0.5 * slope) * 2.2, joint = abs(fract(tile) - 0.5);
    float grout = smoothstep(0.455 - fwidth(tile.y), 0.48, max(joint.x, joint.y));
    vec3 bottom = mix(vec3(0.004, 0.045, 0.085) * (0.5 + textureLod(noise, floor(tile) * 0.37, 0.0).r), vec3(0.002, 0.015, 0.03), grout);
    vec3 mirrored = reflect(-view, normal);
    vec3 sky = vec3(0.05, 0.12, 0.2) + 12.0 * smoothstep(0.86, 0.97, dot(mirrored, normalize(vec3(-0.25, 0.95, -0.3))));
    float fresnel = 0.03 + 0.97 * pow(1.0 - max(dot(normal, view), 0.0), 5.0);
    ALBEDO = mix(bottom * (1.0 + 0.8 * rings), sky, fresnel) * pow(smoothstep(8.0, 0.0, away), 3.0);
}
