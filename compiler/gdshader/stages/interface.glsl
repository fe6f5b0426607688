// All that a user's shader and a drawable know of each other. Spaces and units are Godot's: the
// view looks along -z, and pixels are the frame's, from its top left.
uniform float u_fxr_time, u_fxr_later_time;
uniform float u_fxr_zoom;  // samples to a pixel, along a side
uniform vec2 u_fxr_viewport;
uniform mat4 u_fxr_view, u_fxr_inv_view, u_fxr_projection, u_fxr_inv_projection, u_fxr_main_camera;
uniform vec4 u_fxr_texture;  // as a sampler's `fxr_image`

// Given to both stages.
vec2 fxr_uv = vec2(0.0);
bool fxr_is_post = false;

// Given to the vertex stage, in the model's space. Colours are linear, but in a canvas_item sRGB.
vec3 fxr_position = vec3(0.0), fxr_normal = vec3(0.0, 0.0, 1.0);
vec4 fxr_tangent = vec4(1.0, 0.0, 0.0, 1.0), fxr_color = vec4(1.0), fxr_custom = vec4(0.0, 0.0, 0.0, 1.0);
mat4 fxr_model = mat4(1.0);
int fxr_instance = 0, fxr_vertex = 0;
bool fxr_is_later = false;  // it is asked for the next frame

// In view space. It is given to fragments, and by a vertex stage that moves its vertices.
vec3 fxr_point = vec3(0.0);

// Given to the fragment stage.
vec2 fxr_pixel = vec2(0.0);
mat2 fxr_uv_slopes = mat2(0.0);  // from sample to sample, across and down
bool fxr_is_front = true, fxr_is_ribbon = false;

// The fragment stage's outputs.
vec3 fxr_albedo = vec3(1.0), fxr_emission = vec3(0.0), fxr_backlight = vec3(0.0), fxr_shading_normal = vec3(0.0);
float fxr_alpha = 1.0, fxr_metallic = 0.0, fxr_roughness = 1.0, fxr_specular = 0.5;
vec2 fxr_rim = vec2(0.0);        // its strength and its tint
vec2 fxr_occlusion = vec2(1.0);  // of ambient light, and of direct light
bool fxr_is_discarded = false;
