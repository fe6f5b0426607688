// What a fragment knows of its sprite. The picture is worked out from these and gl_FragCoord
// alone, so a point and a quad give the same pixels. Each field is FIELD(type, name).
FIELD(vec4, color)
FIELD(vec2, center)     // in pixels
#ifdef TURNED
FIELD(vec4, to_local)   // a mat2 from pixels to the sprite's -1..1
#else
FIELD(float, to_local)
#endif
#ifdef TILTED
FIELD(vec2, recession)  // how much farther away each axis's end is than the centre, relatively
FIELD(vec2, slant)      // and in view space
#endif
#ifdef SMALL
FIELD(float, detail)    // 0: too small to have a shape; 1: large enough
FIELD(float, area)      // in pixels, weighted by the shape's alpha
#endif
#ifdef SMEAR
FIELD(vec4, smear)      // pixels from one copy to the next, how many copies, how far each reaches
#endif
#ifdef DEFOCUS
FIELD(vec3, bokeh)      // the disc's radius, half the width of its rim, the blur's radius
#endif
#if defined(IMAGES) || !defined(ONE_SOURCE)
FIELD(vec2, source)     // and its mipmap level
#endif
#ifdef FLIPBOOK
FIELD(vec4, cells)      // the column and row of this frame and of the next
FIELD(vec3, grid)       // columns, rows, share of the next frame
#endif
#ifdef LAYER_0
FIELD(vec4, layer_sources)
FIELD(float, gain)
FIELD(vec4, layer_0)    // tiling and offset
#endif
#ifdef LAYER_1
FIELD(vec4, layer_1)
#endif
#ifdef LAYER_2
FIELD(vec4, layer_2)
#endif
#ifdef LAYER_3
FIELD(vec4, layer_3)
#endif
#ifdef EROSION
FIELD(vec2, erosion)    // amount and softness
#endif
#ifdef MULTIPLY
FIELD(float, mode)
#endif
#ifdef DEPTH_WRITE
FIELD(float, alpha)
#endif
#if defined(OCCLUDED) || defined(LIT) || defined(DISTORT)
FIELD(vec2, ball)       // depth and radius, in view space
FIELD(vec3, scene)      // soft distance, whether it is lit, distortion
#endif
#undef FIELD
