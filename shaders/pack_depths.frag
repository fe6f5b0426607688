// Packs the depths of each pixel's 2x2 samples into its four channels.
#include "view.glsl"
#include "samples.glsl"

uniform sampler2D u_sample_depths;

out vec4 o_depths;

void main() {
    for (int index = 0; index < 4; index++) {
        o_depths[index] = mesh_depth(u_sample_depths, index);
#ifdef WATER
        o_depths[index] = min(o_depths[index], water_depth(index));
#endif
    }
}
