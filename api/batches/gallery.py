"""A batch's index.html. Posters lie inside it; clips play from the files beside it."""

import os
from pathlib import Path
from urllib.parse import quote

from fxreel import __version__
from fxreel.jobs.job import JobResult
from fxreel.media.reports.page import page, text


def _card(result: JobResult, folder: Path) -> str:
    paths = [Path(path).relative_to(folder) for path in result.outputs]
    paths = [path.parent if path.stem == "%04d" else path for path in paths]
    links = {path: quote(os.fsencode(path.as_posix())) for path in paths}
    videos = [link for path, link in links.items() if path.suffix in (".mp4", ".webm")]
    preview = f'<img src="{text(result.poster)}" alt="">' if result.poster else ""
    if videos:
        preview = (
            f'<video src="{videos[0]}" poster="{text(result.poster)}" preload="none" controls '
            "loop muted playsinline></video>"
        )
    lines = [f"<h2>{text(result.name)}</h2>"]
    if result.exit_code:
        lines.append(f'<p class="bad">{text(result.message)}</p>')
    else:
        lines.append(f'<p class="dim">{text(result.source)}, {text(result.frames)} frames</p>')
    lines += [f'<p class="warn">{text(warning)}</p>' for warning in result.warnings]
    anchors = "".join(f'<a href="{link}">{text(path)}</a> ' for path, link in links.items())
    return f"<article>{preview}{''.join(lines)}<p>{anchors}</p></article>"


def gallery_of(results: list[JobResult], folder: Path) -> str:
    failed = sum(result.exit_code > 0 for result in results)
    summary = f"{len(results) - failed} rendered, {failed} failed, by fxreel {__version__}"
    ordered = sorted(results, key=lambda result: not result.exit_code)
    cards = "\n".join(_card(result, folder) for result in ordered)
    return page(
        "gallery", "Effects", f'<p class="dim">{summary}</p>\n<div class="cards">\n{cards}\n</div>'
    )
