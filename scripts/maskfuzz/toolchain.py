# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Masks, links and runs C, for the host or the emulated Cortex-M4."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from random import Random

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BOARD = ROOT / "runtime" / "board"
M4 = ["--target=thumbv7em-none-eabi", "-mcpu=cortex-m4", "-ffreestanding"]
GENERATORS = {
    "fast": ["-DMASK_RNG=MASK_RNG_FAST", "-DMASK_RNG_DATA=0x50060808"],
    "call": [],
    "pool": ["-DMASK_RNG=MASK_RNG_POOL"],
}
WAYS_IN = ["plugin", "mask-cc", "llvm-link"]
DEBUG_LEVELS = ["gline-tables-only", "g0", "g"]
SECONDS = 600

Words = list[str | Path]


@dataclass(frozen=True)
class Settings:
    order: int
    model: str
    scheme: str
    rng: str
    level: str
    rotated: bool = False
    way: str = WAYS_IN[0]
    debug: str = DEBUG_LEVELS[0]

    @staticmethod
    def drawn(seed: int) -> "Settings":
        """Mostly the first order, where a first-order test has most to find."""
        choice = Random(seed).choice
        order = choice([1, 1, 1, 1, 1, 1, 1, 2, 3, 4])
        scheme = choice(["isw"] * 4 + ["pini"])
        model, rng = choice(["value", "transition"]), choice(["fast", *GENERATORS])
        level = choice(["O0", "O2", "Os", "Oz"])
        if order == 1:
            scheme = choice([scheme] * 5 + ["linear"] * 2 + ["toffoli"])
        rotated = order <= 3 and choice([False] * 7 + [scheme != "linear"])
        way, debug = choice(WAYS_IN), choice(DEBUG_LEVELS)
        return Settings(order, model, scheme, rng, level, rotated, way, debug)

    @staticmethod
    def parse(text: str) -> "Settings":
        order, model, scheme, rng, level, *more = text.split(",")
        if rng not in GENERATORS or set(more) - {"rotated", *WAYS_IN, *DEBUG_LEVELS}:
            raise ValueError(text)
        way, debug = (
            next((word for word in more if word in words), words[0])
            for words in (WAYS_IN, DEBUG_LEVELS)
        )
        rotated = "rotated" in more
        return Settings(int(order), model, scheme, rng, level, rotated, way, debug)

    def __str__(self) -> str:
        text = f"{self.order},{self.model},{self.scheme},{self.rng},{self.level}"
        return f"{text},{self.way},{self.debug}" + ",rotated" * self.rotated

    def flags(self, target: str) -> list[str]:
        flags = [f"-DMASK_ORDER={self.order}"]
        flags.append(f"-DMASK_SCHEME=MASK_SCHEME_{self.scheme.upper()}")
        if target == "m4":
            flags += [*M4, f"-DMASK_MODEL=MASK_MODEL_{self.model.upper()}"]
            flags += [*GENERATORS[self.rng], f"-DMASK_ROTATE_SHARES={self.rotated:d}"]
        return flags


class CheckFailed(Exception):
    """`step` tells one kind of failure from another during reduction."""

    def __init__(self, step: str, text: str, status: int | None = None) -> None:
        self.step, self.text, self.status = step, text, status
        lines = [f"status {status}"] * (status is not None) + text.splitlines()[:8]
        self.detail = "\n".join(lines)
        super().__init__(f"{step}: {self.detail}")


class OutOfTime(CheckFailed):
    pass


def run(
    step: str, *command: str | Path, also_passes: int = 0, seconds: int = SECONDS
) -> subprocess.CompletedProcess[str]:
    """The limit is on CPU time, so that a busy machine changes no verdict."""
    limited = ["sh", "-c", f'ulimit -c 0; ulimit -t {seconds}; exec "$@"', "sh"]
    done = subprocess.run(
        [*limited, *command],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode in (0, also_passes):
        return done
    if done.returncode == -9 or re.search(r"\bKilled\b", done.stderr):
        raise OutOfTime(step, f"killed: out of memory, or no end in {seconds} s")
    text = re.sub(r"(?m)^\S+: secure .*\n(  .*\n)*", "", done.stdout)
    # A program that stops is the one that printed last.
    if step in ("unmasked", "host", "m4"):
        text = "".join(text.splitlines(keepends=True)[-1:])
    raise CheckFailed(step, done.stderr + text, done.returncode)


class Toolchain:
    """Owns one scratch folder, where it keeps what many batches can share."""

    def __init__(self, build: Path, folder: Path) -> None:
        self.build, self.folder = build, folder
        self.clang: Words = [
            build / "llvm-bin" / "clang",
            f"-I{build / 'share' / 'MaskPass' / 'include'}",
            f"-I{HERE}",
            f"-I{BOARD}",
            "-w",
        ]
        self.objects: dict[tuple[str | Path, ...], Path] = {}

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def mask(
        self,
        target: str,
        settings: Settings,
        sources: list[Path],
        *more: str,
        seconds: int = SECONDS,
    ) -> tuple[Path, str]:
        """The object, and the diagnostics. The bare plugin takes one source."""
        step, output = f"masking for {target}", sources[0].with_suffix(f".{target}.o")
        flags = [*settings.flags(target), f"-{settings.level}", f"-{settings.debug}"]
        clang = [*self.clang, *flags, *more]
        if settings.way == "llvm-link":
            files = [source.with_suffix(".ll") for source in sources]
            unoptimised = ["-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes"]
            for source, file in zip(sources, files, strict=True):
                run(step, *clang, *unoptimised, source, "-o", file)
            sources = [self.folder / "linked.ll"]
            linker = self.build / "llvm-bin" / "llvm-link"
            run(step, linker, "-S", *files, "-o", *sources)
        if settings.way == "mask-cc":
            clang.insert(0, self.build / "bin" / "mask-cc")
        else:
            clang.append(f"-fpass-plugin={self.build / 'libMaskPass.so'}")
        done = run(step, *clang, "-c", *sources, "-o", output, seconds=seconds)
        return output, done.stderr

    def compiled(self, *words: str | Path) -> Path:
        """An object of a source that never changes, made once for these flags."""
        if words not in self.objects:
            output = self.folder / f"fixed{len(self.objects)}.o"
            run("compiling", *self.clang, "-O2", "-c", *words, "-o", output)
            self.objects[words] = output
        return self.objects[words]

    def link(self, step: str, target: str, *inputs: str | Path) -> Path:
        output = self.folder / f"{step}.elf"
        board: Words = []
        if target == "m4":
            board = [*M4, "-nostdlib", "-T", BOARD / "link.ld"]
            board += [self.compiled(*M4, c) for c in sorted(BOARD.glob("*.c"))]
        command = [*self.clang, "-fuse-ld=lld", *board, *inputs, "-o", output]
        run(f"linking for {step}", *command)
        return output

    def output_of(self, step: str, target: str, *inputs: str | Path) -> str:
        """Links and runs."""
        image = self.link(step, target, *inputs)
        emulator = [self.build / "bin" / "mask-sim"] * (target == "m4")
        return run(step, *emulator, image, seconds=120).stdout
