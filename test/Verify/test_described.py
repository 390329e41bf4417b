"""Gadgets that are found from their descriptions, and gadgets as allocated."""

import re
import subprocess

import pytest

ON_FOUR = [
    "00 a 01 10 b 02 20 e",
    "11 b 12 21 c 13 31 e",
    "22 c 23 32 d e",
    "33 d 30 03 a e",
]
ON_FIVE = [
    "c 24 02 04 (e 20 22 12) 00 (g 14 34) 10 30 (i d 31) 11",
    "d 40 43 e f 23",
    "i (h 13)",
    "g a 03 h 01 41 44 c 21 (b f 42)",
    "33 a (b 32)",
]
M4 = ["--target=thumbv7em-none-eabi", "-mcpu=cortex-m4", "-ffreestanding", "-O2"]
TABLE = """
#include <maskpass/mask.h>
static const uint8_t inverse[256] = {%s};
MASKED void f(MASK_SECRET uint8_t *s, unsigned length) {
  for (unsigned i = 0; i < %s; i++)
    s[i] = inverse[s[i]];
}
"""


def by_rows(f, rows, a, b):
    drawn, outputs = {}, []
    for row in rows:
        sums = [[]]
        for token in re.findall(r"\d\d|\S", row):
            if token == "(":
                sums.append([])
            elif token == ")":
                inner = f.xor(*sums.pop())
                sums[-1].append(inner)
            elif token.isdigit():
                sums[-1].append(f.both(a[int(token[0])], b[int(token[1])]))
            else:
                drawn[token] = drawn.get(token) or f.random()
                sums[-1].append(drawn[token])
        outputs.append(f.xor(*sums[0]))
    return outputs


def frugal(function, shares, separated=False):
    f = function(shares, separated)
    f.record["fewer-randoms"] = True
    return f, f.input("a"), f.input("b")


@pytest.mark.parametrize("rows", [ON_FOUR, ON_FIVE], ids=["4", "5"])
@pytest.mark.parametrize("swapped", [False, True])
def test_a_product_with_fewer_randoms(function, verify, rows, swapped):
    f, a, b = frugal(function, len(rows), separated=True)
    f.output(f.refresh(by_rows(f, rows, *((b, a) if swapped else (a, b)))))
    assert verify(f) == (0, set())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("c 24 02", "24 c 04"),
        ("c 24 02", "c 02 24"),
        ("(i d 31)", "i d 31"),
        ("(h 13)", "(g 13)"),
        ("d 40 43", "d 40 44"),
    ],
)
def test_another_wiring_is_not_proved(function, verify, old, new):
    f, a, b = frugal(function, 5)
    f.output(by_rows(f, [row.replace(old, new) for row in ON_FIVE], a, b))
    assert verify(f)[0] != 0


def test_it_needs_a_refresh_as_isw_does(function, verify):
    f, a, _ = frugal(function, 5)
    f.output(by_rows(f, ON_FIVE, a, a))
    assert verify(f) == (1, {"composition"})


def test_its_operands_must_be_sharings(function, verify):
    f, a, b = frugal(function, 5)
    f.output(by_rows(f, ON_FIVE, a, [*b[:4], a[4]]))
    assert verify(f) == (3, {"gadget"})


@pytest.mark.parametrize("use", ["once", "output", "twice", "mixed"])
def test_where_a_result_that_is_only_sni_may_go(function, verify, use):
    f, a, b = frugal(function, 4)
    c = by_rows(f, ON_FOUR, a, b)
    if use == "twice":
        f.product(c, b)
    if use == "mixed":
        c = [f.xor(x, y) for x, y in zip(c, b, strict=True)]
    f.output(c if use == "output" else f.product(c, a))
    assert verify(f) == ((0, set()) if use == "once" else (3, {"composition"}))


@pytest.mark.parametrize("record", [{"fewer-randoms": True}, {"tables": "crv"}])
def test_no_setting_excuses_a_secret_branch(function, verify, record):
    f = function(5)
    f.record.update(record)
    f.emit("ldr r0, [r4]", "cbz r0, 1f", "nop", "1:")
    assert verify(f) == (1, {"timing"})


@pytest.mark.parametrize("shares", [3, 4])
@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        ("a0b1", "a0", 0),
        ("r", "r+a0b1", 0),
        ("a0b1", "a1b0", 1),
        ("a0b1", "other1", 1),
        ("r", "s", 1),
    ],
)
def test_two_wires_that_follow_each_other(
    function, verify, shares, first, second, status
):
    """Only the whole set of probes tells the last from the second."""
    f = function(shares, separated=True)
    a, b = f.input("a"), f.input("b")
    named = {"a0": a[0], "other1": f.xor(a[1], b[1])}
    c = [f.both(x, y) for x, y in zip(a, b, strict=True)]
    for i, j in f.pairs():
        named["r" if j == 1 else "s"] = r = f.random()
        for p, q in ((i, j), (j, i)):
            named[f"a{p}b{q}"] = f.both(a[p], b[q])
            named[f"r+a{p}b{q}"] = f.xor(r, named[f"a{p}b{q}"])
            c[p] = f.xor(c[p], named[f"r+a{p}b{q}"])
    f.output(c)
    f.lines += [f"ldr r0, [sp, #{named[name]}]" for name in (first, second)]
    f.emit("ldr r0, [sp]")
    assert verify(f)[0] == status


def inverses():
    powers = [1]
    while len(powers) < 255:
        x = powers[-1]
        powers.append(x ^ x << 1 ^ (0x11B if x & 0x80 else 0))
    return [0] + [powers[-powers.index(x)] for x in range(1, 256)]


@pytest.mark.parametrize(("order", "count"), [(1, "3"), (2, "length"), (5, "length")])
@pytest.mark.parametrize(
    ("method", "field"),
    [
        ("CRV", "AUTO"),
        ("ALGEBRAIC", "AUTO"),
        ("KHL", "AUTO"),
        ("RP", "BINARY"),
        ("RP", "EXP_LOG"),
        ("RP", "KARATSUBA"),
    ],
)
def test_polynomial_tables(root, build, tmp_path, verify, order, count, method, field):
    """The controls take a constant for one of the gadgets' random words."""
    source = tmp_path / "table.c"
    source.write_text(TABLE % (", ".join(map(str, inverses())), count))
    flags = [*M4, f"-I{root}/include", f"-fpass-plugin={build}/libMaskPass.so"]
    flags += [f"-DMASK_TABLES=MASK_TABLES_{method}", f"-DMASK_FIELD=MASK_FIELD_{field}"]
    flags += [f"-DMASK_ORDER={order}", "-DMASK_MODEL=MASK_MODEL_VALUE"]
    flags += ["-DMASK_RNG=MASK_RNG_FAST", "-DMASK_RNG_DATA=0x50060808"]
    command = ["clang", *flags, "-S", source, "-o", "-"]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert verify(text) == (0, set())

    start = text.index(f"f_masked_d{order}.body.field0:")
    base = re.compile(r"movt\s+(\w+), #20486").search(text, start)
    load = re.compile(rf"ldr(?:\.w)?\s+(\w+), \[{base[1]}, #8\]")
    draw = load.search(text, base.end())
    broken = f"{text[: draw.start()]}mov.w {draw[1]}, #0{text[draw.end() :]}"
    assert verify(broken)[0] != 0
