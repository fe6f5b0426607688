// The built-ins of both stages of a canvas_item. In post, its texture is the frame.
const sampler2D TEXTURE = { u_fxr_texture, fxr_is_post ? 1.0 : 0.0, false, true };
const vec2 TEXTURE_PIXEL_SIZE = 1.0 / u_fxr_texture.zw;
const bool AT_LIGHT_PASS = false;
