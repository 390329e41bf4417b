"""The exact check at order 1, on code that is made of no known gadget."""

import itertools
import random
from collections import Counter

import pytest

SIGNATURE = ["--signature", "f(secret a, secret b, secret c)"]
OPTIONS = [*SIGNATURE, "--rng-data", "0x50060808", "--model", "value"]


def toffoli(f, c, a, b):
    return [f.xor(c[i], f.both(a[i], b[1 - i]), f.both(a[i], b[i])) for i in (0, 1)]


def test_toffoli_rounds_need_no_randomness(function, verify):
    f = function(2)
    a, b = f.input("a"), f.input("b")
    c = f.refresh([f.constant(0)] * 2)
    for _ in range(30):
        mixed = toffoli(f, c, a, b)
        c = a
        a = [f.op("eor", x, y, ", ror #7") for x, y in zip(b, mixed, strict=True)]
        b = [f.unary("ror r2, r0, #11", x) for x in mixed]
    assert verify(f, *OPTIONS) == (0, set())


@pytest.mark.parametrize("operands", ["caa", "aab", "bab"])
def test_toffoli_on_related_sharings_leaks(function, verify, operands):
    f = function(2)
    words = {"a": f.input("a"), "b": f.input("b")}
    words["c"] = f.refresh([f.constant(0)] * 2)
    toffoli(f, *(words[name] for name in operands))
    assert verify(f, *OPTIONS) == (1, {"value"})


def test_a_parity_of_the_bits_counts_as_a_leak(function, verify):
    f = function(2)
    f.op("eor", *f.input("a"), ", ror #5")
    assert verify(f, *OPTIONS) == (1, {"value"})


def test_arithmetic_on_shares(function, verify):
    def add(first, second):
        f = function(2)
        shares = f.input("a") + f.input("b")
        f.op("add", shares[first], shares[second])
        return verify(f, *OPTIONS)

    assert add(0, 3) == (0, set())
    assert add(0, 1) == (1, {"value"})


def leaks(table):
    """Whether a truth table over (a, b, four masks) depends on a and b."""
    return len({sum(table[16 * s : 16 * s + 16]) for s in range(4)}) > 1


def test_agrees_with_counting_on_random_circuits(function, verify):
    draw = random.Random(1)
    points = list(itertools.product((0, 1), repeat=6))
    seen = Counter()
    for _ in range(60):
        f = function(2)
        slots = f.input("a") + f.input("b") + [f.random(), f.random()]
        inputs = [(a ^ m, m, b ^ n, n, r, s) for a, b, m, n, r, s in points]
        tables = list(zip(*inputs, strict=True))
        # Only the last gate may leak, so that a leak is never an easy one.
        while len(slots) < 18 and not leaks(tables[-1]):
            x, y = draw.sample(range(len(slots)), 2)
            name = draw.choice(["eor", "eor", "and"])
            pairs = zip(tables[x], tables[y], strict=True)
            table = [p ^ q if name == "eor" else p & q for p, q in pairs]
            if not leaks(table) or len(slots) > 15:
                tables.append(table)
                slots.append(f.op(name, slots[x], slots[y]))
        seen[leaks(tables[-1]), verify(f, *OPTIONS)[0]] += 1
    assert set(seen) <= {(False, 0), (False, 3), (True, 1)}
    assert seen[True, 1] >= 10 and seen[False, 0] >= 10 + 5 * seen[False, 3]


def hand_written(verify, body, model):
    text = ".syntax unified\n.global f\n.type f, %function\nf:\n" + body
    options = ["--signature", "f(packed a[4])", "--model", model]
    return verify(text.replace(";", "\n") + "\n", *options)


@pytest.mark.parametrize("callee", ["__aeabi_uldivmod", "memset"])
def test_a_share_does_not_come_back_public_from_a_call(verify, callee):
    body = "push {r4, lr}; ldr r1, [%s]; mov r0, sp; movs r2, #1; movs r3, #0;"
    body += f"bl {callee}; pop {{r4, pc}}"
    assert hand_written(verify, body % "r0", "value") == (3, {"unsupported"})
    public = "ldr r12, [r0];" + body % "sp"
    assert hand_written(verify, public, "value") == (0, set())


def test_a_shift_by_zero_keeps_the_carry(verify):
    body = "ldr r1, [r0]; ldr r3, [r0, #4]; movs r2, #%d; lsrs r3, r3, #1;"
    body += "lsls r1, r2; adc r0, r1, #0; bx lr"
    assert hand_written(verify, body % 0, "value")[0] != 0
    assert hand_written(verify, body % 1, "value") == (0, set())


def test_wiping_a_word_shows_all_its_bytes(verify):
    body = "sub sp, #16; movs r3, #0; ldrb r1, [r0]; strb r1, [sp];"
    body += "ldr r1, [sp, #8]; str r3, [sp, #8]; ldrb r2, [r0, #4]; strb r2, [sp, #%d];"
    body += "str r3, [sp]; add sp, #16; bx lr"
    assert hand_written(verify, body % 1, "transition") == (1, {"memory_overwrite"})
    assert hand_written(verify, body % 4, "transition") == (0, set())
