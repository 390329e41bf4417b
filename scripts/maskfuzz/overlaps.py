# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Features in which two arguments may be the same memory."""

from dataclasses import dataclass

from .programs import Statement
from .scenarios import Scenario


def sweep(s: Scenario) -> str:
    """Reads bytes that an earlier statement may have written through `out`."""
    to, source = s.random.randrange(24), s.random.randrange(4)
    value = s.mix(f"in[{source} + i]", *s.pick([], ["key[i]"], ["out[i]"]))
    count = s.pick("2", "4", "6", s.length(8))
    return f"for (unsigned i = 0; i < {count}; ++i) out[{to} + i] = {value};"


def in_place_moves(s: Scenario) -> None:
    body = [sweep(s) for _ in range(s.random.randrange(2))]
    for _ in range(s.random.randint(1, 2)):
        to, source = (s.pick(0, 0, 1, 3, 4, 8, 13) for _ in range(2))
        length = s.length(s.pick(8, 20, 64 - max(to, source)))
        origin = s.pick("in", "in", "in", "key", "out", "(n & 1 ? in : key)")
        body.append(f"memmove(out + {to}, {origin} + {source}, {length});")
    s.random.shuffle(body)
    s.kernel(s.pick("first", "second"), body, in_place=True)


def in_place_tests(s: Scenario) -> None:
    body = []
    for _ in range(s.random.randint(1, 2)):
        test = s.pick(
            "key[i] & 2", "in[i] >> 7", "(in[i] ^ key[i + 1]) & 1", "key[i] < 99"
        )
        one, two = (
            f"out[i + {s.pick(0, 0, 1, 2)}] {s.pick('=', '=', '^=')} "
            f"{s.mix(s.pick('in[i]', 'in[i + 1]', 'key[i]'))};"
            for _ in range(2)
        )
        choice = s.pick(
            f"if ({test}) {one}",
            f"if ({test}) {{ {one} {two} }}",
            f"if ({test}) {one} else {two}",
            f"if ({test}) {{ {one} if (in[i] & 4) {two} }}",
            f"(void)(({test}) && ({one[:-1]}));",
            f"switch (key[i] & 3) {{ case 0: {one} case 2: {two} }}",
        )
        count = s.pick("1", "2", "3", s.length(4))
        body += [f"for (unsigned i = 0; i < {count}; ++i) {{ {choice} }}", sweep(s)]
    s.kernel(s.pick("first", "second"), body, in_place=True)


def in_place_helpers(s: Scenario) -> None:
    """The helper is large, and has several callers, so it stays a function."""
    file, name, size = s.pick("first", "second"), s.fresh("layer"), s.pick(8, 12, 16)

    def byte(of: str) -> str:
        return f"{of}[(i + {s.random.randrange(size)}) % {size}]"

    value = s.mix(f"({byte('a')} & {byte('a')})", byte("a"), byte("b"))
    rounds = s.pick(
        "", "for (int r = 0; r < 3; ++r) ", "for (int r = n & 1; r < 2; ++r) "
    )
    loop = f"{rounds}for (int i = 0; i < {size}; ++i) to[i] = {value};"
    s.helper(
        file,
        f"void {name}(uint8_t *to, const uint8_t *a, const uint8_t *b, unsigned n)",
        [loop],
    )
    calls = [("out", "in", "key"), (f"out + {size}", "t", "key")]
    calls += [
        (s.pick("out", "out + 4", "t"), s.pick("in", "out", "t"), s.pick("key", "in"))
        for _ in range(s.random.randrange(2))
    ]
    s.random.shuffle(calls)
    body = [f"{name}({', '.join(arguments)}, n);" for arguments in calls]
    body += [sweep(s)] * s.chance(0.5)
    s.kernel(file, body, f"uint8_t t[{size}]; {name}(t, in, key, n);", in_place=True)


@dataclass
class Buffer:
    """A call touches `count` bytes, `step` apart, or `n` if that is fewer."""

    name: str
    first: int
    step: int
    count: int
    stops_at_n: bool
    written: bool

    def byte(self, index: str) -> str:
        return f"{self.name}[{self.first} + {self.step} * ({index})]"

    def touched(self, at: int, n: int) -> set[int]:
        count = min(n, self.count) if self.stops_at_n else self.count
        return {at + self.first + self.step * i for i in range(count)}

    def parameter(self, s: Scenario, sized: bool) -> str:
        reach = max(self.touched(0, self.count)) + 1
        if sized:
            # The compiler takes up to 8 bytes for `[static 1]`, which gives no size.
            reach = max(reach, 9)
        declarator = s.pick(
            *[f"*{self.name}"] * (0 if sized else 4),
            f"{self.name}[static {reach}]",
            f"{self.name}[static {reach + 7}]",
        )
        return f"MASK_SECRET {'const ' * (not self.written)}uint8_t {declarator}"


def writes(s: Scenario, to: Buffer, buffers: list[Buffer], sized: bool) -> str:
    sources = [
        b.byte("i" if b.stops_at_n else f"i % {b.count}")
        for b in buffers
        if b is not to and (to.stops_at_n or not b.stops_at_n)
    ]
    store = f"{to.byte('i')} {s.pick('=', '^=')} {s.mix('tweak', *sources)};"
    store = s.pick("", "", "", "if (n & 2) ", "if (tweak & 1) ") + store
    if to.stops_at_n and sized:
        # The compiler finds no bound for these, so it needs `[static N]`.
        bound = s.pick(
            f"i < n && i < {to.count}", f"i < (n < {to.count} ? n : {to.count})"
        )
        return f"for (unsigned i = 0; {bound}; ++i) {store}"
    store = "if (i < n) " * to.stops_at_n + store
    return f"for (unsigned i = 0; i < {to.count}; ++i) {store}"


def layout(s: Scenario, buffers: list[Buffer], n: int, kind: str) -> list[int]:
    """Offsets. But for "overlapping", only equal pointers touch the same byte."""
    order = s.random.sample(buffers, len(buffers))
    offsets: dict[str, int] = {}
    taken: set[int] = set()
    at = 128 + s.random.randrange(4)
    for index, buffer in enumerate(order):
        if index == 1 and kind == "overlapping":
            at += s.random.randint(1, 3)
        elif index and (index, kind) != (1, "same"):
            # The nearest free place: adjacent, or interleaved if there are gaps.
            direction = s.pick(1, 1, -1)
            while at in offsets.values() or buffer.touched(at, n) & taken:
                at += direction
        offsets[buffer.name] = at
        taken |= buffer.touched(at, n)
    return [offsets[buffer.name] for buffer in buffers]


def drop_ins(s: Scenario) -> None:
    most, step = s.pick(5, 8, 12, 16), s.pick(1, 1, 2)
    buffers = []
    for index, name in enumerate("abc"[: s.pick(2, 3, 3)]):
        stops = s.chance(0.6)
        count = most if stops else s.pick(1, 3, 4, 8)
        written = index == 0 or s.chance(0.6)
        buffers.append(Buffer(name, s.pick(0, 0, 0, 2), step, count, stops, written))
    s.random.shuffle(buffers)
    sized = s.chance(0.4)
    body = [writes(s, buffer, buffers, sized) for buffer in buffers if buffer.written]
    body += [f"if (n) tweak ^= {buffer.byte('0')};" for buffer in buffers]
    s.random.shuffle(body)
    name, parameters = (
        s.fresh("seal"),
        ", ".join(b.parameter(s, sized) for b in buffers),
    )
    head = f"uint8_t {name}({parameters}, MASK_SECRET uint8_t tweak, unsigned n)"
    whole = Statement(
        f"MASKED MASK_SECRET {head} {{", [Statement(b) for b in body], "return tweak; }"
    )
    s.files[s.pick("first", "second")].append(whole)
    s.add("caller", f"uint8_t {name}({'void *, ' * len(buffers)}uint8_t, unsigned);")
    for kind in "near", "near", "near", "same", "overlapping":
        n = s.pick(0, 1, most // 2, most // 2, most - 1, most, most + 9)
        offsets = s.hazard(layout(s, buffers, n, kind), [0, 64, 128][: len(buffers)])
        pointers = "".join(f"arena + {at}, " for at in offsets)
        call = f"result = {name}({pointers}arena[383], {n})"
        if kind == "overlapping":
            thunk = s.fresh("overlap")
            s.add("caller", f"static void {thunk}(void) {{ {call}; }}")
            s.calls.append(Statement(f'right_or_trap("{call}", {thunk});'))
        else:
            s.calls.append(Statement(f"DROP_IN({call});"))
