// Packs the depths of each pixel's 2x2 samples into its four channels.
#include "shaders/common/view.glsl"
#include "samples.glsl"

out vec4 o_color;

void main() {
    o_color = mesh_depths();
#ifdef WATER
    o_color = min(o_color, water_depths());
#endif
}
