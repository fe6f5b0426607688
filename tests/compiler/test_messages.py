"""Wrong code gets a message with its file and line. glslang is the judge of what is wrong."""

import re
import subprocess

import pytest

from fxreel.compiler.errors import CompileError
from fxreel.compiler.sources import read_source
from helpers import needs, write
from kernels import kernel

WRONG = {
    "float x = y;": "y is not declared",
    "float x = lenght(vec2(1.0));": "did you mean length?",
    "vec3 x = vec2(1.0);": "this is a vec2, and a vec3 is needed",
    "int x = 1.5;": "this is a float, and a int is needed",
    "vec3 x = vec3(1.0, 2.0);": "a vec3 has 3 components, and this gives 2",
    "vec2 x = vec2(1.0, 2.0, 3.0);": "a vec2 has 2 components",
    "float x = vec2(1.0).z;": "a vec2 has no z",
    "vec2 x; x.xx = vec2(1.0);": "repeats a component",
    "vec3 x = vec3(1.0) + vec2(1.0);": "+ does not take vec3 and vec2",
    "vec3 x = mat2(1.0) * vec3(1.0);": "* does not take mat2 and vec3",
    "bool x = vec2(1.0) < vec2(2.0);": "use lessThan",
    "float x = 1.0 % 2.0;": "% does not take float and float",
    "if (1) {}": "a bool is needed",
    "float x = true + 1.0;": "bool and float do not mix",
    "float x = sin(1.0, 2.0);": "sin does not take (float, float)",
    "float x = dot(vec2(1.0), vec3(1.0));": "dot does not take vec2 and vec3",
    "float x = twice(vec2(1.0));": "twice does not take (vec2)",
    "float x; float x;": "x is declared twice",
    "const float x = 1.0; x = 2.0;": "x cannot be changed",
    "u_time = 2.0;": "u_time cannot be changed",
    "1.0 = 2.0;": "only a variable",
    "float x[2]; x[2] = 1.0;": "a float[2] has no element 2",
    "float x[2]; x[1.0] = 1.0;": "an int is needed here",
    "float x[int(u_time)];": "must be a constant",
    "Pair p; p.third = 1;": "a Pair has no third; it has first, second",
    "Pair p = Pair(1);": "is made of 2 values",
    "break;": "break belongs in a loop or a switch",
    "return 1.0;": "a void is needed",
    "float x = 1.0 float y;": "'float' is not expected here; a ; may be missing",
    "float x = @;": "'@' has no meaning",
    "int x = 99999999999;": "too large",
    "#error no good": "no good",
    '#include "/etc/passwd"': "nothing can be included",
    "#frobnicate": "#frobnicate is no directive",
}
HEAD = """uniform float u_time; /* a comment
of two lines */ struct Pair { int first, second; };
#define TWICE(x) \\
    (2.0 * x)
float twice(float x) { return TWICE(x); }  // a /* that opens nothing
void main() {
"""


def message_of(text):
    with pytest.raises(CompileError) as caught:
        kernel(text, "main").bind()
    return str(caught.value)


@pytest.mark.parametrize("line", WRONG)
def test_a_mistake_is_named_with_its_line(line):
    assert re.match(rf"test\.comp:7: .*{re.escape(WRONG[line])}", message_of(f"{HEAD}{line}\n}}"))


@needs("glslangValidator")
def test_glslang_finds_the_same_lines_wrong():
    def is_valid(line):
        file = write("a.frag", f"#version 450\n{HEAD}{line}\n}}")
        return not subprocess.run(["glslangValidator", file], capture_output=True).returncode

    assert is_valid("") and not [line for line in WRONG if is_valid(line)]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("int f(int n) {\nreturn f(n); }\nvoid main() { f(1); }", ":2: f calls itself"),
        ("\nfloat f() {}\nvoid main() { f(); }", ":2: f must return a float"),
        ("void main() {\nfloat x[9999]; }", ":2: a float[9999] holds over 1,024 numbers"),
        (
            "void main() {\nfloat x = " + "-(" * 3000 + "1.0" + ")" * 3000 + "; }",
            "nested too deeply",
        ),
        ("void other() {}", "there must be one function main"),
        ("void main() {", "the end is not expected"),
    ],
    ids=range(6),
)
def test_what_cannot_be_inlined_is_refused(text, said):
    assert said in message_of(text)


def test_a_line_is_traced_through_includes():
    source = read_source("shaders/common/tint.glsl", {"blend_modes": "one\ntwo"})
    places = [source.place(line) for line in (2, 3, 5)]
    assert places == ["<blend_modes>:2", "shaders/common/tint.glsl:2", "shaders/common/tint.glsl:4"]
