"""A title of 50,000 particles over a 1080p clip with sound, beside ffmpeg re-encoding that clip."""

import argparse
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from fxreel.media.files.ffmpeg import executable

EFFECT = Path(__file__).parent / "scenes" / "title.yaml"
# A camera's clip has detail and grain. A smooth one costs ffmpeg least, so it is the harder case.
PICTURES = {
    "camera": "mandelbrot=s=1920x1080:r=30:maxiter=200,noise=alls=10:allf=t",
    "smooth": "gradients=s=1920x1080:r=30:seed=1:c0=navy:c1=teal",
}
ENCODING = (
    "-c:v libx264 -preset veryfast -crf 18 -pix_fmt yuv420p -c:a aac -aac_coder fast -b:a 192k"
)
NAMES = "SPRING", "SUMMER", "AUTUMN", "WINTER", "FOLLOW"


def timed(folder: Path, *command: object) -> float:
    started = perf_counter()
    subprocess.run([*map(str, command)], cwd=folder, check=True, capture_output=True)
    return perf_counter() - started


def measure(folder: Path, picture: str, rounds: int) -> dict[str, float]:
    ffmpeg, fxreel = (executable(), "-y"), (sys.executable, "-m", "fxreel")
    sources = "-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", "sine", "-t", 3
    timed(
        folder,
        *ffmpeg,
        *sources,
        *ENCODING.split(),
        "-maxrate",
        "17M",
        "-bufsize",
        "17M",
        "clip.mp4",
    )
    (folder / "title.yaml").write_text(EFFECT.read_text())
    (folder / "two.csv").write_text("\n".join(["word", *NAMES[:2]]))
    (folder / "five.csv").write_text("\n".join(["word", *NAMES]))
    batch = *fxreel, "batch", "title.yaml", "-o", "reel", "--force", "-j", 1, "--data"
    commands = {
        "ffmpeg": (*ffmpeg, "-i", "clip.mp4", *ENCODING.split(), "plain.mp4"),
        "start-up": (*fxreel, "render", "title.yaml", "-o", "one.mp4", "--frames", "0-0"),
        "whole": (*fxreel, "render", "title.yaml", "-o", "title.mp4"),
        "two": (*batch, "two.csv"),
        "five": (*batch, "five.csv"),
    }
    timed(folder, *commands["whole"])  # compiles, on a new machine
    runs = [{name: timed(folder, *each) for name, each in commands.items()} for _ in range(rounds)]
    return {name: statistics.median(run[name] for run in runs) for name in commands}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    print("| clip | ffmpeg | fxreel | of that, start-up | the rest, to ffmpeg | a further name |")
    print("|---|---|---|---|---|---|")
    for name, picture in PICTURES.items():
        with tempfile.TemporaryDirectory() as folder:
            s = measure(Path(folder), picture, rounds)
        ratio, further = (s["whole"] - s["start-up"]) / s["ffmpeg"], (s["five"] - s["two"]) / 3
        seconds = " | ".join(f"{s[key]:.2f} s" for key in ("ffmpeg", "whole", "start-up"))
        print(f"| {name} | {seconds} | {ratio:.2f}x | {further:.2f} s |")


if __name__ == "__main__":
    main()
