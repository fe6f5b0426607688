"""Counts the errors of `compare`'s default for lossy formats, on a second of every preset."""

import sys
import tempfile

import fxreel
from fxreel.effects import presets

FORMATS = sys.argv[1:] or ("mp4", "webm", "mov", "gif", "webp")


def main() -> None:
    own: dict[str, list[fxreel.Comparison]] = {ending: [] for ending in FORMATS}
    other: dict[str, list[fxreel.Comparison]] = {ending: [] for ending in FORMATS}
    for name in presets.files():
        with tempfile.TemporaryDirectory() as folder:
            effect, frames = fxreel.load(name, size=(480, 270)), range(10, 40)
            outputs = [f"{folder}/own/", *(f"{folder}/a.{ending}" for ending in FORMATS)]
            fxreel.render(effect, outputs, frames=frames)
            reseeded = fxreel.load(name, size=(480, 270), seed=effect.seed + 1)
            fxreel.render(reseeded, f"{folder}/other/", frames=frames)
            for ending in FORMATS:
                own[ending].append(fxreel.compare(f"{folder}/own", f"{folder}/a.{ending}"))
                other[ending].append(fxreel.compare(f"{folder}/other", f"{folder}/a.{ending}"))
    print("| format | worst local error | worst bias | false alarms | another seed missed |")
    print("|---" * 5 + "|")
    for ending, verdicts in own.items():
        worst = max(v.local_error for v in verdicts), max(v.bias for v in verdicts)
        alarms, misses = sum(not v.same for v in verdicts), sum(v.same for v in other[ending])
        print(f"| {ending} | {worst[0]:.1f} | {worst[1]:.1f} | {alarms} | {misses} |")


if __name__ == "__main__":
    main()
