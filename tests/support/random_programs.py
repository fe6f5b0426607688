"""Random programs, each written twice: in GLSL, and in Python that runs one pixel at a time.

They compute in ints, and in floats that are small multiples of a quarter, so every correct
implementation gives the same numbers.
"""

import random
from typing import NamedTuple

_PRELUDE = """
class Discard(Exception): pass
def wrap(n): return (n + 2**31) % 2**32 - 2**31
def quotient(a, b): return abs(a) // b * (1 if a >= 0 else -1)
"""
_SLOTS = {  # the variables of every function, in both languages
    **{name: f"s['{name}']" for name in ("a", "b", "c", "v.x", "v.y", "v.z", "r.n", "r.pair.y")},
    "tally": "g[0]",
}


class Code(NamedTuple):
    glsl: str
    python: str


def _indented(text):
    return "".join(f"    {line}\n" for line in text.splitlines() or ["pass"])


class Generator:
    def __init__(self, seed):
        self.random, self.functions, self.loops = random.Random(seed), 0, 0

    def place(self, depth):
        if depth and self.random.random() < 0.3:
            index = self.number(depth - 1)
            glsl, python = self.random.choice([("table", "table"), ("m[1]", "column")])
            return Code(f"int({glsl}[{index.glsl} & 3])", f"{python}[{index.python} & 3]")
        return Code(*self.random.choice([*_SLOTS.items()]))

    def condition(self, depth):
        if depth > 1 and self.random.random() < 0.3:
            (a, p), (b, q) = self.condition(depth - 1), self.condition(depth - 1)
            glsl, python = self.random.choice([("&&", "and"), ("||", "or"), ("^^", "!=")])
            return Code(f"(!{a} {glsl} {b})", f"((not {p}) {python} {q})")
        (a, p), (b, q) = self.number(depth - 1), self.number(depth - 1)
        order = self.random.choice(["<", "<=", ">", ">=", "==", "!="])
        return Code(f"(({a} & 7) {order} ({b} & 7))", f"(({p} & 7) {order} ({q} & 7))")

    def number(self, depth):
        choice = self.random.randrange(10 if depth > 0 else 3)
        if choice == 0:
            return Code(*[f"({self.random.randrange(-9, 40)})"] * 2)
        if choice == 1:
            return self.random.choice([Code("u_seed", "seed"), self.place(max(depth, 0))])
        if choice == 2:
            return self.place(max(depth, 0))
        (a, p), (b, q) = self.number(depth - 1), self.number(depth - 1)
        if choice == 3:
            test = self.condition(depth - 1)
            return Code(f"({test.glsl} ? {a} : {b})", f"({p} if {test.python} else {q})")
        if choice == 4:
            return Code(f"(({a} & 1023) / (({b} & 7) + 1))", f"quotient({p} & 1023, ({q} & 7) + 1)")
        if choice == 5:
            glsl = f"int(floor(mix(float({a} & 15), float({b} & 15), 0.25) * 2.0))"
            return Code(glsl, f"((3 * ({p} & 15) + ({q} & 15)) // 2)")
        if choice == 6:
            name, shift = self.random.choice(["min", "max"]), self.random.choice(["<<", ">>"])
            return Code(f"({name}({a}, {b}) {shift} 3)", f"wrap({name}({p}, {q}) {shift} 3)")
        operator = self.random.choice("+-*&|^")
        return Code(f"({a} {operator} {b})", f"wrap({p} {operator} {q})")

    def assignment(self):
        value, choice = self.number(3), self.random.randrange(8)
        if choice == 0:
            index = self.number(1)
            python = f"table[{index.python} & 3] = {value.python}\n"
            return Code(f"table[{index.glsl} & 3] = {value.glsl};", python)
        if choice == 1:
            index = self.number(1)
            python = f"column[{index.python} & 3] = {value.python} & 255\n"
            return Code(f"m[1][{index.glsl} & 3] = float({value.glsl} & 255);", python)
        if choice == 2:
            python = "s['v.z'], s['v.x'] = wrap(s['v.x'] + 1), wrap(s['v.y'] + 1)\n"
            return Code("v.zx = v.xy + 1;", python)
        name, slot = self.random.choice([*_SLOTS.items()])
        if choice == 3 and self.functions:
            function, out = self.random.randrange(self.functions), self.random.choice("abc")
            python = f"result, s['{out}'] = f{function}({value.python}, s['{out}'], seed, g)\n"
            return Code(f"{name} = f{function}({value.glsl}, {out});", f"{python}{slot} = result\n")
        return Code(f"{name} += {value.glsl};", f"{slot} = wrap({slot} + {value.python})\n")

    def loop(self, depth):
        self.loops += 1
        i, count, body = f"i{self.loops}", self.number(1), self.block(depth - 1, True)
        kind = self.random.randrange(3)
        limit, own = f"({count.glsl} & 3)", f"({count.python} & 3)"
        inner = _indented(f"s['a'] ^= {i}\n{body.python}")
        glsl = f"{{ a ^= {i}; {body.glsl} }}"
        if kind == 0:
            python = f"{i} = -1\nwhile ({i} := {i} + 1) < {own}:\n{inner}"
            return Code(f"for (int {i} = 0; {i} < {limit}; {i}++) {glsl}", python)
        if kind == 1:
            python = f"{i} = 0\nwhile ({i} := {i} + 1) - 1 < {own}:\n{inner}"
            return Code(f"int {i} = 0; while ({i}++ < {limit}) {glsl}", python)
        python = f"{i} = -1\nwhile ({i} := {i} + 1) == 0 or {i} < {own}:\n{inner}"
        return Code(f"int {i} = 0; do {glsl} while (++{i} < {limit});", python)

    def switch(self):
        subject, (first, second, third) = self.number(1), (self.assignment() for _ in range(3))
        glsl = f"case 0: {first.glsl} default: {second.glsl} break; case 2: {third.glsl}"
        python = f"subject = {subject.python} & 3\nif subject == 0:\n{_indented(first.python)}"
        python += f"if subject != 2:\n{_indented(second.python)}else:\n{_indented(third.python)}"
        return Code(f"switch ({subject.glsl} & 3) {{ {glsl} }}", python)

    def jump(self, in_loop):
        test, keyword = self.condition(2), self.random.choice(["break", "continue"])
        jump = Code(f"{keyword};", keyword)
        if not in_loop or self.random.random() < 0.3:
            jump = Code("return c;", "return s['c'], s['b']")
        if self.random.random() < 0.1:
            jump = Code(
                "if (a % 4 == 1 && a > 0) discard;",
                "if s['a'] % 4 == 1 and s['a'] > 0: raise Discard",
            )
        return Code(f"if {test.glsl} {jump.glsl}", f"if {test.python}:\n{_indented(jump.python)}")

    def statement(self, depth, in_loop):
        choice = self.random.randrange(9 if depth else 4)
        if choice < 3:
            return self.assignment()
        if choice == 3:
            return self.jump(in_loop)
        if choice == 4:
            return self.switch()
        if choice < 7:
            return self.loop(depth)
        test, (then, otherwise) = self.condition(2), (self.block(depth - 1, in_loop) for _ in "ab")
        python = f"if {test.python}:\n{_indented(then.python)}else:\n{_indented(otherwise.python)}"
        return Code(f"if {test.glsl} {{ {then.glsl} }} else {{ {otherwise.glsl} }}", python)

    def block(self, depth, in_loop):
        statements = [self.statement(depth, in_loop) for _ in range(self.random.randint(1, 3))]
        return Code(*("\n".join(each) for each in zip(*statements, strict=True)))

    def function(self):
        body, name = self.block(2, False), f"f{self.functions}"
        self.functions += 1
        glsl = f"""int {name}(int a, inout int b) {{
            int c = a + 1, table[4] = int[](1, a, 3, b);
            ivec3 v = ivec3(a, u_seed, b);
            Record r = Record(b, ivec2(7, u_seed));
            mat2x4 m = mat2x4(2.0);
            {body.glsl}
            return a + c + v.x + v.z + r.n + r.pair.y + table[1] + table[2] + int(m[1].y);
        }}"""
        python = f"""s = {{"a": a, "b": b, "c": wrap(a + 1), "v.x": a, "v.y": seed, "v.z": b}}
s |= {{"r.n": b, "r.pair.y": seed}}
table, column = [1, a, 3, b], [0, 2, 0, 0]
{body.python}
return wrap(sum(s.values()) - s['b'] - s['v.y'] + table[1] + table[2] + column[1]), s['b']"""
        return Code(glsl, f"def {name}(a, b, seed, g):\n{_indented(python)}")


def program(seed):
    """Return a fragment shader, and a function of a pixel and `u_seed` that gives its `color`."""
    generator = Generator(seed)
    functions = [generator.function() for _ in range(3)]
    glsl = "\n".join(each.glsl for each in functions)
    shader = f"""uniform int u_seed; out ivec4 color; int tally = 5;
        struct Record {{ int n; ivec2 pair; }};
        {glsl}
        void main() {{
            int x = int(gl_FragCoord.x), y = int(gl_FragCoord.y), same = u_seed;
            color.x = f2(x, y);
            color.y = f1(3, same) + y;
            color.zw = ivec2(f0(x + y, same), same ^ tally);
        }}"""
    names = {}
    exec(_PRELUDE + "\n".join(each.python for each in functions), names)

    def color(x, y, seed):
        wrap, tally = names["wrap"], [5]
        try:
            first, y = names["f2"](x, y, seed, tally)
            second, same = names["f1"](3, seed, seed, tally)
            third, same = names["f0"](wrap(x + y), same, seed, tally)
        except names["Discard"]:
            return 0, 0, 0, 0
        return first, wrap(second + y), third, same ^ tally[0]

    return shader, color
