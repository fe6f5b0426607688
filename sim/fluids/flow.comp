// The solver's passes over cells: velocity, expansion; smoke, heat, fuel, and one spare.
// Velocities are in world units a second.
#include "core/grids.glsl"

uniform ivec3 u_size;
uniform double u_scale;    // from a velocity to the cells that it moves in a step
const Grid grid = padded(u_size);
const float MOST = 1e6;    // of smoke, heat or fuel

// Over one step.
struct Chemistry {
    float smoke_kept, heat_kept;
    float burned;  // of the fuel that is alight
    float ignition, heat_yield, smoke_yield, expansion;
    vec3 thresholds;  // less smoke, heat or fuel than this is none
};

vec3 midpoint_velocity(vec8 cells[], vec3 here, vec3 own, double scale) {
    return trilinear(cells, grid, here - own * float(0.5 * scale)).xyz;
}

bool is_within(vec3 at) {
    return all(greaterThan(at, vec3(0.9))) && all(lessThan(at, vec3(u_size) + 0.1));
}

// A semi-Lagrangian step, traced back by the midpoint rule.
void advect(ivec2 slab, uniform vec8 cells[], buffer vec8 advected[]) {
    EACH_CELL(grid, slab) {
        vec3 middle = midpoint_velocity(cells, CELL_POSITION, cells[CELL_INDEX(grid)].xyz, u_scale);
        advected[CELL_INDEX(grid)] = trilinear(cells, grid, CELL_POSITION - middle * float(u_scale));
    }
}

vec8 reacted(Chemistry c, vec8 cell, double fastest) {
    vec3 matter = clamp(cell.hi.xyz, 0.0, MOST);
    float burned = matter.z * c.burned * clamp((matter.y - c.ignition) * 10.0 + 1.0, 0.0, 1.0);
    float growth = clamp(burned * c.expansion, 0.0, 1.0);  // of the gas's volume, which thins its fuel
    matter.x = matter.x * c.smoke_kept + burned * c.smoke_yield;
    matter.y = matter.y * c.heat_kept + burned * c.heat_yield;
    matter.z = (matter.z - burned) / (1.0 + growth);
    // Numbers that fade for ever would become denormal, and very slow.
    bvec3 moves = greaterThan(abs(cell.xyz), vec3(fastest * 1e-9lf));
    vec3 velocity = mix(vec3(0.0), clamp(cell.xyz, float(-fastest), float(fastest)), moves);
    return vec8(velocity, growth, mix(vec3(0.0), matter, greaterThan(matter, c.thresholds * 0.1)), 0.0);
}

// MacCormack's correction (Selle et al. 2008), clamped so that it makes no new extremes.
void correct_and_react(
    ivec2 slab, uniform vec8 cells[], uniform vec8 advected[], uniform Chemistry chemistry,
    uniform double fastest, buffer vec8 result[]
) {
    EACH_CELL(grid, slab) {
        int index = CELL_INDEX(grid);
        vec8 own = cells[index];
        vec3 here = CELL_POSITION, middle = midpoint_velocity(cells, here, own.xyz, u_scale), unused;
        vec3 behind = here - middle * float(u_scale);
        vec3 ahead = here + (own.xyz * 2.0 - middle) * float(u_scale);
        // The error is unknown where a path leaves the grid, and a guess would feed itself.
        float share = is_within(behind) && is_within(ahead) ? 0.5 : 0.0;
        vec8 value = advected[index] + (own - trilinear(advected, grid, ahead)) * share;
        int corner = corner_of(grid, behind, unused);
        ivec2 strides = ivec2(grid.row, grid.plane);
        value = clamp(value, corner_min(cells, corner, strides), corner_max(cells, corner, strides));
        result[index] = reacted(chemistry, value, fastest);
    }
}

vec3 velocity_change(vec8 cells[], int index, int stride) {
    return cells[index + stride].xyz - cells[index - stride].xyz;
}

// Write four planes: twice the vorticity, times a cell's side, and its length.
void curl(ivec2 slab, uniform vec8 cells[], buffer float planes[]) {
    EACH_CELL(grid, slab) {
        int index = CELL_INDEX(grid), count = cell_count(grid);
        vec3 by_x = velocity_change(cells, index, 1);
        vec3 by_y = velocity_change(cells, index, grid.row);
        vec3 by_z = velocity_change(cells, index, grid.plane);
        vec3 spin = vec3(by_y.z - by_z.y, by_z.x - by_x.z, by_x.y - by_y.x);
        planes[index] = spin.x;
        planes[index + count] = spin.y;
        planes[index + 2 * count] = spin.z;
        planes[index + 3 * count] = length(spin);
    }
}

float difference(float values[], int index, int stride) {
    return values[index + stride] - values[index - stride];
}

// Vorticity confinement (Fedkiw et al. 2001), buoyancy, and the forces. `pushes` has a node for
// every second cell: what they add to the air's velocity, and to that of smoke and fire. `thick`
// is the smoke that takes all of the latter.
void accelerate(
    ivec2 slab, uniform float planes[], uniform float confinement, uniform float lift,
    uniform vec8 pushes[], uniform ivec3 lattice, uniform double thick, buffer vec8 cells[]
) {
    EACH_CELL(grid, slab) {
        int index = CELL_INDEX(grid), count = cell_count(grid);
        vec8 own = cells[index];
        vec3 here = CELL_POSITION, velocity = own.xyz + vec3(0.0, own.hi.y * lift, 0.0);
        float matter = clamp(own.hi.x * float(1.0 / thick) + (own.hi.y + own.hi.z) * 4.0, 0.0, 1.0);
        if (confinement != 0.0) {
            int at = index + 3 * count;
            vec3 towards = vec3(
                difference(planes, at, 1), difference(planes, at, grid.row), difference(planes, at, grid.plane)
            );
            vec3 spin = vec3(planes[index], planes[index + count], planes[index + 2 * count]);
            // Where the vorticity hardly varies, its gradient's direction is only noise.
            float steepness = length(towards) + planes[at] * 0.05 + 1e-20;
            // The still air beyond the sides looks like a swirl, which must not be fed.
            vec3 inset = min(here, vec3(u_size) + 1.0 - here);
            float within = clamp((min(min(inset.x, inset.y), inset.z) - 2.0) * 0.25, 0.0, 1.0);
            velocity += cross(towards, spin) * (confinement * within * matter / steepness);
        }
        if (pushes.length() > 0) {
            vec8 push = trilinear(pushes, unpadded(lattice), here * 0.5);
            velocity += push.xyz + push.hi.xyz * matter;
        }
        cells[index].lo = vec4(velocity, own.w);
    }
}

// A wall moves as itself, and an open side of the box as the cell within.
vec3 on_face(vec8 cells[], float fluid_fraction[], int index, int stride) {
    vec3 own = cells[index].xyz, other = cells[index + stride].xyz, mean = (own + other) * 0.5;
    float beyond = fluid_fraction[index + stride];
    return beyond == 0.0 ? other : beyond > 1.0 ? own : mean;
}

// Write what flows into each cell, plus what burning wants to flow out.
void negative_divergence(ivec2 slab, uniform vec8 cells[], uniform float fluid_fraction[], buffer float inflow[]) {
#define FACE(stride) on_face(cells, fluid_fraction, index, stride)
    EACH_CELL(grid, slab) {
        int index = CELL_INDEX(grid);
        float sum = cells[index].w * float(1.0 / u_scale) + FACE(-1).x - FACE(1).x;
        sum += FACE(-grid.row).y - FACE(grid.row).y;
        sum += FACE(-grid.plane).z - FACE(grid.plane).z;
        inflow[index] = fluid_fraction[index] > 0.0 && x + lane <= u_size.x ? sum : 0.0;
    }
}

// The mean over a cell's two faces; only the component along `stride` means anything.
vec3 gradient(vec8 cells[], float fluid_fraction[], float pressure[], int index, int stride, vec3 own) {
    float before = fluid_fraction[index - stride], after = fluid_fraction[index + stride];
    float low = (pressure[index] - pressure[index - stride]) * before;
    float high = (pressure[index + stride] - pressure[index]) * after;
    vec3 sum = vec3(low + high);
    if (any_lane(before * after == 0.0)) {  // at a wall, it is whatever stops the flow into that
        sum += mix(vec3(0.0), own - cells[index - stride].xyz, bvec3(before == 0.0));
        sum += mix(vec3(0.0), own - cells[index + stride].xyz, bvec3(after == 0.0));
    }
    return sum * 0.5;
}

// Subtract the pressure's gradient. A cell reads the velocity only of solid neighbours.
void project(ivec2 slab, uniform float fluid_fraction[], uniform float pressure[], buffer vec8 cells[]) {
#define GRADIENT(stride) gradient(cells, fluid_fraction, pressure, index, stride, own.xyz)
    EACH_CELL(grid, slab) {
        int index = CELL_INDEX(grid);
        vec4 own = cells[index].lo;
        vec3 projected = own.xyz - vec3(GRADIENT(1).x, GRADIENT(grid.row).y, GRADIENT(grid.plane).z);
        bool is_fluid = fluid_fraction[index] > 0.0 && x + lane <= u_size.x;
        cells[index].lo = vec4(is_fluid ? projected : own.xyz, own.w);
    }
}

// Of one z: the least and the greatest x and y at which there is matter or moving air, the
// greatest speed along any axis, and whether there is matter.
struct Activity {
    dvec2 low, high;
    double fastest, has_matter;
};

void active_bounds(
    ivec2 slab, uniform vec8 cells[], uniform vec3 thresholds, uniform vec3 ambient,
    uniform float least_speed, buffer Activity found[]
) {
    for (int layer = slab.x; layer < slab.y; layer++) {
        vec2 low = vec2(1e9), high = vec2(-1e9);
        float fastest = 0.0;
        bool has_matter = false;
        EACH_CELL(grid, ivec2(layer, layer + 1)) {
            vec8 own = cells[CELL_INDEX(grid)];
            bool is_matter = any(greaterThan(own.hi.xyz, thresholds));
            bool drifts = any(greaterThan(abs(own.xyz - ambient), vec3(least_speed)));
            if ((is_matter || drifts) && x + lane <= u_size.x) {
                low = min(CELL_POSITION.xy, low);
                high = max(CELL_POSITION.xy, high);
                fastest = max(max(max(abs(own.x), abs(own.y)), abs(own.z)), fastest);
                has_matter = has_matter || is_matter;
            }
        }
        found[layer] = Activity(lane_min(low), lane_max(high), lane_max(fastest), double(any_lane(has_matter)));
    }
}

const float UNBLUR = 1.5;  // above 1, as the neighbours that it reads are blurred too

// Interpolation blurs by as much as a position is off the cells' centres. This takes that back from
// smoke and heat, or fire would be dimmer between two steps than at them, and flicker.
vec8 unblurred(vec8 cells[], vec3 at) {
    vec8 found = trilinear(cells, grid, at);
    if (!any_lane(found.hi.x + found.hi.y > 0.0)) return found;
    vec2 own = found.hi.xy, sharp = own;
    vec3 blur = 0.5 * fract(at) * (1.0 - fract(at));
    for (int axis = 0; axis < 3; axis++) {
        vec3 along = vec3(equal(ivec3(axis), ivec3(0, 1, 2)));
        vec2 beside = trilinear(cells, grid, at + along).hi.xy + trilinear(cells, grid, at - along).hi.xy;
        sharp += (2.0 * own - beside) * (UNBLUR * dot(blur, along));
    }
    return vec8(found.xyz, found.w, max(sharp, 0.0), found.hi.zw);
}

// Carry both states along the flow to an instant between them, and blend them there.
void between(
    ivec2 slab, uniform vec8 before[], uniform vec8 after[], uniform double fraction, uniform bool is_sharp,
    buffer vec8 cells[]
) {
    EACH_CELL(grid, slab) {
        vec3 here = CELL_POSITION, own = before[CELL_INDEX(grid)].xyz;
        vec3 move = midpoint_velocity(before, here, own, u_scale * (2.0 * fraction - 1.0)) * float(u_scale);
        vec3 from = here - move * float(fraction), to = here + move * float(1.0 - fraction);
        vec8 earlier, later;
        if (is_sharp) {
            earlier = unblurred(before, from);
            later = unblurred(after, to);
        } else {
            earlier = trilinear(before, grid, from);
            later = trilinear(after, grid, to);
        }
        cells[CELL_INDEX(grid)] = mix(earlier, later, float(fraction));
    }
}

// Texture coordinates that move with the flow (Neyret 2003): two sets of offsets in cells, for
// every second cell. One that is not `kept` starts again.
void advect_offsets(
    ivec2 slab, uniform ivec3 halved, uniform vec8 offsets[], uniform vec8 cells[], uniform vec2 kept,
    buffer vec8 result[]
) {
    Grid coarse = padded(halved);
    EACH_CELL(coarse, slab) {
        vec3 here = CELL_POSITION;
        vec3 move = trilinear(cells, grid, clamp(here * 2.0 - 0.5, vec3(1.0), vec3(u_size))).xyz * float(u_scale);
        vec8 old = trilinear(offsets, coarse, clamp(here - move * 0.5, vec3(1.0), vec3(halved)));
        result[CELL_INDEX(coarse)] = vec8((old.xyz - move) * kept.x, 0.0, (old.hi.xyz - move) * kept.y, 0.0);
    }
}

struct Ball {
    dvec3 center;  // in cells, as is the radius
    double radius, weight;
    dvec3 matter, velocity;
};

void splat(uniform Ball balls[], uniform double grip, buffer vec8 cells[]) {
    for (int n = 0; n < balls.length(); n++) {
        Ball ball = balls[n];
        double reach = ball.radius + 0.499lf;
        ivec3 low = ivec3(ceil(clamp(ball.center - reach, 1.0, 1e9)));
        ivec3 high = ivec3(max(min(ball.center + reach, dvec3(u_size)), 0.0));
        for (int z = low.z; z <= high.z; z++) {
            for (int y = low.y; y <= high.y; y++) {
                for (int x = low.x; x <= high.x; x++) {
                    double cover = min(ball.radius + 0.5 - length(dvec3(x, y, z) - ball.center), 1.0) * ball.weight;
                    if (cover <= 0.0) continue;
                    int index = index_of(grid, x, y, z);
                    vec8 own = cells[index];
                    cells[index].hi.xyz = vec3(max(min(cover * ball.matter, MOST), own.hi.xyz));
                    cells[index].xyz = vec3(own.xyz + (ball.velocity - own.xyz) * min(cover * grip, 1.0));
                }
            }
        }
    }
}
