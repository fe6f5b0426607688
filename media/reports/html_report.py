"""The report page: for each failure its frames, a wipe, a heat map and the error over time."""

import json
from collections.abc import Sequence

from fxreel.media.comparing.comparison import Comparison
from fxreel.media.reports.page import page, text
from fxreel.media.reports.summaries import Case, failures_first, summary

_WIDTH, _HEIGHT, _LEFT = 900, 130, 44

_VIEWER = """
<div class="views">
<figure><div class="frame"><img data-shows="expected" alt="expected"></div>
<figcaption>expected</figcaption></figure>
<figure><div class="frame"><img data-shows="actual" alt="actual"></div>
<figcaption>actual</figcaption></figure>
<figure><div class="frame"><img data-shows="heat" alt="heat map"><i class="mark"></i></div>
<figcaption>error <span class="heat">1 4 16 64 255</span></figcaption></figure>
</div>
<div class="tools">
<figure><div class="frame"><img data-shows="actual" alt="actual">
<img data-shows="expected" class="wiped" alt="expected"><i class="edge"></i></div>
<label>expected <input type="range" class="wipe" value="50"> actual</label></figure>
<div><label><output></output> <input type="range" class="scrub" min="0" max="{last}"></label>
<p class="dim">The page holds the {count} worst of {frames} frames.</p>{chart}</div>
</div>
"""


_HEAT_MAP = """
<figure><img src="{uri}" alt="heat map of the overdraw">
<figcaption>fragments in each pixel <span class="heat">1 4 16 64 255</span></figcaption></figure>
"""


def _chart(comparison: Comparison) -> str:
    if not comparison.errors:
        return ""
    parts, (first, *_), (last, *_) = [], comparison.errors[0], comparison.errors[-1]
    lines = ("local error", comparison.tolerance), ("bias", comparison.bias_tolerance)
    for column, (label, limit) in enumerate(lines, 1):
        top = max(limit, *(point[column] for point in comparison.errors)) or 1
        series = [
            (_LEFT + (_WIDTH - _LEFT - 8) * (point[0] - first) / (last - first or 1), point[column])
            for point in comparison.errors
        ]
        level = _HEIGHT - 20 - limit / top * (_HEIGHT - 44)
        points = [
            f"{x:.1f},{_HEIGHT - 20 - value / top * (_HEIGHT - 44):.1f}" for x, value in series
        ]
        parts.append(
            f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{label} over time">'
            f'<text x="{_LEFT}" y="14">{label}; the dashed line is the {limit:.3g} allowed</text>'
            f'<text y="30">{top:.3g}</text><text y="{_HEIGHT - 18}">0</text>'
            f'<text x="{_LEFT}" y="{_HEIGHT - 2}">frame {first}</text>'
            f'<text x="{_WIDTH}" y="{_HEIGHT - 2}" text-anchor="end">{last}</text>'
            f'<path class="limit" d="M{_LEFT},{level:.1f}H{_WIDTH}"/>'
            f'<path class="line" d="M{"L".join(points)}"/>'
            f'<path class="dots" d="M{"h0M".join(points[:: len(points) // 60 + 1])}h0"/></svg>'
        )
    return "".join(parts)


def _article(case: Case) -> str:
    tone = "bad" if case.exit_code else "good" if case.status in ("same", "ok") else "warn"
    parts = [
        f'<h2><span class="{tone}">{text(case.status)}</span> <bdi>{text(case.name)}</bdi></h2>',
        f'<p class="message">{text(case.message)}</p>',
        f'<p class="dim">{text(case.figures)}</p>',
    ]
    if case.diffs and case.comparison is not None:
        count = len(case.diffs)
        frames = max(case.comparison.frames, count)
        parts.append(
            _VIEWER.format(
                last=count - 1, count=count, frames=frames, chart=_chart(case.comparison)
            )
        )
        parts.append(f'<script type="application/json">{json.dumps(case.diffs)}</script>')
    if case.heat_map:
        parts.append(_HEAT_MAP.format(uri=text(case.heat_map)))
    return f'<article class="case">{"".join(parts)}</article>'


def report_page(cases: Sequence[Case]) -> str:
    body = "\n".join(
        [f'<p class="dim">{summary(cases)}</p>', *map(_article, failures_first(cases))]
    )
    is_comparison = any(case.comparison for case in cases) or not any(
        case.heat_map for case in cases
    )
    return page("report", "Frame comparison" if is_comparison else "Budgets", body, "report.js")
