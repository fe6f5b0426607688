"""What the HTML pages share. Each is one file, which fetches nothing."""

import os
from html import escape
from importlib.resources import files
from pathlib import Path

from fxreel.errors import InputError
from fxreel.media.staging import writing


def text(value: object) -> str:
    """Return a value as HTML text, or for a quoted attribute."""
    return escape(str(value).encode(errors="replace").decode())


def check_is_fxreel_page(path: Path, kind: str) -> None:
    """Refuse to replace a page that fxreel did not write as this kind."""
    if os.path.isfile(path):
        with writing(path), path.open("rb") as file:
            if f'content="fxreel {kind}"'.encode() not in file.read(400):
                raise InputError(f"{path}: is not a {kind} by fxreel; move it, or write elsewhere")


def page(kind: str, title: str, body: str, script: str = "") -> str:
    """`body` is HTML; `script` names a file beside this one."""
    here = files(__package__)
    code = f"<script>\n{(here / script).read_text('utf-8')}</script>" if script else ""
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta name="generator" content="fxreel {kind}"><link rel="icon" href="data:,">'
        f"<title>{text(title)}</title><style>\n{(here / 'page.css').read_text('utf-8')}</style>"
        f"</head><body><h1>{text(title)}</h1>\n{body}\n{code}</body></html>\n"
    )
