// What hides transparent things: the opaque meshes and the water, at four places in each pixel.
uniform sampler2D u_depths;
uniform vec4 u_above_water;  // a plane in view space; a reflection shows nothing beneath it

// Return the share of the pixel in which a point is seen, fading over `soft` units of depth.
float visible(vec3 point, float soft) {
    vec4 gap = texelFetch(u_depths, ivec2(gl_FragCoord.xy), 0) - point.z;
    // A sprite that lies on a surface shows, though the samples are beside the pixel's middle.
    float slack = 1e-4 * point.z + 0.3 * fwidth(point.z);
    vec4 seen = soft > 0.0 ? clamp(gap / soft, 0.0, 1.0) : step(-slack, gap);
    return dot(u_above_water, vec4(point, 1.0)) < 0.0 ? 0.0 : dot(seen, vec4(0.25));
}
