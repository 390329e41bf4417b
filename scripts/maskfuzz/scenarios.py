# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""A scenario is two files to mask together, and a caller of their entries.

Where programs.py varies what one entry computes, the features that fill a
scenario vary how entries are declared, and how their arguments lie in memory.
"""

from collections.abc import Sequence
from random import Random
from typing import TypeVar

from .programs import Statement

T = TypeVar("T")

# Offsets into the arena of arena.h. A kernel's buffers have 64 bytes each.
OUT, IN, KEY, CONTEXTS = 0, 64, 128, 192


class Scenario:
    def __init__(self, seed: int, features: list[str], control: bool) -> None:
        self.seed, self.name = seed, f"scenario{seed}"
        self.random, self.features, self.control = Random(seed), features, control
        self.files: dict[str, list[Statement]] = {
            file: [] for file in ("first", "second", "caller")
        }
        self.calls: list[Statement] = []
        # Names without the seed in them, which a batch can define only once.
        self.claims: set[str] = set()
        self.names = 0

    def statements(self) -> list[list[Statement]]:
        """What a reduction may delete from."""
        return [self.calls, *self.files.values()]

    def text(self, file: str) -> str:
        parts = self.files[file]
        if file == "caller":
            head = f"static void {self.name}(void) {{"
            parts = [*parts, Statement(head, self.calls, "}")]
        return "".join(f"{line}\n" for part in parts for line in part.lines())

    def hazard(self, risky: T, harmless: T) -> T:
        """The control is the same program, but for what a feature is about."""
        return harmless if self.control else risky

    def pick(self, *options: T) -> T:
        return self.random.choice(options)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fresh(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.seed}_{self.names}"

    def add(self, file: str, text: str) -> None:
        self.files[file].append(Statement(text))

    def define(self, file: str, head: str, body: Sequence[str], start: str) -> None:
        statements = [Statement(line) for line in body]
        self.files[file].append(Statement(f"{head} {{ {start}", statements, "}"))

    def helper(
        self, file: str, head: str, body: Sequence[str], shareable: bool = True
    ) -> None:
        """A function for `file` to call, defined there or in the other file."""
        if self.chance(0.4) and shareable:
            self.add(file, f"{head};")
            self.define("second" if file == "first" else "first", head, body, "")
        else:
            self.define(file, f"static {head}", body, "")

    def entry(
        self, file: str, stem: str, secrets: list[str], body: list[str], start: str = ""
    ) -> str:
        """An entry of these secret pointers and a public `n`."""
        name = self.fresh(stem)
        parameters = "".join(f"MASK_SECRET {secret}, " for secret in secrets)
        self.define(file, f"MASKED void {name}({parameters}unsigned n)", body, start)
        self.add("caller", f"void ENTRY({name})({'BUFFER, ' * len(secrets)}unsigned);")
        return name

    def call(self, name: str, *offsets: int) -> None:
        buffers = "".join(f"AT({offset}), " for offset in offsets)
        self.calls.append(Statement(f"CALL({name}, {buffers}n);"))

    def mix(self, *operands: str) -> str:
        """A cheap expression in which every operand counts."""
        first, *rest = self.random.sample(operands, len(operands))
        value = self.pick("{}", "{}", "~{}", "{} >> 1", "{} ^ 0x5a").format(first)
        for operand in rest:
            operator = self.pick(*["^"] * 9, "^ ~", "^ ~", "|", "& ~")
            value = f"({value}) {operator} {operand}"
        return f"({value})"

    def length(self, most: int) -> str:
        """Up to `most`, and usually known only at run time."""
        return self.pick(
            f"(n < {most} ? n : {most})",
            f"(n < {most} ? n : {most})",
            f"(n % {most + 1})",
            f"({most} - n % {min(most, 5) + 1})",
            str(self.random.randint(1, most)),
        )

    def byte_pointer(self, file: str, name: str, const: str) -> tuple[str, str]:
        """A parameter, and what the body needs to have `name` point to bytes."""
        alias = self.fresh("octet")
        definition, parameter, start = self.pick(
            ("", f"{const}uint8_t *{name}", ""),
            ("", f"{const}uint8_t {name}[64]", ""),
            (f"typedef unsigned char {alias};", f"{const}{alias} *{name}", ""),
            (f"typedef {const}uint8_t *{alias};", f"{alias} {name}", ""),
            (f"typedef uint8_t {alias}[64];", f"{const}{alias} {name}", ""),
            (f"#define {alias}(x) uint8_t *x", f"{const}{alias}({name})", ""),
            ("", f"{const}void *{name}_", f"{const}uint8_t *{name} = {name}_; "),
        )
        if definition:
            self.add(file, definition)
        return parameter, start

    def kernel(
        self, file: str, body: list[str], start: str = "", in_place: bool = False
    ) -> None:
        """An entry of `out`, `in` and `key`, and calls of it."""
        names = {"out": "", "in": "const ", "key": "const "}
        drop_in = self.chance(0.25) and "drop-ins" in self.features
        if drop_in:
            spelled = [
                (f"{c}uint8_t {name}[static 64]", "") for name, c in names.items()
            ]
        else:
            spelled = [self.byte_pointer(file, *each) for each in names.items()]
        start = "".join(more for _, more in spelled) + start
        name = self.entry(file, "kernel", [p for p, _ in spelled], body, start)
        layouts = [(OUT, IN, KEY)]
        if in_place or in_place_among(self.features):
            other = self.pick((KEY, IN, KEY), (OUT, IN, IN), (IN, IN, IN))
            layouts += self.hazard([(IN, IN, KEY), other], [])
        if drop_in:
            self.add("caller", f"void {name}(void *, void *, void *, unsigned);")
        for layout in layouts:
            self.calls.append(Statement("refill();"))
            self.call(name, *layout)
            if drop_in:
                buffers = "".join(f"arena + {at}, " for at in layout)
                self.calls.append(Statement(f"DROP_IN({name}({buffers}n));"))


def in_place_among(features: list[str]) -> bool:
    return any(feature.startswith("in-place") for feature in features)
