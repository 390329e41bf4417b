# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Random functions over memory, calls and control flow.

A variable is declared, and folded into the output, only if a statement names
it. So any statement can be deleted, which is how a failure is reduced.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from random import Random

from .expressions import TYPES, U32, Expressions, Scope
from .tables import table


@dataclass(frozen=True)
class Variable:
    name: str
    start: str
    end: str
    secrets: tuple[str, ...] = ()
    publics: tuple[str, ...] = ()


def secret_scalar(kind: str, name: str, value: str, at: int) -> Variable:
    end = f"fold(out + {at}, (uint64_t){name}, sizeof {name});"
    return Variable(name, f"{kind} {name} = {value};", end, (name,))


def public_scalar(kind: str, name: str, value: str) -> Variable:
    end = f"*seen ^= (uint32_t)({name} ^ {name} >> 7);"
    return Variable(name, f"{kind} {name} = {value};", end, (), (name,))


SCALARS = [
    secret_scalar("uint8_t", "u8", "in[0]", 0),
    secret_scalar("int8_t", "i8", "(int8_t)in[1]", 1),
    secret_scalar("uint16_t", "u16", "word", 2),
    secret_scalar("uint32_t", "u32", "load_le(in + 4)", 4),
    secret_scalar("uint32_t", "v32", "load_be(in + 7)", 8),
    secret_scalar("int32_t", "i32", "(int32_t)load_le(in + 12)", 12),
    secret_scalar(
        "uint64_t", "u64", "(uint64_t)load_be(in + 16) << 32 | load_le(in + 20)", 16
    ),
]
VARIABLES = [
    *SCALARS,
    public_scalar("uint32_t", "p32", "n * 0x9e3779b9u"),
    public_scalar("uint8_t", "p8", "(uint8_t)n"),
    public_scalar("uint64_t", "p64", "0x123456789abcdefull << (n & 7)"),
    Variable(
        "bytes",
        "uint8_t bytes[12]; memcpy(bytes, in + 3, 12);",
        "for (int i = 0; i < 12; ++i) out[20 + i] ^= bytes[i];",
        ("bytes[@11]",),
    ),
    Variable(
        "words",
        "uint32_t words[4] = {1, word}; memcpy(words + 2, in + 24, 8);",
        "fold(out + 24, words[0] ^ words[1] << 1 ^ words[2] >> 1 ^ words[3], 4);",
        ("words[@3]", "words[@3]", "((uint8_t *)words)[@15]"),
    ),
    Variable(
        "mixed",
        "uint32_t mixed[3] = {n, load_le(in + 28), 0};",
        "*seen += mixed[0]; fold(out + 28, mixed[1] ^ mixed[2], 4);",
        ("mixed[1]", "mixed[2]"),
        ("mixed[0]",),
    ),
    Variable(
        "rec",
        "struct record rec = {(uint8_t)n, {word, load_le(in)}, 9, in[31]};",
        "*seen += rec.count + rec.step; "
        "fold(out, rec.wide ^ rec.key[0] ^ rec.key[1], 8);",
        ("rec.key[@1]", "rec.wide"),
        ("rec.count", "rec.step"),
    ),
    Variable(
        "un",
        "union lane un; memcpy(&un, in + 9, 8);",
        "fold(out + 8, un.whole, 8);",
        ("un.whole", "un.half[@1]", "un.quarter[@3]", "un.byte[@7]"),
    ),
    Variable(
        "bits",
        "struct fields bits = {in[2], (int8_t)in[5], word};",
        "fold(out + 16, (uint32_t)(bits.low ^ bits.middle ^ bits.high * 8), 4);",
        ("bits.low", "bits.middle", "bits.high"),
    ),
    Variable(
        "two",
        "struct pair two = {load_be(in + 1), word};",
        "fold(out + 3, two.left ^ two.right, 4);",
        ("two.left", "two.right"),
    ),
    Variable("out", "", "", ("out[@31]",)),
    Variable("ctx", "", "", ("ctx->state[@2]",), ("ctx->position",)),
    Variable("vault", "", "", ("vault[@1]",)),
]

PARAMETERS = (
    "MASK_SECRET uint8_t out[static 32], MASK_SECRET const uint8_t in[static 32], "
    "MASK_SECRET struct context ctx[static 1], MASK_SECRET uint16_t word, "
    "MASK_SECRET uint32_t known, uint32_t *seen, unsigned n"
)

# `@m` is a public index up to m, `#` a secret word and `$` a public test.
MEMORY = [
    "memcpy(bytes + @4, in + @24, @8);",
    "memcpy(out + @16, words, @16);",
    "memcpy(&u32, bytes + @8, 4);",
    "memcpy(un.byte, &u64, @8);",
    "memcpy(rec.key, ctx->state, 8);",
    "memmove(bytes + @5, bytes + @5, @7);",
    "memmove(out + @16, out + @16, @16);",
    "memset(bytes + @6, @255, @6);",
    "memset(words, (uint8_t)#, @16);",
    "memset(out + @24, 0, @8);",
    "memset(&rec, 0, sizeof rec);",
    "wipe(bytes, @12);",
    "wipe(&un, sizeof un);",
    "fold(out + @24, #, @8);",
    "exchange(&u32, &words[@3]);",
    "exchange(ctx->state + @2, vault + @1);",
    "two = twist(two, #);",
    "rec = advance(rec);",
    "v32 ^= inner(two, @31);",
    "u32 = mask_refresh(u32) & u32;",
    "v32 = load_be(out + @28);",
    "{ uint32_t *p = $ ? &u32 : words + @3; *p ^= #; }",
    "{ uint32_t *p = $ ? ctx->state : rec.key; p[@1] ^= #; }",
    "{ const uint8_t *p = $ ? in : bytes; u8 ^= p[@11]; }",
    "{ struct view w = {$ ? words : vault, @1}; w.at[0] = last_of(&w) ^ #; }",
    "for (uint8_t *p = bytes, *end = p + @12; p != end; ++p) *p ^= (uint8_t)#;",
    "p32 ^= mask_declassify(known >> @31);",
    "p8 += mask_declassify(known + p32 < 0x80000000u);",
]


@dataclass
class Statement:
    head: str
    body: list["Statement"] = field(default_factory=list)
    tail: str = ""

    def lines(self) -> Iterator[str]:
        yield self.head
        for inner in self.body:
            yield from ("  " + line for line in inner.lines())
        if self.tail:
            yield self.tail


def mentions(text: str, name: str) -> bool:
    return re.search(rf"\b{name}\b", text) is not None


@dataclass
class Function:
    name: str
    head: str
    body: list[Statement]

    def text(self) -> str:
        lines = [line for statement in self.body for line in statement.lines()]
        used = [v for v in VARIABLES if v.start and mentions("\n".join(lines), v.name)]
        lines = [v.start for v in used] + lines + [v.end for v in used]
        lines.append("return result;")
        return "\n  ".join([f"{self.head} {{", "uint32_t result = n;", *lines]) + "\n}"


class Statements:
    def __init__(self, random: Random, shared: Scope, callees: list[str]) -> None:
        self.random, self.callees = random, callees
        chosen = random.sample(VARIABLES, random.randint(2, 7))
        self.secrets = ["result", *(s for v in chosen for s in v.secrets)]
        self.publics = [p for v in chosen for p in v.publics]
        readable = Scope(
            [*self.secrets, "in[@31]", "word"],
            [*self.publics, "n"],
            shared.calls,
            shared.tables,
        )
        self.values = Expressions(random, readable)
        self.loops = 0

    def block(self, count: int, depth: int) -> list[Statement]:
        kinds: list[tuple[Callable[[int], Statement], float]] = [
            (self.assignment, 8),
            (self.public_assignment, 2 * bool(self.publics)),
            (self.memory, 4),
            (self.secret_if, 1),
            (self.call, 2 * bool(self.callees) * (not self.loops)),
            (self.jump, 0.3 + self.loops / 2),
            (self.loop, 2.5 * (depth > 0)),
            (self.public_if, 1.5 * (depth > 0)),
            (self.switch, 0.5 * (depth > 0)),
        ]
        drawn = self.random.choices(
            [k for k, _ in kinds], [w for _, w in kinds], k=count
        )
        return [kind(depth - 1) for kind in drawn]

    def inner(self, depth: int) -> list[Statement]:
        return self.block(self.random.randint(1, 3), depth)

    def assign(self, targets: list[str], secret: bool) -> Statement:
        target = self.values.place(self.random.choice(targets))
        operator = self.random.choice(
            ["=", "=", "^=", "^=", "^=", "|=", "&=", "+=", "-="]
        )
        of = U32 if operator in ("+=", "-=") else self.random.choice(TYPES)
        value = self.values.make(
            of, secret, self.random.randint(1, 3 - bool(self.loops))
        )
        return Statement(f"{target} {operator} {value};")

    def assignment(self, _: int) -> Statement:
        return self.assign(self.secrets, self.random.random() < 0.95)

    def public_assignment(self, _: int) -> Statement:
        return self.assign(self.publics, False)

    def memory(self, _: int) -> Statement:
        def fill(hole: re.Match[str]) -> str:
            if hole[0] == "#":
                return self.values.make(U32, True, 1)
            if hole[0] == "$":
                return self.values.condition(False, 0)
            return self.values.place(hole[0])

        return Statement(re.sub(r"[#$]|@\d+", fill, self.random.choice(MEMORY)))

    def secret_if(self, _: int) -> Statement:
        names = [v.name for v in SCALARS]
        body = [self.assign(names, True) for _ in range(self.random.randint(1, 2))]
        tail = self.random.choice(["}", f"}} else {self.assign(names, True).head}"])
        return Statement(f"if {self.values.condition(True, 1)} {{", body, tail)

    def call(self, _: int) -> Statement:
        word, n = self.values.make(U32, True, 1), self.values.index(7)
        callee = self.random.choice(self.callees)
        return Statement(
            f"result ^= {callee}(out, in, ctx, (uint16_t){word}, known, seen, {n});"
        )

    def jump(self, _: int) -> Statement:
        way = self.random.choice(["return result"] + ["break", "continue"] * self.loops)
        return Statement(f"if {self.values.condition(False, 0)} {way};")

    def loop(self, depth: int) -> Statement:
        counter, bound = f"k{self.loops}", self.values.index(4)
        if not self.loops and self.random.random() < 0.15:
            bound, depth = str(self.random.randint(5, 40)), 0
        head, tail = self.random.choice(
            [
                (
                    f"for (unsigned {counter} = 0, end = {bound}; "
                    f"{counter} < end; ++{counter}) {{",
                    "}",
                ),
                (f"for (int {counter} = {bound}; {counter}-- > 0;) {{", "}"),
                (
                    f"{{ uint8_t {counter} = {bound}; do {{",
                    f"}} while ({counter}--); }}",
                ),
            ]
        )
        self.loops += 1
        self.values.scope.publics += [counter] * 2
        body = self.inner(depth)
        del self.values.scope.publics[-2:]
        self.loops -= 1
        return Statement(head, body, tail)

    def public_if(self, depth: int) -> Statement:
        body = self.inner(depth)
        if self.random.random() < 0.5:
            body.append(Statement("} else {", self.inner(depth)))
        return Statement(f"if {self.values.condition(False, 1)} {{", body, "}")

    def switch(self, depth: int) -> Statement:
        labels = [f"case {value}:" for value in self.random.sample(range(4), 2)]
        cases = [
            Statement(
                f"{label} ;", self.inner(depth), self.random.choice(["break;", ""])
            )
            for label in [*labels, "default:"]
        ]
        return Statement(f"switch ({self.values.index(3)}) {{", cases, "}")


class Program:
    """One entry, with tables and helpers of its own. The seed decides it all."""

    def __init__(self, seed: int) -> None:
        random = Random(seed)
        self.seed, self.name = seed, f"program{seed}"
        self.definitions: dict[str, str] = {}
        shared = Scope([], [], ["steps[@1](#)", "spread(#)"])
        if random.random() < 0.3:
            name = f"table{seed}"
            self.definitions[name], bits = table(random, name)
            shared.tables.append((name, bits))
        if random.random() < 0.4:
            name = f"mix{seed}"
            scope = Scope(["a", "b"], [], [], shared.tables)
            value = Expressions(random, scope).make(U32, True, 3)
            self.definitions[name] = (
                f"static uint32_t {name}(uint32_t a, uint32_t b) {{ return {value}; }}"
            )
            shared.calls += [f"{name}(#, #)"] * 3

        self.functions: list[Function] = []
        if random.random() < 0.3:
            name, parameters = f"helper{seed}", PARAMETERS.replace("MASK_SECRET ", "")
            body = Statements(random, shared, []).block(random.randint(1, 5), 1)
            self.functions.append(
                Function(name, f"static uint32_t {name}({parameters})", body)
            )
        callees = [function.name for function in self.functions]
        body = Statements(random, shared, callees).block(random.randint(2, 6), 2)
        head = f"MASKED MASK_SECRET uint32_t {self.name}({PARAMETERS})"
        self.functions.append(Function(self.name, head, body))

    def statements(self) -> list[list[Statement]]:
        """What a reduction may delete from."""
        return [function.body for function in reversed(self.functions)]

    def text(self) -> str:
        *helpers, entry = self.functions
        text = entry.text()
        parts = {**self.definitions, **{f.name: f.text() for f in helpers}}
        for name, definition in reversed(parts.items()):
            if mentions(text, name):
                text = f"{definition}\n{text}"
        return text + "\n"
