// Metallic-roughness shading: Lambert, and a GGX highlight. Light is scaled so that a white
// surface which faces a light of 1 answers 1.
struct Surface {
    vec3 diffuse, mirror;
    float roughness;
    vec3 normal, towards_eye;
};
Surface surface;

vec3 answer(vec3 towards_light) {
    vec3 halfway = normalize(towards_light + surface.towards_eye + 1e-9);
    float facing = max(dot(surface.normal, towards_light), 0.0);
    float seen = max(dot(surface.normal, surface.towards_eye), 1e-3);
    float aligned = dot(surface.normal, halfway);
    float width = max(surface.roughness * surface.roughness, 0.01);
    float lobe = width / (1.0 + aligned * aligned * (width * width - 1.0));
    float unhidden = 0.5 / mix(2.0 * facing * seen, facing + seen, width);
    float grazing = 1.0 - max(dot(halfway, surface.towards_eye), 0.0);
    vec3 fresnel = mix(surface.mirror, vec3(1.0), pow(max(grazing, 1e-6), 5.0));
    return facing * (surface.diffuse + fresnel * min(lobe * lobe * unhidden, 1e4));
}
