# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Loops that a secret ends, and tables that are not constant."""

from .scenarios import Scenario


class Nest:
    """Loops of at most four passes, with every way out of them."""

    def __init__(self, s: Scenario) -> None:
        self.s = s
        self.counters: list[str] = []

    def place(self) -> str:
        terms = [f"{4**i} * {name}" for i, name in enumerate(self.counters)]
        return " + ".join(terms[self.s.pick(0, 0, -1) :])

    def test(self) -> str:
        s = self.s
        public = f"((n + {self.place()}) & {s.pick(1, 3, 6)})"
        byte = s.pick(f"in[{self.place()}]", f"key[{self.place()}]", "sum")
        secret = s.hazard(f"({byte} & {s.pick(1, 3, 6, 0x70)})", public)
        return s.pick(
            secret, f"!{secret}", f"!{secret}", f"!{secret}", f"!{public}"
        ) + s.pick("", "", "", f" && {public}", f" || !{public}")

    def work(self) -> str:
        value = self.s.mix("sum", f"in[{self.place()}]", self.counters[-1])
        return self.s.pick(f"sum = {value};", f"out[{self.place()}] ^= {value};")

    def statement(self, depth: int) -> str:
        s, kind = self.s, self.s.random.random()
        if kind < 0.3:
            return self.work()
        if kind < 0.5 and len(self.counters) < 3 and depth:
            return self.loop(depth - 1)
        if kind < 0.62 and depth:
            other = s.pick("", f" else {{ {self.block(depth - 1)} }}")
            return f"if ({self.test()}) {{ {self.block(depth - 1)} }}{other}"
        way = s.pick(
            "break",
            "break",
            "continue",
            "goto done",
            "return 7",
            f"return sum ^ {self.counters[0]}",
            f"return key[{self.place()}]",
        )
        return f"if ({self.test()}) {{ {s.pick('', '', self.work())} {way}; }}"

    def block(self, depth: int) -> str:
        return " ".join(self.statement(depth) for _ in range(self.s.pick(1, 2, 2, 3)))

    def loop(self, depth: int) -> str:
        s, i = self.s, f"i{len(self.counters)}"
        bound = s.length(4)
        self.counters.append(i)
        more = f"!({self.test()})"
        head = s.pick(
            f"for ({i} = 0; {i} < {bound}; ++{i}) {{",
            f"for ({i} = {bound}; {i}-- > 0;) {{",
            f"for ({i} = 0; {i} < {bound} && {more}; ++{i}) {{",
            f"for ({i} = 0;; ++{i}) {{ if ({i} == {bound} || !{more}) break;",
        )
        body = self.block(depth)
        self.counters.pop()
        return f"{{ unsigned {i}; {head} {body} }} {s.pick('', f'sum ^= {i};')} }}"


def secret_exits(s: Scenario) -> None:
    file, name = s.pick("first", "second"), s.fresh("search")
    parameters = "uint8_t *out, const uint8_t *in, const uint8_t *key, unsigned n"
    body = [Nest(s).loop(2), "sum ^= 0x55;"]
    s.add(
        file,
        f"static uint8_t {name}({parameters}) {{ uint8_t sum = key[63];\n"
        + "\n".join(body)
        + "\ndone: return sum; }",
    )
    s.kernel(file, [f"out[63] = {name}(out, in, key, n);"])


def ram_tables(s: Scenario) -> None:
    file, bits = s.pick("first", "second"), s.pick(1, 2, 3, 4, 6)
    of, name = s.pick("uint8_t", "uint16_t", "uint32_t", "uint64_t"), s.fresh("table")
    before, most = s.pick(0, 0, 1, 4), (1 << bits) - 1
    size = before + most + 1 + s.pick(1, 2, 4)

    def entry(byte: str) -> str:
        index = f"({s.hazard(byte, 'n')} & {most})"
        start = s.pick(str(before), f"{before} + (n & 1)")
        return s.pick(f"{name}[{start} + {index}]", f"({name} + {start})[{index}]")

    def fill(value: str) -> str:
        return f"for (unsigned i = 0; i < {size}; ++i) {name}[i] = ({of})({value});"

    read = f"out[0] ^= (uint8_t)({entry('in[0]')} >> {s.pick(0, 3)});"
    if s.chance(0.5):
        write = f"{entry('in[1]')} {s.pick('=', '^=')} in[2];"
        body = [
            s.pick("", write, f"if (in[3] & 1) {write}"),
            read,
            f"for (unsigned i = 0; i < {size}; ++i) out[i & 63] ^= {name}[i];",
        ]
        s.kernel(file, body, f"{of} {name}[{size}]; {fill('key[i & 63] * 257u')}")
        return
    # One filling makes a circuit. More, or one from `n`, make a scan.
    s.add(file, f"static {of} {name}[{size}];")
    body = [read]
    for _ in range(s.pick(1, 1, 2)):
        value = s.pick("i * 11 + 3", "i * 11 + 3", "i * 5 ^ 9", "0", "i + n")
        when = s.pick("1", "n & 1", "n > 8", f"!{name}[1]")
        body.insert(s.pick(0, 0, len(body)), f"if ({when}) {fill(value)}")
    s.kernel(file, body)
