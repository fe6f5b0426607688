"""What all passes together cost, beside the colour alone."""

import tempfile
from pathlib import Path

import fxreel

PASSES = "emission", "motion", "normal", "depth", "six_way"
SCENES: dict[str, Path | str] = {
    "a fluid": Path(__file__).parent / "scenes" / "fluid.yaml",
    "sprites": "explosion",
    "ribbons": "sword_slash",
    "meshes": "mesh_burst",
}


def seconds(source: Path | str, passes: list[str], has_sheet: bool, duration: float = 1.5) -> float:
    effect = fxreel.load(source, size=(256, 256), duration=duration)
    with tempfile.TemporaryDirectory() as folder:
        sheet, outputs = (Path(folder, "sheet.png"), []) if has_sheet else (None, ["null"])
        return fxreel.render(effect, outputs, sheet=sheet, transparent=True, passes=passes).seconds


def main() -> None:
    print("| 45 frames of 256x256 | a colour sheet | with all passes | ratio | without writing |")
    print("|---|---|---|---|---|")
    for name, source in SCENES.items():
        for passes in ([], [*PASSES]):
            seconds(source, passes, False, 0.5)  # compiles, on a new machine
        color, every, drawn, all_drawn = (
            min(seconds(source, passes, has_sheet) for _ in range(3))
            for has_sheet in (True, False)
            for passes in ([], [*PASSES])
        )
        ratios = f"{every / color:.1f}x | {all_drawn / drawn:.1f}x"
        print(f"| {name} | {color:.2f} s | {every:.2f} s | {ratios} |")


if __name__ == "__main__":
    main()
