#if defined(USER_MASK) && !defined(PREMULTIPLIED) && !defined(MULTIPLY) && !defined(CELL_UV) && !defined(DISPLACED)
#define IS_MASKED  // a user's shader shows nothing where this texture does not
#endif
#if defined(IMAGES) || (defined(IS_MASKED) && defined(USER_IMAGES))
#define HAS_PEAKS
#endif

// What the set-up keeps of a sprite.
struct Splat {
    ivec4 box;  // left, top, right, bottom; right is 0 if nothing shows
    Sprite sprite;
    float radius;  // beyond which it shows nothing, where its edge is at 1
#ifdef ROTATED
    vec2 grow;  // how far its quad reaches along each axis
#endif
#ifdef HAS_PEAKS
    float peaks;  // as its texture's, if a block is small enough to be culled by those; else -1
#endif
#if defined(TILTED) || defined(DEPTH_BUFFER)
    float depth;
#endif
};

const float BOUNDLESS = 1e9;
const int PEAK_TILES = 32;  // along a side of a cell

mat2 pixels_to_local() {
#ifdef ROTATED
    return mat2(sprite.to_local);
#else
    return mat2(sprite.to_local, 0.0, 0.0, -sprite.to_local);
#endif
}

// Return the first pixel whose centre is past a coordinate.
ivec2 pixel_after(vec2 at) {
    return ivec2(clamp(at + 0.5, vec2(0.0), u_viewport));
}
