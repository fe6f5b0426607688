// The colour spaces and the textures of a user's shader. Its images have straight alpha.
#ifndef CANVAS_ITEM
#define srgb_to_shader(color) srgb_to_linear(color)
#define shader_to_linear(color) (color)
#define working_to_shader(color) working_to_linear(color)
#else
#define srgb_to_shader(color) (color)
#define shader_to_linear(color) srgb_to_linear(color)
#ifdef LINEAR
#define working_to_shader(color) linear_to_srgb(color)
#else
#define working_to_shader(color) (color)
#endif
#endif

// Between the view spaces: Godot's looks along -z.
const vec3 FLIP_Z = vec3(1.0, 1.0, -1.0);

#ifdef SCREEN_TEXTURE
uniform sampler2D u_screen, u_screen_1, u_screen_2, u_screen_3, u_screen_4, u_screen_5, u_screen_6;

vec4 screen_texel(vec2 uv, float lod) {
    vec4 texel = textureLod(u_screen, uv, 0.0);
#ifdef BLURRED_SCREEN
    lod = clamp(lod, 0.0, 6.0);
#define LEVEL(n, image) if (SOME(abs(lod - n) < 1.0)) texel.rgb += textureLod(image, uv, 0.0).rgb * max(1.0 - abs(lod - n), 0.0)
    texel.rgb *= max(1.0 - lod, 0.0);
    LEVEL(1.0, u_screen_1); LEVEL(2.0, u_screen_2); LEVEL(3.0, u_screen_3);
    LEVEL(4.0, u_screen_4); LEVEL(5.0, u_screen_5); LEVEL(6.0, u_screen_6);
#endif
    return vec4(working_to_shader(texel.rgb), texel.a);
}
#endif

#ifdef SCREEN_DEPTH
uniform sampler2D u_screen_depth;
#endif

// Of the nearest of a pixel's samples: 1 at the near plane, and 0 at the far one.
float depth_texel(vec2 uv) {
#ifdef SCREEN_DEPTH
    vec2 size = vec2(textureSize(u_screen_depth, 0));
    vec4 depths = texelFetch(u_screen_depth, ivec2(clamp(uv * size, vec2(0.0), size - 1.0)), 0);
    vec4 clip = u_fxr_projection * vec4(0.0, 0.0, -min(min(depths.x, depths.y), min(depths.z, depths.w)), 1.0);
    return max(clip.z / clip.w, 0.0);
#else
    return 0.0;
#endif
}

// `reads` is an image (0), the screen (1) or its depth (2). `uv` has v down.
vec4 fxr_sample(float reads, float source, float repeats, vec2 uv, vec2 texels) {
    if (reads == 2.0) return vec4(depth_texel(uv), 0.0, 0.0, 1.0);
#ifdef SCREEN_TEXTURE
    if (reads == 1.0) return screen_texel(uv, log2(texels.x));
#endif
    vec4 texel = vec4(1.0);
    if (SOME(source < SHAPE_SQUARE)) {
        vec2 at = (repeats > 0.0 ? fract(uv) : clamp(uv, 0.0, 1.0)) * vec2(2.0, -2.0) + vec2(-1.0, 1.0);
        texel.a = shape_alpha(source, at, max(max(texels.x, texels.y), 0.25) * (2.0 / SHAPE_TEXELS));
    }
#ifdef USER_IMAGES
    if (SOME(source >= 0.0)) {
        uv.y = 1.0 - uv.y;
        vec4 image = SOME(texels != vec2(1.0)) ? trilinear(source, uv, texels, repeats > 0.0, vec2(0.0))
            : level_texel(source, 0.0, uv, repeats > 0.0, vec2(0.0));
        if (source >= 0.0) texel = image;
    }
#endif
    return texel;
}
