// Perlin's gradient noise, from -1 to 1. Its hash is made of integers, so it is the same everywhere.
float corner_slope(uvec3 cell, vec3 offset) {
    uint bits = cell.x ^ cell.y ^ cell.z;
    bits = (bits ^ bits >> 16u) * 0x7FEB352Du;
    bits = (bits ^ bits >> 15u) * 0x846CA68Bu;
    return dot(vec3(uvec3(bits) >> uvec3(2u, 12u, 22u) & 1023u) - 511.5, offset);
}

float noise(vec3 at) {
    // The shift keeps whole numbers and the planes of the axes off the lattice, where it is 0.
    at += vec3(0.3719, 0.4157, 0.5873);
    const uvec3 primes = uvec3(0x9E3779B1u, 0x85EBCA77u, 0xC2B2AE3Du);
    uvec3 a = uvec3(ivec3(floor(at))) * primes, b = a + primes;
    vec3 p = fract(at), q = p - 1.0, t = p * p * p * (p * (p * 6.0 - 15.0) + 10.0);
    vec4 low = vec4(
        corner_slope(a, p),
        corner_slope(uvec3(b.x, a.yz), vec3(q.x, p.yz)),
        corner_slope(uvec3(a.x, b.y, a.z), vec3(p.x, q.y, p.z)),
        corner_slope(uvec3(b.xy, a.z), vec3(q.xy, p.z)));
    vec4 high = vec4(
        corner_slope(uvec3(a.xy, b.z), vec3(p.xy, q.z)),
        corner_slope(uvec3(b.x, a.y, b.z), vec3(q.x, p.y, q.z)),
        corner_slope(uvec3(a.x, b.yz), vec3(p.x, q.yz)),
        corner_slope(b, q));
    vec4 face = mix(low, high, t.z);
    vec2 edge = mix(face.xy, face.zw, t.y);
    return clamp(mix(edge.x, edge.y, t.x) * (1.5 / 511.5), -1.0, 1.0);
}

float noise(vec2 at) {
    return noise(vec3(at, 0.0));
}

float noise(float at) {
    return noise(vec3(at, 0.0, 0.0));
}
