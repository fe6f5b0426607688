// What a fragment knows of its sprite. The picture is worked out from these and gl_FragCoord
// alone, so a point and a quad give the same pixels. Each field is VARYING(type, name).
VARYING(vec4, color)
VARYING(vec2, center)     // in pixels
#ifdef ROTATED
VARYING(vec4, to_local)   // a mat2 from pixels to the sprite's -1..1
#else
VARYING(float, to_local)
#endif
#ifdef TILTED
VARYING(vec2, w_gradient)  // the relative change of w from the centre to each axis's end
VARYING(vec2, z_gradient)      // and in view space
#endif
#ifdef SUBPIXEL
VARYING(float, detail)    // 0: too small to have a shape; 1: large enough
VARYING(float, area)      // in pixels, weighted by the shape's alpha
#endif
#ifdef MOTION_BLUR
VARYING(vec4, streak)      // pixels from one copy to the next, how many copies, how far each reaches
#endif
#ifdef DEFOCUS
VARYING(vec3, bokeh)      // the disc's radius, half the width of its rim, the blur's radius
#endif
#if defined(MIXED_SOURCES)
VARYING(vec2, source)     // and the weight of its coarser mip level
#endif
#ifdef IMAGES
VARYING(vec4, fine)       // the two levels' rectangles in the atlas
VARYING(vec4, coarse)
#endif
#ifdef CELL_UV
VARYING(vec4, uv_rect)
#endif
#ifdef FLIPBOOK
VARYING(vec4, cells)      // the column and row of this frame and of the next
VARYING(float, frame_blend)
VARYING(vec2, inset)      // half a texel of the coarser level, by which reads stay inside a cell
#endif
#if defined(FLIPBOOK_MOTION) || defined(SIX_WAY)
VARYING(vec3, sheets)     // the texture of its vectors, that of its other lightmaps, the mip level
#endif
#ifdef SIX_WAY
VARYING(vec4, right)      // a unit axis, and the emission's scale
VARYING(vec3, up)
#endif
#ifdef DATA
VARYING(vec4, data)
#endif
#ifdef LAYER_0
VARYING(vec4, layer_textures)
VARYING(float, gain)
VARYING(vec4, layer_0)    // tiling and offset
#endif
#ifdef LAYER_1
VARYING(vec4, layer_1)
#endif
#ifdef LAYER_2
VARYING(vec4, layer_2)
#endif
#ifdef LAYER_3
VARYING(vec4, layer_3)
#endif
#ifdef EROSION
VARYING(vec2, erosion)    // amount and softness
#endif
#ifdef RAMP
VARYING(vec3, ramp)
#endif
#ifdef MULTIPLY
VARYING(float, mode)
#endif
#ifdef DEPTH_WRITE
VARYING(float, alpha)
#endif
#include <user_varyings>
#ifdef DISPLACED
VARYING(vec2, twist)
#endif
#if defined(OCCLUDED) || defined(LIT) || defined(DISTORTION) || defined(DATA) || defined(READS_POINT)
VARYING(vec2, sphere)       // depth and radius, in view space
VARYING(vec3, scene)      // soft distance, whether it is lit, distortion
#endif
#undef VARYING
