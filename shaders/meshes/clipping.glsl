// A pixel's 2x2 samples are averaged as the screen would show them, or a bright edge would step.
// Where all four are brighter than white, their light is kept.
uniform float u_white;

// Of one channel or of all. Alpha is never above `u_white`.
#define CLIPPED_MEAN(a, b, c, d, limit) (0.25 * ((min(a, limit) + min(b, limit)) + (min(c, limit) + min(d, limit))))
#define MEAN_AS_SHOWN(a, b, c, d) CLIPPED_MEAN(a, b, c, d, max(min(min(a, b), min(c, d)), u_white))
