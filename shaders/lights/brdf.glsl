// Metallic-roughness shading: Lambert, and a Cook-Torrance GGX lobe. Light is scaled by pi, so that
// a white surface which faces a light of 1 gives 1.
struct Surface {
    vec3 diffuse, f0;
    float roughness;
    vec3 N, V;
};
Surface surface;

vec3 specular_lobe(vec3 L) {
    vec3 H = normalize(L + surface.V + 1e-9);
    float NoL = max(dot(surface.N, L), 0.0), NoV = max(dot(surface.N, surface.V), 1e-3);
    float NoH = dot(surface.N, H);
    float alpha = max(surface.roughness * surface.roughness, 0.01);
    float k = alpha / (1.0 + NoH * NoH * (alpha * alpha - 1.0));  // D = k^2 (Walter et al. 2007)
    // Height-correlated Smith visibility, as approximated by Hammon 2017.
    float visibility = 0.5 / mix(2.0 * NoL * NoV, NoL + NoV, alpha);
    float VoH = max(dot(H, surface.V), 0.0);
    vec3 fresnel = mix(surface.f0, vec3(1.0), pow(max(1.0 - VoH, 1e-6), 5.0));  // Schlick 1994
    return fresnel * min(k * k * visibility, 1e4);
}

#ifndef USER_SHADER
// The BRDF times the cosine.
vec3 brdf(vec3 L) {
    return max(dot(surface.N, L), 0.0) * (surface.diffuse + specular_lobe(L));
}
#endif
