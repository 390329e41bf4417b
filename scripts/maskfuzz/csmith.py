# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Makes some variables of Csmith's programs secret, masks the programs, and
compares them with their unmasked builds. A refusal passes; a mismatch or a
crash fails. A compile that runs out of time is listed as slow."""

import argparse
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, count, islice
from pathlib import Path

from .csmith_source import csmith, with_secrets
from .options import parse_with_common_options, positive
from .toolchain import HERE, M4, CheckFailed, OutOfTime, Settings, Toolchain, Words

HEADER = '#include "csmith_entry.h"\n'
TARGETS = ["host", "m4"]
# Seeds in a row that share a target.
BATCH = 150
CONSTRUCTS = {
    "pointers": r"\*[lp]_\d+|\*\(\*w->",
    "structs": r"struct S\d",
    "unions": r"union U\d",
    "bit-fields": r"f\d+ : \d",
}


def refusal_in(failure: CheckFailed) -> str | None:
    """The compiler's reason, if it stopped on purpose."""
    crashed = r"internal error|Stack dump|PLEASE submit|error in backend|fatal error"
    # The second form is clang's when its input is IR.
    located = r"\S+:\d+:\d+: error: |error: \S+ in function .*?\): "
    error = re.search(rf"(?m)^(?:{located})(.*)", failure.text)
    if failure.status != 1 or not error or re.search(crashed, failure.text):
        return None
    return re.sub(r"'[^']*'", "...", error[1]).split(";")[0]


class Campaign:
    def __init__(self, tools: Toolchain, arguments: argparse.Namespace) -> None:
        self.tools, self.include = tools, f"-I{arguments.headers}"
        self.seconds: int = arguments.seconds
        self.fixed: Settings | None = arguments.settings
        self.counts: Counter[str] = Counter()
        self.refusals: Counter[str] = Counter()
        self.target = TARGETS[0]

    def settings(self, seed: int) -> Settings:
        return self.fixed or Settings.drawn(seed)

    def fail(self, seed: int, failure: CheckFailed, outcome: str = "failed") -> None:
        self.counts[outcome] += 1
        where = f"--targets {self.target} --settings {self.settings(seed)}"
        print(f"{outcome.upper()} --seeds {seed} {where}\n{failure}", flush=True)

    def results(
        self, seeds: list[int], masked: bool, inputs: Callable[[list[int]], Words]
    ) -> Iterator[tuple[int, list[str] | CheckFailed]]:
        """Each program's digests. One that stops the run is found by halving."""
        if not seeds:
            return
        names = [f"csmith{seed}" for seed in seeds]
        entries = [f"MASK_ENTRY({name})" if masked else name for name in names]
        table = self.tools.write(
            "table.c",
            "#include <maskpass/shares.h>\n"
            + "".join(f"void {entry}(void);\n" for entry in entries)
            + f"void (*const programs[])(void) = {{{', '.join(entries)}, 0}};\n"
            + "const char *const names[] = {"
            + "".join(f'"{name}", ' for name in names)
            + "0};\n",
        )
        order = self.settings(seeds[0]).order
        flags = [f"-DMASK_ORDER={order}" if masked else "-DMASK_DISABLE"]
        if self.target == "m4":
            flags += M4
        driver = self.tools.compiled(*flags, HERE / "csmith_driver.c")
        step = self.target if masked else "unmasked"
        try:
            words = [*flags, driver, table, *inputs(seeds)]
            printed = self.tools.output_of(step, self.target, *words)
        except CheckFailed as failure:
            if len(seeds) == 1:
                yield seeds[0], failure
                return
            yield from self.results(seeds[: len(seeds) // 2], masked, inputs)
            yield from self.results(seeds[len(seeds) // 2 :], masked, inputs)
            return
        lines = dict(re.findall(r"(?m)^csmith(\d+) (.*)", printed))
        for seed in seeds:
            yield seed, lines.get(str(seed), "nothing").split()

    def expected(self, texts: dict[int, str]) -> Iterator[tuple[int, list[str]]]:
        """The unmasked results of the programs that are worth masking.

        They come from the same target, since the width of `long` changes them.
        """

        def source(seeds: list[int]) -> Words:
            text = HEADER + "".join(texts[seed] for seed in seeds)
            return [self.include, self.tools.write("plain.c", text)]

        for seed, digests in self.results(list(texts), False, source):
            if isinstance(digests, CheckFailed):
                self.fail(seed, digests)
            elif digests[-1] == "long":
                self.counts["long"] += 1
            elif len(set(digests[::2])) == 1:
                self.counts["idle"] += 1
            else:
                yield seed, digests

    def mask(self, seed: int, text: str) -> tuple[Path, str] | None:
        source = self.tools.write(f"csmith{seed}.c", HEADER + text)
        flags = [self.include, "-Rpass=mask", "-fno-caret-diagnostics"]
        try:
            return self.tools.mask(
                self.target, self.settings(seed), [source], *flags, seconds=self.seconds
            )
        except CheckFailed as failure:
            if isinstance(failure, OutOfTime):
                self.fail(seed, failure, "slow")
            elif reason := refusal_in(failure):
                self.counts["refused"] += 1
                self.refusals[reason] += 1
            else:
                self.fail(seed, failure)
            return None

    def check(self, seeds: list[int], wanted: int) -> None:
        texts = {}
        for seed in seeds:
            if text := with_secrets(csmith(seed, self.tools.folder), seed):
                texts[seed] = text
        self.counts["unfit"] += len(seeds) - len(texts)
        expected = dict(self.expected(texts))
        tried = ((seed, self.mask(seed, texts[seed])) for seed in expected)
        masked = dict(islice(((seed, made) for seed, made in tried if made), wanted))
        by_order: dict[int, list[int]] = {}
        for seed in masked:
            by_order.setdefault(self.settings(seed).order, []).append(seed)
        for seed, digests in chain.from_iterable(
            self.results(group, True, lambda some: [masked[seed][0] for seed in some])
            for group in by_order.values()
        ):
            if isinstance(digests, CheckFailed):
                self.fail(seed, digests)
            elif digests != expected[seed]:
                found, right = " ".join(digests), " ".join(expected[seed])
                self.fail(
                    seed, CheckFailed(self.target, f"gives {found}\n  not {right}")
                )
            else:
                self.accept(texts[seed], masked[seed][1])

    def accept(self, text: str, remarks: str) -> None:
        self.counts["accepted"] += 1
        self.counts[self.target] += 1
        self.counts["gates"] += bool(re.search(r", [1-9]\d* ANDs", remarks))
        code = text.partition("struct world")[2]
        for construct, pattern in CONSTRUCTS.items():
            where = text if construct == "bit-fields" else code
            self.counts[construct] += bool(re.search(pattern, where))

    def progress(self) -> str:
        outcomes = "accepted", "refused", "unfit", "idle", "long", "slow", "failed"
        return ", ".join(f"{self.counts[outcome]} {outcome}" for outcome in outcomes)

    def summary(self) -> Iterator[str]:
        for reason, times in self.refusals.most_common():
            yield f"{times} refused: {reason}"
        yield "of those accepted: " + ", ".join(
            [f"{self.counts[target]} on {target}" for target in TARGETS]
            + [f"{self.counts[what]} with {what}" for what in ("gates", *CONSTRUCTS)]
        )
        yield f"in all: {self.progress()}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="fuzz-csmith",
        description=__doc__,
        epilog="example: scripts/fuzz-csmith --count 1000",
    )
    add = parser.add_argument
    add("--count", type=positive, default=50, help="programs to accept or fail (50)")
    add("--targets", nargs="+", choices=TARGETS, default=TARGETS, help="in turn (both)")
    add("--seconds", type=positive, default=4, help="CPU time for one compile (4)")
    add(
        "--headers",
        type=Path,
        default="/usr/include/csmith",
        help="Csmith's headers (/usr/include/csmith)",
    )
    arguments = parse_with_common_options(parser)
    if not shutil.which("csmith") or not (arguments.headers / "safe_math.h").exists():
        parser.error("install csmith and libcsmith-dev, or pass --headers")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    seeds = iter(arguments.seeds or count(arguments.seed))
    wanted = len(arguments.seeds) if arguments.seeds else arguments.count
    with tempfile.TemporaryDirectory() as folder:
        if arguments.print:
            print(HEADER)
            for seed in islice(seeds, wanted):
                print(with_secrets(csmith(seed, Path(folder)), seed) or "")
            return 0
        tools = Toolchain(arguments.build, Path(folder))
        campaign = Campaign(tools, arguments)
        counts, barren = campaign.counts, 0
        for turn in count():
            done = counts["accepted"] + counts["failed"]
            if done >= wanted or not (batch := list(islice(seeds, BATCH))):
                break
            campaign.target = arguments.targets[turn % len(arguments.targets)]
            campaign.check(batch, wanted - done)
            print(campaign.progress(), flush=True)
            barren = barren + 1 if counts["accepted"] + counts["failed"] == done else 0
            if barren == 5:
                print(
                    f"FAILED: none of {barren * BATCH} programs in a row was accepted"
                )
                counts["failed"] += 1
                break
    print(*campaign.summary(), sep="\n")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
