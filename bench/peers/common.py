"""The command line, MP4 encoder and timing report that all peers share."""

import argparse
import json
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from typing import TypeVar

from scenes import FPS, SCENES, Scene, Stage

Frame = bytes | bytearray | memoryview  # four bytes a pixel, top row first
AnyScene = TypeVar("AnyScene", bound=Scene | Stage)


def open_mp4(
    path: str, scene: Scene | Stage, pixels: str = "rgba", preset: str = "veryfast"
) -> Generator[None, Frame | None, None]:
    """Start ffmpeg; send() it frames, then close() it."""
    import imageio_ffmpeg

    writer: Generator[None, Frame | None, None] = imageio_ffmpeg.write_frames(
        path,
        (scene.width, scene.height),
        fps=FPS,
        codec="libx264",
        pix_fmt_in=pixels,
        pix_fmt_out="yuv420p",
        quality=None,
        macro_block_size=1,  # the default would resize 1080 rows to 1088
        output_params=["-preset", preset, "-crf", "18"],
    )
    writer.send(None)
    return writer


def main(peer: str, render: Callable[[Scene], Iterator[Frame]], pixels: str = "rgba") -> None:
    """Run a peer that draws the particle scenes."""
    run(peer, render, SCENES, pixels)


def run(
    peer: str,
    render: Callable[[AnyScene], Iterator[Frame]],
    scenes: Mapping[str, AnyScene],
    pixels: str = "rgba",
) -> None:
    """Run `SCENE OUT` and print one JSON line.

    wall_s leaves out interpreter start and imports. ms_per_frame is the mean time
    from one frame to the next, so it leaves out set-up and the encoder's last flush.
    """
    parser = argparse.ArgumentParser(description=f"Render a scene with {peer}.")
    parser.add_argument("scene", choices=scenes)
    parser.add_argument("out", help="an .mp4 path, or null to skip encoding")
    args = parser.parse_args()
    if args.out != "null" and not args.out.endswith(".mp4"):
        parser.error("out must be an .mp4 path or null")
    scene = scenes[args.scene]

    start = time.perf_counter()
    writer = None if args.out == "null" else open_mp4(args.out, scene, pixels)
    stamps = []
    for frame in render(scene):
        if writer is not None:
            writer.send(frame)
        stamps.append(time.perf_counter())
    if writer is not None:
        writer.close()
    if len(stamps) != scene.frames:
        raise SystemExit(f"{peer} drew {len(stamps)} of {scene.frames} frames")
    report = {
        "peer": peer,
        "scene": args.scene,
        "frames": len(stamps),
        "wall_s": round(time.perf_counter() - start, 3),
        "first_frame_s": round(stamps[0] - start, 3),
        "ms_per_frame": round((stamps[-1] - stamps[0]) * 1000 / (len(stamps) - 1), 2),
    }
    print(json.dumps(report))
