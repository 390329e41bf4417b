"""Writes masked functions in assembly, so that the verifier is tested on code
that the compiler did not make, and on flaws that it never would."""

import json
import subprocess

import pytest

RNG = 0x50060808
FRAME = 4000


class Function:
    """f(a, b, c) on sharings of one word. Each value has a stack slot."""

    def __init__(self, shares, separated=False):
        self.shares, self.separated = shares, separated
        self.lines, self.slots = [], 0
        self.record = {"declassifies": False, "scheme": "isw"}

    def emit(self, *lines):
        for line in lines:
            self.lines.append(line)
            if self.separated:
                self.lines += ["ldr r3, [sp]", "str r3, [sp]", "sub r3, r3, r3"]

    def keep(self):
        self.slots += 1
        assert 4 * self.slots < FRAME
        self.emit(f"str r2, [sp, #{4 * self.slots}]")
        self.lines += ["mov r0, #0", "mov r1, #0", "mov r2, #0"]
        return 4 * self.slots

    def op(self, name, x, y, shift=""):
        self.emit(f"ldr r0, [sp, #{x}]", f"ldr r1, [sp, #{y}]")
        self.emit(f"{name} r2, r0, r1{shift}")
        return self.keep()

    def unary(self, text, x):
        self.emit(f"ldr r0, [sp, #{x}]", text)
        return self.keep()

    def xor(self, x, *others):
        for y in others:
            x = self.op("eor", x, y)
        return x

    def both(self, x, y):
        return self.op("and", x, y)

    def constant(self, value):
        self.emit(f"mov r2, #{value}")
        return self.keep()

    def random(self):
        self.emit("ldr r2, [r10]")
        return self.keep()

    def input(self, name):
        pointer, stride = {"a": ("r4", "r5"), "b": ("r6", "r7")}[name]
        result = []
        for i in range(self.shares):
            self.emit(f"mov r1, #{i}", f"mul r1, r1, {stride}")
            self.emit(f"ldr r2, [{pointer}, r1]")
            result.append(self.keep())
        return result

    def output(self, sharing):
        for share in sharing:
            self.emit(f"ldr r2, [sp, #{share}]", "str r2, [r8]")
            self.emit("mov r2, #0", "add r8, r9")

    def pairs(self):
        return [(i, j) for j in range(self.shares) for i in range(j)]

    def product(self, a, b, form="isw"):
        c = [self.both(x, y) for x, y in zip(a, b, strict=True)]
        for i, j in self.pairs():
            r = self.random()
            for p, q in ((i, j), (j, i)):
                if form == "pini":
                    gated = self.both(a[p], self.xor(b[q], r))
                    term = self.xor(gated, self.op("bic", r, a[p]))
                elif form == "balanced":
                    term = self.xor(r, self.both(a[p], b[q]))
                elif p == i:
                    term = r
                else:
                    term = self.xor(r, self.both(a[i], b[j]), self.both(a[j], b[i]))
                c[p] = self.xor(c[p], term)
        return c

    def halving(self, first, count):
        half = count // 2
        layer = [(i, i + half) for i in range(first, first + half)]
        if count <= 2:
            return layer
        inner = self.halving(first, half) + self.halving(first + half, count - half)
        return layer + inner + layer

    def refresh(self, a, steps=None):
        if self.shares == 3 and not steps:
            r, s = self.random(), self.random()
            masks = (r, s, self.xor(r, s))
            return [self.xor(x, y) for x, y in zip(a, masks, strict=True)]
        a = list(a)
        usual = self.pairs() if self.shares <= 4 else self.halving(0, self.shares)
        for i, j in steps or usual:
            r = self.random()
            a[i], a[j] = self.xor(a[i], r), self.xor(a[j], r)
        return a

    def assembly(self, wipe=True):
        secret = {"kind": "secret", "bytes": 4, "read": True, "written": True}
        record = {
            "maskpass": 1,
            "name": "f",
            "symbol": "f",
            "order": self.shares - 1,
            "model": "transition" if self.separated else "value",
            "tables": "bitslice",
            "rng": "fast",
            "rng-data": RNG,
            "rng-status": 0,
            "rng-ready": 0,
            "parameters": [{**secret, "name": name} for name in "abc"],
            **self.record,
        }
        wiping = [f"str r0, [sp, #{4 * i}]" for i in range(self.slots + 1) if wipe]
        return "\n".join(
            [
                ".syntax unified\n.thumb\n.global f\n.type f, %function\nf:",
                "push {r4-r10, lr}\nmov r4, r0\nmov r5, r1\nmov r6, r2\nmov r7, r3",
                f"ldrd r8, r9, [sp, #32]\nsub sp, #{FRAME}",
                f"movw r10, #{RNG & 0xFFFF}\nmovt r10, #{RNG >> 16}",
                *self.lines,
                "mov r0, #0\nmov r1, #0\nmov r2, #0",
                *wiping,
                f"add sp, #{FRAME}\npop {{r4-r10, pc}}",
                '.section .maskpass,"",%progbits',
                f".asciz {json.dumps(json.dumps(record))}\n",
            ]
        )


@pytest.fixture
def function():
    return Function


@pytest.fixture
def assemble(tmp_path):
    def assemble(text):
        source, result = tmp_path / "f.s", tmp_path / "f.o"
        source.write_text(text)
        flags = ["-triple=thumbv7em-none-eabi", "-mcpu=cortex-m4", "-filetype=obj"]
        subprocess.run(["llvm-mc", "-g", *flags, source, "-o", result], check=True)
        return result

    return assemble


@pytest.fixture
def verify(assemble):
    """Gives the exit status, and the kinds of the findings with that status."""

    def verify(code, *options):
        text = code if isinstance(code, str) else code.assembly()
        command = ["mask-verify", "--json", assemble(text), *options]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        entry = json.loads(done.stdout)["entries"][0]
        found = [f for f in entry["findings"] if f["verdict"] == entry["verdict"]]
        return done.returncode, {f.get("leak", f["kind"]) for f in found}

    return verify
