"""The verdicts of a comparison or a check, as JUnit XML and as Markdown."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from msgspec import Struct, field

from fxreel.media.comparing.comparison import Comparison
from fxreel.media.comparing.frame_diffs import FrameDiff


class Case(Struct, frozen=True):
    name: str
    status: str
    exit_code: int
    message: str
    seconds: float = 0.0
    comparison: Comparison | None = None
    diffs: list[FrameDiff] = field(default_factory=list)
    heat_map: str = ""  # of the overdraw, as a data URI

    @property
    def figures(self) -> str:
        return "" if self.comparison is None else self.comparison.figures


def failures_first(cases: Sequence[Case]) -> list[Case]:
    return sorted(cases, key=lambda case: (not case.exit_code, case.status == "same"))


def summary(cases: Sequence[Case]) -> str:
    statuses = [case.status for case in failures_first(cases)]
    return ", ".join(f"{statuses.count(status)} {status}" for status in dict.fromkeys(statuses))


def _xml_safe(text: str) -> str:
    return re.sub("[\x00-\x09\x0b-\x1f\ud800-\udfff\ufffe\uffff]", "\ufffd", text)


def junit(cases: Sequence[Case]) -> str:
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="fxreel", tests=str(len(cases)))
    suite.set("time", str(round(sum(case.seconds for case in cases), 3)))
    for case in cases:
        test = ElementTree.SubElement(
            suite, "testcase", classname="fxreel", name=_xml_safe(case.name), time=str(case.seconds)
        )
        if case.exit_code or case.status == "orphaned":
            kind = {0: "skipped", 1: "failure"}.get(case.exit_code, "error")
            message = _xml_safe(case.message)
            element = ElementTree.SubElement(test, kind, message=message.partition("\n")[0])
            element.text = f"{message}\n{case.figures}".strip()
    for count, kind in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(count, str(len(suite.findall(f"testcase/{kind}"))))
    ElementTree.indent(root)
    return ElementTree.tostring(root, "unicode", xml_declaration=True) + "\n"


def _markdown_text(text: str) -> str:
    """Character references are text in every dialect, and in a table's cell too."""
    special = r"[\\`*\[\]<>&|~$@#!]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)"
    return re.sub(special, lambda found: f"&#{ord(found[0])};", _xml_safe(text)).replace(
        "\n", "<br>"
    )


def markdown(cases: Sequence[Case]) -> str:
    lines = [f"### fxreel: {summary(cases)}", ""]
    if notable := [
        case for case in failures_first(cases) if case.status != "same" or "\n" in case.message
    ]:
        lines += ["| effect | status | what changed | figures |", "|---|---|---|---|"]
    for case in notable:
        cells = case.name, case.status, case.message, case.figures
        lines.append(f"| {' | '.join(map(_markdown_text, cells))} |")
    return "\n".join([*lines, ""])
