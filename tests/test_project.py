"""The layout, the package and the manual."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import fxreel
from fxreel.cli.commands import command_group
from helpers import COARSE, ROOT, close, files, read_image, run, write
from recordings import clip, heard, sound, tones

PARTS = [
    "api",
    "cli",
    "compiler",
    "core",
    "editor",
    "effects",
    "headless_gl",
    "media",
    "shaders",
    "sim",
]


def test_no_folder_is_crowded_and_tests_mirror_the_source():
    for top in (*PARTS, "tests"):
        for folder in {path.parent for path in (ROOT / top).rglob("*.py")}:
            assert len(list(folder.glob("[!_]*.py"))) <= 18, folder
    for folder in {path.parent for path in (ROOT / "tests").glob("*/**/test_*.py")}:
        inside = folder.relative_to(ROOT / "tests")
        assert (ROOT / inside).is_dir() or inside.name == "compatibility", folder


def test_the_simulation_uses_no_function_that_differs_between_cpus():
    names = "a?(rc)?(sin|cos|tan)[h2]? exp log cbrt pow power hypot dot interp linalg einsum"
    inexact = rf"\b(np|math)\.({names.replace(' ', '|')})\b| @ "
    values = (ROOT / "effects/values").glob("*.py")
    for path in [*(ROOT / "sim").rglob("*.py"), *(ROOT / "core").glob("*.py"), *values]:
        assert "core.color" not in path.read_text(), path  # which is for pixels
        assert path.name == "color.py" or not re.search(inexact, path.read_text()), path


@pytest.mark.posix  # setuptools calls CopyFile2, which Wine lacks
def test_the_wheel_holds_the_whole_tree_and_works_elsewhere():
    for part in PARTS:
        shutil.copytree(ROOT / part, f"source/{part}", ignore=shutil.ignore_patterns("__pycache__"))
    expected = {
        "fxreel/" + path.relative_to("source").as_posix().removeprefix("api/")
        for path in Path("source").rglob("*")
        if path.is_file()
    }
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, "source")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "source"]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(Path("source/dist").glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("fxreel/")} == expected
        wheel.extractall("site")
    script = (
        "import fxreel; fxreel.render(fxreel.load('dissolve', size=(32, 18)), 'a.png', time=0); "
        "import sys; print(*(m.__file__ for n, m in sys.modules.items() if n.startswith('fxreel')))"
    )
    used = subprocess.check_output(
        [sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": "site"}
    )
    assert all(Path(file).is_relative_to(Path("site").absolute()) for file in used.decode().split())


def test_the_reference_pages_are_current():
    subprocess.run([sys.executable, ROOT / "scripts/reference.py", "fresh"], check=True)
    for page in ("effect-reference.md", "commands.md"):
        assert Path("fresh", page).read_text() == (ROOT / "docs" / page).read_text(), (
            "run make docs"
        )


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WITH_INPUTS = [ROOT / f"docs/jobs/{name}.md" for name in ("titles", "shot", "flipbook", "ci")]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md", ROOT / "bench/README.md"], ids=name_of
)
def test_a_pages_links_resolve(page):
    text = page.read_text("utf-8")
    for file, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", e.lower().replace(" ", "-")) for e in headings]


def run_examples(page):
    text = page.read_text("utf-8")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language == "yaml":  # a first line such as "# embers.yaml" names the file
            named = re.match(r"# (\S+\.yaml)", code)
            effect = fxreel.load(
                write(named[1] if named else "example.yaml", code),
                size=(64, 36),
                set=COARSE if "fluids" in code else {},
            )
            assert not fxreel.render(effect, "example.png").warnings
        elif language == "glsl" and (named := re.match(r"// (\S+\.gdshader)", code)):
            write(named[1], code)
        elif language == "python":
            subprocess.run([sys.executable, "-c", code], check=True)
        elif language == "text":  # these need a display, a cluster or Ctrl-C; other tests run them
            for name, rest in re.findall(r"^fxreel (\w+)([^#\n]*)", code, re.MULTILINE):
                command_group().commands[name].make_context(name, rest.split())
        elif language == "sh":
            lines = [line for line in code.splitlines() if line.startswith(("fxreel ", "printf "))]
            subprocess.run(["sh", "-ec", "\n".join(lines)], check=True, env=os.environ | path)


@pytest.mark.posix
@pytest.mark.parametrize("page", sorted({*PAGES} - {*WITH_INPUTS}), ids=name_of)
def test_a_pages_examples_run(page):
    run_examples(page)


@pytest.mark.posix
def test_the_jobs_give_what_they_promise():
    music = sound("music.wav", tones(1, (0.3, 0.6, 440, 0.5)))
    clip("clip.mp4", np.full((10, 64, 36, 3), 40), more=f"-i {music}")
    write("guests.csv", "Word;\nAda;\nZoë;\n")
    write("palette.hex", "102030\n40c060\nffffff\n")
    write("my_game/project.godot", "")
    scene = write(
        "my_game/sparks.tscn",
        '[gd_scene format=3]\n[node name="a" type="CPUParticles2D"]\namount = 20\n'
        "scale_amount_min = 9\nscale_amount_max = 9\n",
    )
    write("track.chan", "".join(f"{1001 + n} {n / 9} 1.5 5 -10 0 0 40\n" for n in range(6)))
    plate = {"background": "gray", "duration": 0.6, "output": {"first_frame": 1001}}
    with_size = fxreel.load(plate, size=(64, 36), fps=10)
    fxreel.render(with_size, "plate/%04d.exr")
    for page in WITH_INPUTS:
        run_examples(page)

    assert files("fx") == files("plate") and Path("ident.mp4").stat().st_size <= 20_000
    for name in ("Ada", "Zoë"):
        starts, length = heard(f"greetings/greeting_{name}.mp4")
        close([*starts, length], [0.3, 1], 0.05)
    assert (
        read_image("fire.png").shape == read_image("fire_motion.png").shape == (4 * 128, 8 * 96, 4)
    )
    assert "fire.png" in Path("fire.tres").read_text()
    sheet = read_image("heal.png")
    assert {*map(tuple, sheet[sheet[..., 3] > 0])} == {
        (16, 32, 48, 255),
        (64, 192, 96, 255),
        (255,) * 4,
    }
    write(scene, Path(scene).read_text().replace("amount = 20", "amount = 30"))
    assert run("check", "my_game", "--golden", "golden", "--rasterizer", "splat").returncode == 1


def test_every_path_in_the_architecture_exists():
    paths = re.findall(r"`([\w/]+(?:/|\.py))`", (ROOT / "docs/architecture.md").read_text())
    folders = "api cli compiler core editor effects headless_gl media scripts shaders sim tests"
    tree = [
        f"/{path.relative_to(ROOT).as_posix()}{'/' * path.is_dir()}"
        for folder in folders.split()
        for path in (ROOT / folder, *(ROOT / folder).rglob("*"))
    ]
    assert len(paths) > 80
    assert not [path for path in paths if not any(each.endswith(f"/{path}") for each in tree)]
