# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Masks random C programs, compares them with their unmasked builds on the host
and in the emulator, verifies them, and tests them for leakage."""

import argparse
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from .checks import ROOT, Checker, CheckFailed, Settings, source_of
from .programs import Program, Statement

STEPS = ["host", "verify", "m4", "leak"]


def failure_of(
    checker: Checker, batch: list[Program], settings: Settings
) -> CheckFailed | None:
    try:
        checker.check(batch, settings)
    except CheckFailed as failure:
        return failure
    return None


def culprits(
    checker: Checker, batch: list[Program], settings: Settings
) -> Iterator[tuple[list[Program], CheckFailed]]:
    """The failing programs, one by one unless they fail only together."""
    failure = failure_of(checker, batch, settings)
    if failure is None:
        return
    found = False
    if len(batch) > 1:
        named = [p for p in batch if re.search(rf"{p.name}(?!\d)", failure.detail)]
        first = named[:1] or batch[: len(batch) // 2]
        for part in first, [p for p in batch if p not in first]:
            for culprit in culprits(checker, part, settings):
                found = True
                yield culprit
    if not found:
        yield batch, failure


def reduce(checker: Checker, program: Program, settings: Settings, step: str) -> None:
    """Deletes each statement without which the same step still fails."""

    def prune(statements: list[Statement]) -> None:
        for index in reversed(range(len(statements))):
            statement = statements.pop(index)
            failure = failure_of(checker, [program], settings)
            if failure is None or failure.step != step:
                statements.insert(index, statement)
                prune(statement.body)

    for function in reversed(program.functions):
        prune(function.body)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="fuzz-programs",
        description=__doc__,
        epilog="example: scripts/fuzz-programs --count 5000",
    )
    add = parser.add_argument
    add("--count", type=positive, default=100, help="programs to try (100)")
    add("--seed", type=int, default=0, help="that of the first; the rest follow (0)")
    add("--batch", type=positive, default=25, help="programs in one file (25)")
    add("--traces", type=positive, default=400, help="for the leakage test (400)")
    add("--steps", nargs="+", choices=STEPS, default=STEPS, help="checks to make (all)")
    add(
        "--settings",
        type=Settings.parse,
        metavar="ORDER,MODEL,SCHEME,RNG,LEVEL[,rotated]",
        help="such as 1,value,isw,fast,O2 (drawn for each batch)",
    )
    add("--reduce", action="store_true", help="shrink and print each failing program")
    add("--print", action="store_true", help="only print the programs")
    add(
        "--build",
        type=Path,
        default=os.environ.get("MASKPASS_BUILD_DIR", ROOT / "build"),
        help="a finished build (build/)",
    )
    version = re.search(
        r"MaskPass VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text()
    )
    add("--version", action="version", version=f"%(prog)s {version and version[1]}")
    arguments = parser.parse_args()
    if arguments.seed < 0:
        parser.error("--seed must not be negative")
    if not arguments.print and not (arguments.build / "libMaskPass.so").exists():
        parser.error(
            f"no plugin in {arguments.build}: run scripts/setup build, or pass --build"
        )
    return arguments


def main() -> int:
    arguments = parse_arguments()
    seeds = range(arguments.seed, arguments.seed + arguments.count)
    if arguments.print:
        print(source_of([Program(seed) for seed in seeds]), end="")
        return 0
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        checker = Checker(
            arguments.build, Path(folder), arguments.steps, arguments.traces
        )
        for start in range(0, len(seeds), arguments.batch):
            batch = [Program(seed) for seed in seeds[start : start + arguments.batch]]
            settings = arguments.settings or Settings.drawn(batch[0].seed)
            for programs, failure in culprits(checker, batch, settings):
                failed += len(programs)
                which = f"--seed {programs[0].seed} --count {len(programs)}"
                print(f"FAILED {which} --settings {settings}\n{failure}")
                if arguments.reduce and len(programs) == 1:
                    reduce(checker, programs[0], settings, failure.step)
                    print(source_of(programs))
            print(f"{start + len(batch)} programs, {failed} failed", flush=True)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
