// What GL makes of the words that shaders use to help the CPU. Every shader begins with this.
#define SOME(condition) true
#define OVER_SAMPLES(sum, is_uneven, value) sum += value
#define TAP(value) (value)
#define own_texel(image) texelFetch(image, ivec2(gl_FragCoord.xy), 0)
#define drawn_texel(image) own_texel(image)
#define magnified(image, texel) textureLod(image, gl_FragCoord.xy * texel, 0.0).rgb
#define texel_beside(image, offset) texelFetch(image, clamp(ivec2(gl_FragCoord.xy) + offset, ivec2(0), textureSize(image, 0) - 1), 0)
#define sample_reach(value) 0.0
