#include "shaders/common/color.glsl"
#include "shaders/common/tint.glsl"
#include "shaders/common/view.glsl"
#include "shaders/common/shapes.glsl"
#include "shaders/common/textures.glsl"

#include <sprite_inputs>

#define VARYING(type, name) flat type name;
out Sprite {
#include "varyings.glsl"
} sprite;
#ifdef QUADS
out Corners { vec4 across, up; } corners;
#endif

const float THINNEST = 1.5;  // half a width, in pixels, that sampling still covers evenly

// The half-widths of a parallelogram with these half-axes, each measured square to the other axis.
vec2 half_widths(mat2 axes) {
    return abs(determinant(axes)) / max(vec2(length(axes[1]), length(axes[0])), 1e-12);
}

vec3 origin;  // of the sprite, in view space

#include <user_vertex>
#ifdef USER_SHADER
// In place of layers, a sprite has its INSTANCE_CUSTOM with its number, its place in the world,
// and the part of the texture that its flipbook shows.
void shade_corners(inout vec3 across, inout vec3 up) {
    mat3 to_world = mat3(u_fxr_inv_view);
    vec3 x = to_world * (2.0 * FLIP_Z * across), y = to_world * (2.0 * FLIP_Z * up);
    vec3 z = normalize(cross(x, y) + 1e-18) * a_width;
    fxr_model = mat4(vec4(x, 0.0), vec4(y, 0.0), vec4(z, 0.0), vec4(a_layer_1.xyz, 1.0));
    fxr_custom.xyz = a_layer_0.xyz;
    fxr_instance = int(a_layer_0.w);
#ifdef CELL_UV
    mat4x3 shaded = shaded_corners(0.5, sprite.uv_rect = a_layer_2, a_color);
#else
    mat4x3 shaded = shaded_corners(0.5, vec4(0.0, 0.0, 1.0, 1.0), a_color);
#endif
#ifdef DISPLACED
    sprite.twist = fit_quad(shaded, origin, across, up);
#endif
}
#endif

void main() {
    origin = a_center.xyz;
#ifdef ROTATED
    vec3 across = a_right * a_width * 0.5, up = a_up * a_width * 0.5;
#else
    vec3 across = vec3(a_width * 0.5, 0.0, 0.0), up = across.yxz;
#endif
#ifdef USER_SHADER
    shade_corners(across, up);
#endif
    vec3 center = project(origin, 1.0);
    vec2 pixel = center.xy / center.z;
#ifdef ROTATED
    vec3 x = project(across, 0.0) / center.z, y = project(up, 0.0) / center.z;
    mat2 axes = mat2(x.xy - pixel * x.z, y.xy - pixel * y.z);
    float longest = max(length(axes[0]), length(axes[1]));
#else
    float longest = across.x * u_focal / center.z;
    mat2 axes = mat2(longest);
#endif

    // A tiny sprite is drawn as a box of the same total light, filtered exactly, so it neither
    // flickers as it moves nor changes brightness with the frame size.
    float source = a_texture, mean = shape_mean(source);
    float core = min(sqrt(mean / 0.2617994), 1.0);  // peaked shapes look smaller than they are
#ifdef ALIASED
    float detail = 1.0;
#else
    float detail = smoothstep(1.0, 2.0, longest * core);
#endif
    float area = 4.0 * abs(determinant(axes)) * mean;
#ifdef DEFOCUS
    // Out of focus, that box is a disc: the lens's, blurred by the sprite's own.
    float blur = u_lens.x * abs(1.0 / max(origin.z, 1e-6) - u_lens.y);
    detail *= 1.0 - smoothstep(0.3, 1.0, blur / (longest * core));
    float own = sqrt(area / 3.14159265);
    vec3 bokeh = vec3(max(max(blur, own), 1.0), max(min(blur, own), 1.0), blur);
#else
    const float blur = 0.0;
#endif

#ifdef ROTATED
    // Likewise a thin one is widened, square to its length, and dimmed.
    vec2 lengthwise = (length(axes[0]) < longest ? axes[1] : axes[0]) / longest;
    vec2 sideways = vec2(-lengthwise.y, lengthwise.x);
    float thickness = abs(determinant(axes)) / longest;
    float widen = max(min(max(THINNEST, blur) / core, longest) / max(thickness, 1e-9), 1.0);
#ifdef ALIASED
    widen = 1.0;
#endif
    mat2 widening = (widen - 1.0) * outerProduct(sideways, sideways * axes);
    axes += widening;
    vec2 half_width = half_widths(axes);
#else
    const float widen = 1.0;
    mat2 widening = mat2(0.0);
    vec2 half_width = vec2(longest);
#endif
    float dim = 1.0 / widen;

#ifdef USER_SHADER
    sprite.color = untinted(a_intensity, a_blend_mode) * dim;
    float alpha = 1.0;
#else
    sprite.color = tint(a_color, a_intensity, a_blend_mode) * dim;
    float alpha = a_color.a;
#endif
    sprite.center = pixel;
#ifdef ROTATED
    mat2 to_local = inverse(axes);
    sprite.to_local = vec4(to_local[0], to_local[1]);
#else
    sprite.to_local = 1.0 / longest;
#endif
#ifdef TILTED
    sprite.w_gradient = vec2(x.z, y.z);
    sprite.z_gradient = vec2(across.z, up.z);
#endif
#ifdef SUBPIXEL
    sprite.detail = detail;
    sprite.area = area / dim;
#endif
#ifdef DEFOCUS
    sprite.bokeh = bokeh;
#endif
#ifdef IMAGES
    vec2 texels = mip_rect(source, 0.0).zw;
    float coarsest = log2(max(texels.x, texels.y));
    float level = min(mip_level(texels * max(1.5 * blur, 1.0) / (2.0 * half_width)), coarsest);
    level = mix(coarsest, level, detail);
    sprite.source = vec2(source, fract(level));
    sprite.fine = mip_rect(source, level);
    sprite.coarse = mip_rect(source, level + 1.0);
#else
    const float level = 0.0;
#ifdef MIXED_SOURCES
    sprite.source = vec2(source, 0.0);
#endif
#endif
#ifdef FLIPBOOK
    sprite.cells = a_cells;
    sprite.frame_blend = a_frame_blend;
#ifdef IMAGES
    sprite.inset = 0.5 * a_is_cell / mip_rect(source, ceil(level)).zw;
#endif
#endif
#if defined(FLIPBOOK_MOTION) || defined(SIX_WAY)
    sprite.sheets = vec3(a_vector_texture, a_six_way_texture, level);
#endif
#ifdef SIX_WAY
    sprite.right = vec4(normalize(a_right + 1e-12), a_emission_scale * a_color.a * dim);
    sprite.up = normalize(a_up + 1e-12);
#endif
#ifdef DATA
    sprite.data = a_data;
#endif
#ifdef LAYER_0
    sprite.layer_textures = a_layer_textures;
    sprite.gain = a_layer_gain;
    sprite.layer_0 = a_layer_0;
#endif
#ifdef LAYER_1
    sprite.layer_1 = a_layer_1;
#endif
#ifdef LAYER_2
    sprite.layer_2 = a_layer_2;
#endif
#ifdef LAYER_3
    sprite.layer_3 = a_layer_3;
#endif
#ifdef EROSION
    sprite.erosion = a_fades.zw;
#endif
#ifdef RAMP
    sprite.ramp = a_gradient_map;
#endif
#ifdef MULTIPLY
    sprite.mode = a_blend_mode;
#endif
#ifdef DEPTH_WRITE
    sprite.alpha = alpha * dim;
#endif
#if defined(OCCLUDED) || defined(LIT) || defined(DISTORTION) || defined(DATA) || defined(READS_POINT)
    sprite.sphere = vec2(origin.z, 0.5 * a_width);
    sprite.scene = vec3(a_soft, a_lit, a_distortion * alpha * dim);
#endif

    // How far from the centre any pixel is touched, with room for smoothed edges.
#if defined(SQUARE_EDGES) || defined(DISC) || defined(RING)
    float margin = 1.0 + blur;
#else
    const float margin = 0.0;
#endif
    vec2 grow = 1.0 + margin / max(half_width, 0.25);
#ifdef DISPLACED
    grow += abs(sprite.twist);
#endif
#if defined(SQUARE_EDGES) || defined(SPARK) || !defined(ROTATED)
    vec2 extent = abs(axes[0]) * grow.x + abs(axes[1]) * grow.y;
#else
    vec2 extent = sqrt(axes[0] * axes[0] + axes[1] * axes[1]) + margin;
#endif
    if (detail == 0.0) extent = vec2(0.0);
    if (detail < 1.0) extent = max(extent, 0.5 * sqrt(max(area / dim, 1.0)) + 0.5);
#ifdef DEFOCUS
    if (detail < 1.0) extent = max(extent, bokeh.x + bokeh.y);
#endif
#ifdef MOTION_BLUR
    // Copies along its motion join the samples into one streak. Large ones can lie farther apart.
    float apart = max(min(half_width.x, half_width.y) / 24.0, 1.0);
    float copies = clamp(ceil(length(a_motion.xy) / apart), 1.0, 256.0);
    sprite.streak = vec4(a_motion.xy / copies, copies, length(extent));
    extent += 0.5 * abs(a_motion.xy);
    grow += 0.5 * abs(inverse(axes) * a_motion.xy);
#endif

    gl_Position = to_clip(origin, 1.0);
    bool hidden = !(abs(gl_Position.z) <= gl_Position.w && area > 1e-12);
#if defined(CPU)
    bound_splat(hidden, axes, extent, grow, level);
#elif defined(QUADS)
    vec2 pixels_to_clip = 2.0 * center.z / u_viewport;
    corners.across = (to_clip(across, 0.0) + vec4(widening[0] * pixels_to_clip, 0.0, 0.0)) * grow.x;
    corners.up = (to_clip(up, 0.0) + vec4(widening[1] * pixels_to_clip, 0.0, 0.0)) * grow.y;
    if (detail < 1.0) {
        corners.across = vec4(extent.x * pixels_to_clip.x, 0.0, 0.0, 0.0);
        corners.up = vec4(0.0, extent.y * pixels_to_clip.y, 0.0, 0.0);
    }
    if (hidden) corners.across = corners.up = vec4(0.0);
#else
    // Drivers round points differently, and may drop one whose centre is outside the frame. So
    // the point is the square of whole pixels round the part of the sprite that shows.
    vec2 low = max(floor(pixel - extent + 0.5), 0.0);
    vec2 span = min(floor(pixel + extent + 0.5), u_viewport) - low;
    hidden = hidden || min(span.x, span.y) < 1.0;
    float side = max(span.x, span.y);
    low = min(low, max(u_viewport - side, floor((u_viewport - side) / 2.0)));
    vec2 middle = (2.0 * low + side) / u_viewport - 1.0;
    gl_Position = vec4(middle, gl_Position.z / gl_Position.w, 1.0);
    gl_PointSize = side;
#endif
    if (hidden) gl_Position = vec4(4.0, 4.0, 4.0, 1.0);
}
