"""Random chains of gadgets on two shares, right and wrong, against a full count.

The only rotation is by 16, so two bits stand exactly for a word."""

import os
import random
from collections import Counter

import numpy as np

OPTIONS = ["--signature", "f(secret a, secret b, secret c)", "--rng-data", "0x50060808"]
TRIALS = 1000 if os.environ.get("MASKPASS_LONG") == "1" else 60
SECRETS, MASKS = 2, 6
POINTS = np.arange(4 ** (SECRETS + MASKS))
VARIABLES = [(POINTS >> 2 * i & 3).astype(np.uint8) for i in range(SECRETS + MASKS)]
CLASSES = 4 * (POINTS % 4**SECRETS)


def leaks(table):
    counts = np.bincount(CLASSES + table, minlength=4 ** (SECRETS + 1)).reshape(-1, 4)
    return bool((counts != counts[0]).any())


class Chain:
    """Writes each word into the function, and keeps its table of values."""

    def __init__(self, f, draw):
        self.f, self.draw, self.masks = f, draw, VARIABLES[SECRETS:]
        self.tables = {}
        self.sharings = [f.input("a"), f.input("b")]
        for (first, second), secret in zip(self.sharings, VARIABLES, strict=False):
            self.tables[first] = self.masks.pop()
            self.tables[second] = self.tables[first] ^ secret
        self.randoms = []
        self.sharings.append([self.random()] * 2)

    def random(self):
        if not self.masks or (self.randoms and self.draw.random() < 0.1):
            return self.draw.choice(self.randoms)
        self.randoms.append(self.f.random())
        self.tables[self.randoms[-1]] = self.masks.pop()
        return self.randoms[-1]

    def op(self, name, x, y, turned=False):
        left, right = self.tables[x], self.tables[y]
        right = right >> 1 | right << 1 & 2 if turned else right
        slot = self.f.op(name, x, y, ", ror #16" * turned)
        self.tables[slot] = left ^ right if name == "eor" else left & right
        return slot

    def grow(self):
        a, b, c = (self.draw.choice(self.sharings[-4:]) for _ in range(3))
        kind = self.draw.choice(["toffoli"] * 3 + ["product", "sum", "sum", "refresh"])
        turned = self.draw.random() < 0.3
        if kind in ("product", "refresh"):
            c = [self.random()] * 2
        if kind in ("sum", "refresh"):
            new = [self.op("eor", a[i], c[i], turned) for i in (0, 1)]
        else:
            new = list(c)
            for i, j in (0, 1), (0, 0), (1, 0), (1, 1):
                new[i] = self.op("eor", new[i], self.op("and", a[i], b[j], turned))
        self.sharings.append(new)

    def leaks(self):
        return any(map(leaks, self.tables.values()))


def grown(function, seed, gadgets):
    """A chain that does not leak before its last gadget."""
    seeds, trial = [], random.Random(seed)
    while True:
        chain = Chain(function(2, separated=True), random.Random())
        for each in [*seeds, latest := trial.random()]:
            chain.draw.seed(each)
            chain.grow()
        if len(seeds) + 1 == gadgets:
            return chain
        if not chain.leaks():
            seeds.append(latest)


def judge(outcomes):
    assert set(outcomes) <= {(False, 0), (False, 3), (True, 1), (True, 3)}
    decided = outcomes[False, 0], outcomes[True, 1]
    assert min(decided) >= TRIALS // 20 and sum(decided) >= 0.8 * TRIALS


def test_values(function, verify):
    outcomes = Counter()
    for seed in range(TRIALS):
        chain = grown(function, seed, 2 + seed % 5)
        outcomes[chain.leaks(), verify(chain.f, *OPTIONS, "--model", "value")[0]] += 1
    judge(outcomes)


def test_one_transition(function, verify):
    """Any two words follow each other in a register. All others are kept apart."""
    outcomes = Counter()
    for seed in range(TRIALS):
        chain = grown(function, seed, 1 + seed % 5)
        x, y = random.Random(seed).sample(sorted(chain.tables)[-16:], 2)
        chain.f.emit(f"ldr r0, [sp, #{x}]", f"ldr r0, [sp, #{y}]")
        truth = chain.leaks() or leaks(chain.tables[x] ^ chain.tables[y])
        outcomes[truth, verify(chain.f, *OPTIONS)[0]] += 1
    judge(outcomes)
