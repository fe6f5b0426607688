"""What a user's shader may say, and what it is told when it says something else."""

import os
import random
import re
import subprocess
from pathlib import Path

import pytest

import fxreel
from fxreel.compiler.errors import CompileError
from fxreel.compiler.gdshader.compiling import compiled
from fxreel.compiler.sources import Source
from fxreel.effects import presets
from fxreel.headless_gl.gl.programs import Shader
from fxreel.headless_gl.pipeline.user_shaders import includes_of
from helpers import needs, run, write

SPATIAL = "shader_type spatial;\n"
EVERYTHING = """shader_type spatial;
render_mode blend_mix, depth_draw_opaque, cull_back, diffuse_burley, specular_schlick_ggx;
#define TWICE(x) ((x) * 2.0)
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
#error never
#endif
group_uniforms look.colors;
uniform highp vec4 tint : source_color = vec4(1.0, 0.5, 0.25, 1.0);
instance uniform float amount : hint_range(0, 1, 0.1) = sin(PI / 6.0);
group_uniforms;
uniform int style : hint_enum("a; b", "c = d") = 1;
uniform bool is_on = true; uniform uint bits = 3u; uniform mat2 turn; uniform vec2 stops[3];
uniform sampler2D maps[2] : hint_normal, repeat_disable;
const float[2] WEIGHTS = {0.25, .75f};
struct Pair { float low, high; };
varying flat int number; varying smooth vec3 points[2];
void split(in float x, out Pair pair) { pair.high = modf(x, pair.low); }
float unused(sampler2D image) { return float(textureSize(image, 0).x); }
void vertex() { number = VERTEX_ID % 3 + int(bits >> 1u); points[style] = VERTEX; }
void fragment() {
    Pair pair; split(TWICE(amount), pair);
    switch (number) { case 0: ALPHA = pair.low; break; default: ALPHA = WEIGHTS[style]; }
    int n = 0; do { n++; if (n == 2) continue; RIM += stops[n].x; } while (n < style && is_on);
    ALBEDO = tint.rgb * texelFetch(maps[style], ivec2(turn * UV), 0).rgb + fwidth(points[1]);
}
"""


def program(text):
    return compiled(Source.of_text(text, "a.gdshader"))


def load(text, **keys):
    write("a.gdshader", text)
    return fxreel.load({"meshes": {"a": {"shape": "cube", "shader": "a.gdshader"} | keys}})


def test_declarations():
    found = {each.name: each for each in program(EVERYTHING).uniforms}
    assert [*found] == ["tint", "amount", "style", "is_on", "bits", "turn", "stops", "maps"]
    assert found["tint"].default == (1, 0.5, 0.25, 1) and found["maps"].length == 2
    assert found["amount"].default == pytest.approx([0.5])
    assert found["amount"].hints == {"hint_range": "0, 1, 0.1"}


@needs("glslangValidator")
def test_what_it_becomes_is_glsl_without_the_users_words():
    made = program(EVERYTHING)
    assert not re.search("tint|Pair|split|WEIGHTS", made.vertex + made.fragment)
    shader = Shader(("meshes/mesh.vert", "meshes/mesh.frag"), includes_of(made, False))
    sources = shader.variant_sources(["USER_SHADER", "USER_IMAGES", "LIT"])
    files = [write(f"a.{stage[:4]}", text) for stage, text in sources.items()]
    done = subprocess.run(["glslangValidator", "-l", *files], capture_output=True, text=True)
    assert not done.returncode, done.stdout


def doubling(first, each, count):
    return first + "".join(each.format(n=n + 1, m=n) for n in range(count))


MISTAKES = {
    "void light() {}": r"light\(\) is not supported",
    "render_mode unshaded, sss_mode_skin;": "sss_mode_skin is not supported",
    "render_mode unshadde;": "did you mean unshaded",
    "render_mode blend_add, blend_mix;": "exclude each other",
    "uniform samplerCube sky;": "samplerCube is not supported",
    "uniform vec4 c : hint_color;": "Godot 3's; use source_color",
    "uniform float c : filter_nearest;": "no hint for a float",
    "uniform float c = TIME;": "must be made of constant numbers",
    "uniform mat4 many[60]; uniform mat4 more[60];": "limit of 1,024 numbers",
    "float loose = 1.0;": "must be a const, a uniform or a varying",
    "void fragment() { DEPTH = 0.5; }": "DEPTH is not supported",
    "void fragment() { ALBDEO = vec3(1.0); }": "did you mean ALBEDO",
    "void fragment() { UV = vec2(0.0); }": "UV cannot be changed",
    "void fragment() { ALBEDO = vec4(1.0); }": "a vec4, and a vec3 is needed",
    "void fragment() { ALPHA = INSTANCE_CUSTOM.y; }": r"only in vertex\(\)",
    "void fragment() { ALPHA = texture(UV, UV).a; }": "texture does not take",
    "void fragment() { ALPHA = float(lane); }": "lane is not declared",
    "void fragment() { fxr_alpha = 2.0; }": "reserved word",
    "void vertex() { discard; }": r"discard belongs in fragment\(\)",
    "float never_called() { return true; }": "a bool, and a float is needed",
    "float f(float x) { return f(x); }": "calls itself",
    "void fragment() { while (true) { ALPHA += 1.0; } }": "runs for ever",
    "void fragment() { for (int i = 0; i < 2000000000; i++) ALPHA += 1.0; }": "2,000,000,000 times",
    "void fragment() { for (int i = 0; i < 200; i++) for (int j = 0; j < 200; j++) {} }": "40,200",
    "void fragment() { for (int i = 0; i < 200; i++) for (int j = 0; j < 100; j++) {} }": "20,200",
    "void fragment() { for (int i = 30000; i > 0; i--) ALPHA += 1.0; }": "30,000 times",
    "void fragment() { float a[99999999]; }": "over 1,024 numbers",
    "void fragment() {" + "if (UV.x > 0.5) {" * 70 + "}" * 71: "limit of 64 levels",
    "const float X = " + "(-" * 5000 + "1.0" + ")" * 5000 + ";": "limit of 64 levels",
    doubling("struct S0 { mat4 a; };", "struct S{n} {{ S{m} a, b; }};", 40): "over 1,024 numbers",
    doubling(
        "float f0(float x) { return sin(x); }",
        "float f{n}(float x) {{ return f{m}(f{m}(x)); }}",
        40,
    )
    + "void fragment() { ALPHA = f40(UV.x); }": "limit of 20,000 operations",
    doubling("void f0() {}", "void f{n}() {{ f{m}(); f{m}(); }}", 40): "limit of its size",
    "#if 1 << 99999999999": "<< is not supported",
    "#include FILE": "nothing can be included",
}


@pytest.mark.parametrize("code", MISTAKES, ids=lambda code: code[:50])
def test_a_mistake_is_refused_by_name_and_line(code):
    with pytest.raises(CompileError, match=f"^a.gdshader:3: .*{MISTAKES[code]}"):
        program(f"{SPATIAL}\n{code}\n")


def test_macros_cannot_explode():
    text = doubling(SPATIAL + "#define M0 x\n", "#define M{n} M{m} M{m}\n", 40) + "M40"
    with pytest.raises(CompileError, match="gdshader:43: the macros pass the limit"):
        program(text)


@pytest.mark.parametrize("seed", range(4))
def test_mangled_shaders_compile_or_are_refused(seed):
    chooser, count = random.Random(seed), int(os.getenv("FXREEL_FUZZ", "25"))
    texts = [EVERYTHING, *map(Path.read_text, sorted(presets.FOLDER.glob("assets/*.gdshader")))]
    tokens = [re.findall(r"\w+|\s+|.", text) for text in texts]
    for _ in range(count):
        own = [*chooser.choice(tokens)]
        for _ in range(chooser.randint(1, 2)):
            at, other = chooser.randrange(len(own)), chooser.choice(chooser.choice(tokens))
            own[at : at + chooser.choice([0, 1, 1, 4])] = [other] * chooser.randint(0, 1)
        try:
            assert program("".join(own)).fragment
        except CompileError as error:
            assert re.match(r"a.gdshader:\d+: ", str(error))


def test_includes_are_assets_and_have_their_own_lines():
    write("project.godot", "")
    write("lib/b.gdshaderinc", '#include "c.gdshaderinc"\nconst float B = C;')
    write("lib/c.gdshaderinc", '/* one\ntwo */ const float C = 1.0;\n#include "b.gdshaderinc"')
    text = SPATIAL + '#include "res://lib/b.gdshaderinc"\n// #include "gone.gdshaderinc"'
    assert [each.name for each in load(text).assets] == [
        "a.gdshader",
        "b.gdshaderinc",
        "c.gdshaderinc",
    ]
    write("lib/c.gdshaderinc", "\nconst float C = D;")
    with pytest.raises(fxreel.EffectError, match=r"meshes.a.shader: .*c.gdshaderinc:2: D is not"):
        load(text)


@pytest.mark.parametrize(
    ("name", "message"), [("../secret.gdshaderinc", "outside"), ("a.yaml", "only a .gdshaderinc")]
)
def test_an_include_reads_nothing_else(name, message):
    write("secret.gdshaderinc", "password")
    write("own/a.gdshader", f'{SPATIAL}#include "{name}"')
    write("own/a.yaml", "post: {shader: a.gdshader}")
    done = run("simulate", "a.yaml", "--time", "0", cwd="own")
    assert done.returncode == 2 and message in done.stderr and "password" not in done.stderr


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"uniforms": {"tnit": "red"}}, 'uniforms.tnit: .* did you mean "tint"'),
        ({"uniforms": {"amount": "red"}}, "uniforms.amount: must be a number"),
        ({"uniforms": {"amount": {"expr": "age"}}}, "age has no value here"),
        ({"uniforms": {"stops": [[0, 0], [1, 2, 3]]}}, "uniforms.stops.1: must be"),
        ({"uniforms": {"maps": ["gone.png"]}}, "uniforms.maps.0: there is no file"),
        ({"blend": "additive"}, "blend: is alpha by its shader"),
    ],
)
def test_wrong_keys_beside_it(keys, message):
    with pytest.raises(fxreel.EffectError, match=message):
        load(EVERYTHING, **keys)


def test_what_does_nothing_is_said():
    text = SPATIAL + "render_mode unshaded; void fragment() { EMISSION = vec3(1.0); }"
    unread, emission = load(text, texture="noise").warnings
    assert "texture: does nothing" in unread and "a.gdshader:2: unshaded leaves" in emission
