"""The committed table of cycles that the tests hold the compiler to."""

import functools
from dataclasses import replace

from . import ROOT, catalog
from .campaign import (
    EMPTY_POOL,
    FULL_POOL,
    HEADLINE,
    HEADLINE_ABOVE_TWO,
    LINEAR,
    MAIN,
    POLLED,
    Job,
)
from .config import Config
from .measure import in_parallel, measure
from .toolchain import Toolchain

TABLE = ROOT / "test" / "Ciphers" / "Inputs" / "cycles.tsv"


def jobs() -> list[Job]:
    """Few, since each costs a compilation, but every form of code is among them."""
    forms = (Config(1), Config(1, "transition"), Config(3), Config(31))
    ascon, gift = catalog.find("ascon"), catalog.find("gift")
    pooled = [replace(EMPTY_POOL, order=order) for order in (2, 3)]
    return [
        *(Job(benchmark, LINEAR) for benchmark in HEADLINE),
        *(Job(benchmark, c) for benchmark in HEADLINE_ABOVE_TWO for c in pooled),
        Job(catalog.find("ace"), EMPTY_POOL),
        Job(ascon, replace(FULL_POOL, order=2)),
        Job(ascon, replace(LINEAR, level="s")),
        Job(gift, replace(POLLED, level="s")),
        *(Job(benchmark, config) for benchmark in MAIN for config in forms),
        *(Job(benchmark, Config(3)) for benchmark in catalog.BIT),
        Job(catalog.find("ascon-aead128"), Config(1, "transition")),
    ]


@functools.cache
def recorded() -> dict[str, int]:
    rows = (line.split() for line in TABLE.read_text("utf-8-sig").splitlines())
    return {row[0]: int(row[1]) for row in rows if row and row[0] != "#"}


def renew(tools: Toolchain) -> None:
    before = recorded() if TABLE.exists() else {}
    lines = ["# Written by scripts/bench --renew-cycles."]
    costs = in_parallel(lambda job: measure(tools, job.benchmark, job.config), jobs())
    for job, cost in zip(map(str, jobs()), costs, strict=True):
        lines.append(f"{job}\t{cost.cycles}")
        if before.get(job, cost.cycles) != cost.cycles:
            print(f"{job}: {cost.cycles / before[job] - 1:+.1%}")
    TABLE.write_text("\n".join(lines) + "\n")
