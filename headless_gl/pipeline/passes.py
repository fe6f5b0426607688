"""A frame, as a list of passes. A pass with no batch costs nothing."""

from msgspec import Struct


class Pass(Struct, frozen=True):
    """Its batches may touch only the targets that it names."""

    name: str
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()


# For each view: the camera's at each sample of the frame, and those that are drawn off screen.
VIEW_PASSES = (
    Pass("shadow", writes=("shadow_map", "shadow_bounds")),
    Pass("background", writes=("background",)),
    Pass("static_layer", writes=("static_layer", "depth")),
    Pass("clear", reads=("background", "static_layer"), writes=("color",)),
    Pass("opaque", reads=("shadow_map", "shadow_bounds", "reflection"), writes=("color", "depth")),
    Pass(
        "transparent",
        reads=("shadow_map", "shadow_bounds", "depth", "half_resolution", "offsets"),
        writes=("color",),
    ),
    Pass("outline", reads=("depth",), writes=("color",)),
    Pass("overlay", reads=("depth",), writes=("color",)),
    Pass("plate", writes=("plate",)),
    Pass("accumulate", reads=("color",), writes=("accumulated",)),
)

# Once for each frame. `color` is now the average of its samples, at the frame's size.
POST_PASSES = (
    Pass("bloom_prefilter", reads=("color",), writes=("bloom",)),
    Pass("bloom_blur", writes=("bloom",)),
    Pass("resolve", reads=("color", "bloom", "plate", "depth")),
)

# Each view has its own of these. All views share the other targets.
VIEW_TARGETS = ("background", "color", "depth")
# These hold one depth for each texel. The others hold four 32-bit floats: premultiplied colour,
# or in `depth` the view-space depths of a pixel's 2x2 samples.
DEPTH_TEXTURES = ("shadow_map",)
