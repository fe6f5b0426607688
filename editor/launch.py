"""Opens the editor, or says what is missing for that."""

import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from fxreel.editor.document import EffectDocument
from fxreel.editor.session import Session
from fxreel.errors import MachineError, MissingExtra
from fxreel.media.files.staging import unused_path


def _save_recovery_file(document: EffectDocument) -> Path:
    folder = Path() if document.is_template else document.path.parent
    name = f"{document.path.stem}_unsaved{document.path.suffix}"
    document.save_as(path := unused_path(folder / name, b"", {}))
    return path


def edit(source: str, tell: Callable[[str], None]) -> None:
    """Return when the window is closed. After Ctrl-C or a crash, unsaved work is in a new file."""
    if find_spec("imgui_bundle") is None:
        raise MissingExtra("fxreel edit", "editor", "imgui-bundle")
    with tempfile.TemporaryDirectory(prefix="fxreel-") as scratch:
        document = EffectDocument.open(source, Path(scratch))
        has_display = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY"))
        if not (has_display or sys.platform in ("darwin", "win32")):
            raise MachineError(
                "there is no display to open the editor on (DISPLAY is not set); "
                "without one, use fxreel render --watch"
            )
        try:
            from fxreel.editor.widgets.window import Window
        except ImportError as error:
            raise MachineError(
                f"Dear ImGui cannot be loaded ({error}); install what it names"
            ) from error
        with closing(Session(document)) as session:
            try:
                Window(session).run()
            except BaseException:
                if document.is_dirty:
                    tell(f"your unsaved changes are in {_save_recovery_file(document)}")
                raise
