"""What the HTML pages share. Each is one file, which fetches nothing."""

from html import escape
from importlib.resources import files


def text(value: object) -> str:
    """Return a value as HTML text, or for a quoted attribute."""
    return escape(str(value).encode(errors="replace").decode())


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
