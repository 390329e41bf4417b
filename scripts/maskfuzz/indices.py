# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""A table at a secret index that is a sum of signed and offset terms."""

from dataclasses import dataclass
from itertools import accumulate

from .scenarios import Scenario


@dataclass
class Term:
    text: str
    low: int
    high: int
    sign: str = "+"

    def negated(self) -> "Term":
        return Term(self.text, -self.high, -self.low, "-")


def secret_term(s: Scenario, byte: str, bits: int) -> Term:
    most, half, by = (1 << bits) - 1, 1 << bits - 1, s.random.randint(1, 3)
    low_bits = f"({byte} & {most})"
    return s.pick(
        Term(low_bits, 0, most),
        Term(f"({s.pick('unsigned', 'size_t', 'uint8_t')}){low_bits}", 0, most),
        Term(f"({byte} >> {8 - bits})", 0, most),
        Term(f"({low_bits} + {by}u)", by, most + by),
        Term(f"({low_bits} - {by})", -by, most - by),
        Term(f"(int8_t)({low_bits} - {half})", -half, most - half),
        Term(f"((int8_t){byte} >> {8 - bits})", -half, half - 1),
        Term(f"(-{low_bits})", -most, 0),
    )


def table_indices(s: Scenario) -> None:
    widths = s.pick([2], [3], [3], [4], [1, 1], [2, 1], [2, 2], [1, 1, 1])
    sources = ["in[i]", "key[i]", "in[i + 8]"]
    terms = [secret_term(s, *each) for each in zip(sources, widths, strict=False)]
    if s.chance(0.3):
        terms.append(s.pick(Term("(int)(n & 1)", 0, 1), Term("(i & 1)", 0, 1)))
    terms = [term.negated() if s.chance(0.4) else term for term in terms]
    s.random.shuffle(terms)
    if s.chance(0.6):
        by = s.pick(1, 1, 2, 5)
        terms.append(
            s.pick(Term(str(by), by, by), *[Term(str(by), by, by).negated()] * 3)
        )

    # Each step of the pointer must stay in the table, or just past its end.
    lows = list(accumulate((term.low for term in terms), initial=0))
    highs = list(accumulate((term.high for term in terms), initial=0))
    base = -min(lows) + s.pick(0, 0, 0, 2)
    size = base + max(*highs, highs[-1] + 1) + s.pick(0, 0, 3)

    file, name, bits = s.pick("first", "second"), s.fresh("box"), s.pick(8, 8, 16, 32)
    of = f"{s.pick('u', 'u', '')}int{bits}_t"
    entries = ", ".join(str(s.random.randint(1, 127)) for _ in range(size))
    s.add(file, f"static const {of} {name}[{size}] = {{{entries}}};")
    chain = "".join(f" {term.sign} {term.text}" for term in terms)
    total = "0" + "".join(f" {term.sign} (int){term.text}" for term in terms)
    steps = "".join(f"p {term.sign}= {term.text}; " for term in terms)
    *most, last = terms
    nearly = "".join(f" {term.sign} {term.text}" for term in most)
    middle = f"const {of} *p = {name} + {base}; "
    spelled = s.pick(
        ("", f"*({name} + {base}{chain})"),
        ("", f"*({name} + {base}{chain})"),
        ("", f"(&{name}[{base}]{nearly})[{last.sign}(int){last.text}]"),
        ("", f"{name}[{base} + {total}]"),
        (middle, f"p[{total}]"),
        (middle + steps, "*p"),
    )
    plain = f"{name}[({base} + {total}) & {(1 << (size - 1).bit_length()) - 1}]"
    start, value = s.hazard(spelled, ("", plain))
    loop = f"for (int i = 0; i < {s.pick('2', '3', '(int)(n & 7)')}; ++i)"
    s.kernel(file, [f"{loop} {{ {start}out[i] ^= {value}; }}"])
