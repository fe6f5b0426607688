// What every stage has. fxr_mode_NAME, fxr_writes_NAME, fxr_vertex_writes_NAME and fxr_in_STAGE
// are constants that say so.
const float PI = 3.14159265358979, TAU = 6.28318530717959, E = 2.71828182845905;
const float TIME = fxr_in_vertex && fxr_is_later ? u_fxr_later_time : u_fxr_time;

// The built-ins that are handed on. As with users' varyings, only what is read costs anything.
in vec2 fxr_v_uv, fxr_v_uv2;
in vec4 fxr_v_color;
in vec3 fxr_v_normal, fxr_v_tangent, fxr_v_binormal;
flat in mat4 fxr_v_model;

// As transpose(inverse(m)), but of the size of m, and finite if that has none.
mat3 fxr_normal_matrix(mat3 m) {
    float size = sqrt(max(dot(m[0], m[0]), max(dot(m[1], m[1]), dot(m[2], m[2])))) + 1e-18;
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return cofactors * ((dot(cofactors[0], m[0]) < 0.0 ? -1.0 : 1.0) / size);
}

vec3 fxr_safe_normalize(vec3 direction, vec3 otherwise) {
    float squared = dot(direction, direction);
    return squared > 1e-36 && squared < 1e36 ? direction * inversesqrt(squared) : otherwise;
}

// A NaN gives 0.
float fxr_saturate(float x) { return x > 0.0 ? min(x, 1.0) : 0.0; }

vec3 fxr_mapped_normal(vec3 normal, vec3 tangent, vec3 binormal, vec3 map, float depth) {
    vec2 tilt = map.xy * 2.0 - 1.0;
    vec3 mapped = tangent * tilt.x + binormal * tilt.y + normal * sqrt(max(1.0 - dot(tilt, tilt), 0.0));
    return mix(normal, mapped, depth);
}

float modf(float x, out float whole) { return x - (whole = trunc(x)); }
vec2 modf(vec2 x, out vec2 whole) { return x - (whole = trunc(x)); }
vec3 modf(vec3 x, out vec3 whole) { return x - (whole = trunc(x)); }
vec4 modf(vec4 x, out vec4 whole) { return x - (whole = trunc(x)); }

vec4 fxr_filtered(sampler2D image, vec2 uv, vec2 texels) {
    if (image.fxr_is_nearest) uv = (floor(uv * image.fxr_image.zw) + 0.5) / image.fxr_image.zw;
    return fxr_sample(image, uv, image.fxr_has_mipmaps ? texels : vec2(1.0));
}

vec2 fxr_texels(sampler2D image, vec2 across, vec2 down) {
    return sqrt(across * across + down * down) * image.fxr_image.zw;
}

ivec2 textureSize(sampler2D image, int lod) {
    return max(ivec2(image.fxr_image.zw) >> lod, 1);
}

vec4 textureLod(sampler2D image, vec2 uv, float lod) {
    return fxr_filtered(image, uv, vec2(exp2(lod)));
}

vec4 textureGrad(sampler2D image, vec2 uv, vec2 across, vec2 down) {
    return fxr_filtered(image, uv, fxr_texels(image, across, down));
}

vec4 texelFetch(sampler2D image, ivec2 at, int lod) {
    return fxr_sample(image, (vec2(at) + 0.5) / vec2(textureSize(image, lod)), vec2(1 << lod));
}

vec4 texture(sampler2D image, vec2 uv, float bias) {
    if (fxr_in_vertex) return textureLod(image, uv, bias);
    if (image.fxr_reads != 0.0) return textureLod(image, uv, bias);
    return fxr_filtered(image, uv, fxr_texels(image, dFdx(uv), dFdy(uv)) * (exp2(bias) / u_fxr_zoom));
}

vec4 texture(sampler2D image, vec2 uv) { return texture(image, uv, 0.0); }
vec4 textureProj(sampler2D image, vec3 at) { return texture(image, at.xy / at.z); }
vec4 textureProj(sampler2D image, vec4 at) { return texture(image, at.xy / at.w); }
vec4 textureProjLod(sampler2D image, vec3 at, float lod) { return textureLod(image, at.xy / at.z, lod); }
vec4 textureProjLod(sampler2D image, vec4 at, float lod) { return textureLod(image, at.xy / at.w, lod); }
