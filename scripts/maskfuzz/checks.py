# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Builds a batch of programs three ways, runs, verifies and t-tests them."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from random import Random

from .programs import Program

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BOARD = ROOT / "runtime" / "board"
M4 = ["--target=thumbv7em-none-eabi", "-mcpu=cortex-m4", "-ffreestanding"]
GENERATORS = {
    "fast": ["-DMASK_RNG=MASK_RNG_FAST", "-DMASK_RNG_DATA=0x50060808"],
    "call": [],
}
SECONDS = 600
UNDECIDED = 3


@dataclass(frozen=True)
class Settings:
    order: int
    model: str
    scheme: str
    rng: str
    level: str
    rotated: bool = False

    @staticmethod
    def drawn(seed: int) -> "Settings":
        """Mostly the first order, where a first-order test has most to find."""
        choice = Random(seed).choice
        order = choice([1, 1, 1, 1, 1, 1, 1, 2, 3, 4])
        scheme = choice(["isw"] * 4 + ["pini"])
        model, rng = choice(["value", "transition"]), choice(["fast", "fast", "call"])
        level = choice(["O0", "O2", "Os"])
        if order == 1:
            scheme = choice([scheme] * 7 + ["toffoli"])
        rotated = order <= 3 and choice([False] * 7 + [True])
        return Settings(order, model, scheme, rng, level, rotated)

    @staticmethod
    def parse(text: str) -> "Settings":
        order, model, scheme, rng, level = text.removesuffix(",rotated").split(",")
        if rng not in GENERATORS:
            raise ValueError(text)
        return Settings(
            int(order), model, scheme, rng, level, text.endswith(",rotated")
        )

    def __str__(self) -> str:
        text = f"{self.order},{self.model},{self.scheme},{self.rng},{self.level}"
        return text + ",rotated" * self.rotated

    def flags(self, emulated: bool) -> list[str]:
        flags = [f"-DMASK_ORDER={self.order}"]
        flags.append(f"-DMASK_SCHEME=MASK_SCHEME_{self.scheme.upper()}")
        if emulated:
            flags += [*M4, f"-DMASK_MODEL=MASK_MODEL_{self.model.upper()}"]
            flags += [*GENERATORS[self.rng], f"-DMASK_ROTATE_SHARES={self.rotated:d}"]
        return flags


class CheckFailed(Exception):
    """`step` tells one kind of failure from another during reduction."""

    def __init__(self, step: str, detail: str) -> None:
        super().__init__(f"{step}: {detail}")
        self.step, self.detail = step, detail


def run(step: str, *command: str | Path, also_passes: int = 0) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise CheckFailed(step, f"no answer in {SECONDS} s") from None
    if done.returncode not in (0, also_passes):
        text = re.sub(r"(?m)^\S+: secure .*\n(  .*\n)*", "", done.stdout)
        lines = (done.stderr + text).splitlines()[:8]
        raise CheckFailed(step, "\n".join([f"status {done.returncode}", *lines]))
    return done.stdout


def source_of(programs: list[Program]) -> str:
    # So that a diagnostic names its program.
    texts = (f'\n#line 1 "{p.name}.c"\n{p.text()}' for p in programs)
    return '#include "library.c"\n' + "".join(texts)


class Checker:
    """Owns one scratch folder, where it keeps what many batches can share."""

    def __init__(
        self, build: Path, folder: Path, steps: list[str], traces: int
    ) -> None:
        self.build, self.folder, self.steps, self.traces = build, folder, steps, traces
        self.clang: list[str | Path] = [
            build / "llvm-bin" / "clang",
            f"-I{ROOT / 'include'}",
            f"-I{HERE}",
            "-w",
        ]
        self.source = folder / "batch.c"
        self.board: list[Path] = []

    def check(self, programs: list[Program], settings: Settings) -> None:
        self.source.write_text(source_of(programs))
        names = " ".join(f"X({p.name})" for p in programs)
        driver: list[str | Path] = [f"-DPROGRAMS(X)={names}", HERE / "driver.c"]
        checked = ["-DMASK_DISABLE", "-fsanitize=undefined", "-fsanitize-trap=all"]
        expected = run(
            "unmasked", self.link("unmasked", *checked, *driver, self.source)
        )
        if len(expected.split()) != len(programs):
            raise CheckFailed("unmasked", "digests are missing")
        if "host" in self.steps:
            masked = self.mask("host", settings)
            binary = self.link("host", *settings.flags(False), *driver, masked)
            compare("host", programs, expected, run("host", binary))
        if self.steps == ["host"]:
            return
        masked = self.mask("m4", settings)
        if "verify" in self.steps:
            self.verify(masked, settings)
        firmware = [*settings.flags(True), *self.board_flags(), *driver, masked]
        sim = self.build / "bin" / "mask-sim"
        if "m4" in self.steps:
            compare(
                "m4", programs, expected, run("m4", sim, self.link("m4", *firmware))
            )
        if "leak" in self.steps:
            image = self.link("leak", "-DLEAK_TEST=5", *firmware)
            options = ["--model", settings.model, "--jobs", "1", "--sites", "4"]
            run("leak", sim, "--leak", str(self.traces), "--control", *options, image)

    def verify(self, masked: Path, settings: Settings) -> None:
        """Undecided passes only at the limits in docs/mask-verify.md."""
        verifier = self.build / "bin" / "mask-verify"
        report = run("verify", verifier, masked, also_passes=UNDECIDED)
        for finding in re.findall(r"(?m)^  undecided .*\n(?:    .*\n)*", report):
            refreshed_twice = settings.order >= 4 and "word in common" in finding
            if settings.scheme != "toffoli" and not refreshed_twice:
                raise CheckFailed("verify", finding)

    def mask(self, target: str, settings: Settings) -> Path:
        output = self.folder / f"{target}.o"
        plugin = f"-fpass-plugin={self.build / 'libMaskPass.so'}"
        flags = [
            *settings.flags(target == "m4"),
            f"-{settings.level}",
            "-gline-tables-only",
        ]
        run(
            f"masking for {target}",
            *self.clang,
            plugin,
            *flags,
            "-c",
            self.source,
            "-o",
            output,
        )
        return output

    def link(self, step: str, *inputs: str | Path) -> Path:
        output = self.folder / f"{step}.elf"
        run(f"linking for {step}", *self.clang, "-fuse-ld=lld", *inputs, "-o", output)
        return output

    def board_flags(self) -> list[str | Path]:
        if not self.board:
            for source in sorted(BOARD.glob("*.c")):
                self.board.append(self.folder / f"{source.stem}.o")
                run(
                    "board", *self.clang, *M4, "-O2", "-c", source, "-o", self.board[-1]
                )
        return ["-O1", "-nostdlib", f"-I{BOARD}", "-T", BOARD / "link.ld", *self.board]


def compare(step: str, programs: list[Program], expected: str, printed: str) -> None:
    digests = [line for line in printed.splitlines() if line.isdigit()]
    digests += ["nothing"] * (len(programs) - len(digests))
    for program, right, found in zip(programs, expected.split(), digests, strict=True):
        if found != right:
            raise CheckFailed(step, f"{program.name} gives {found}, not {right}")
