"""How an effect shows itself in Jupyter."""

import base64
import html
import tempfile
from pathlib import Path

from fxreel.effects.schema.effect import Effect
from fxreel.media.writing.options import with_defaults
from fxreel.outputs.executing import execute_plan
from fxreel.outputs.planning import plan_outputs

MAX_SIDE, MAX_SECONDS = 640, 10  # the clip is saved inside the notebook


def clip_html(effect: Effect) -> str:
    scale = min(MAX_SIDE / max(effect.output.size), 1)
    size = tuple(max(round(side * scale / 2), 1) * 2 for side in effect.output.size)
    small = effect.model_copy(update={"output": effect.output.model_copy(update={"size": size})})
    count = min(effect.frame_count, max(round(MAX_SECONDS * effect.output.fps), 1))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "clip.mp4")
        plan = plan_outputs(small, [path], with_defaults({"crf": 23}), range(count))
        done = execute_plan(small, plan)
        data = base64.b64encode(path.read_bytes()).decode()
    notes = [f"The first {MAX_SECONDS} s of {effect.duration:g}."] * (count < effect.frame_count)
    return (
        f'<video src="data:video/mp4;base64,{data}" width="{size[0]}" '
        f'title="{html.escape(effect.name)}" '
        "autoplay loop muted controls playsinline></video>"
    ) + "".join(f"<p>{html.escape(note)}</p>" for note in notes + done.warnings)
