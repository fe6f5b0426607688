// A quad is two triangles, which meet from its bottom left to its top right.

// The terms by which `corners.glsl` keeps a varying, at a point of the quad.
vec4 corner_terms(vec2 at) {
    return vec4(1.0, at, 1.0 - abs(at.x - at.y));
}

// From a point of the parallelogram that was fitted, to that of the quad which shows there.
vec2 untwisted(vec2 at, vec2 twist) {
    float lean = twist.x - twist.y, off_diagonal = at.x - at.y - lean;
    return at - twist * (1.0 - abs(off_diagonal) / max(1.0 - lean * sign(off_diagonal), 1e-3));
}
