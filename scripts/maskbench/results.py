"""The measurements behind the benchmark page, and the file that keeps them."""

import csv
import sys
from collections.abc import Iterable
from dataclasses import astuple, fields, replace

from . import ROOT, BenchError, catalog
from .campaign import ONE_BLOCK, TWO_BLOCKS, Job, is_verified, jobs_of
from .catalog import Benchmark
from .config import Config
from .measure import Cost, DoesNotFitError, in_parallel, measure, verify
from .toolchain import Toolchain
from .vectors import read_vectors

FOLDER = ROOT / "docs" / "benchmarks"
RESULTS = FOLDER / "results.tsv"

# Or why there is none: TOO_BIG or FAILED.
Outcome = Cost | str
TOO_BIG, FAILED = "no RAM", "failed"


class Results:
    """Outcomes by job, as in docs/benchmarks/results.tsv."""

    def __init__(self) -> None:
        self.outcomes: dict[str, Outcome] = {}

    def outcome(self, benchmark: Benchmark, config: Config, vector: int = 0) -> Outcome:
        return self.outcomes.get(str(Job(benchmark, config, vector)), "")

    def cost(
        self, benchmark: Benchmark, config: Config, vector: int = 0
    ) -> Cost | None:
        outcome = self.outcome(benchmark, config, vector)
        return outcome if isinstance(outcome, Cost) else None

    def cycles_per_byte(self, aead: Benchmark, config: Config) -> float | None:
        one, two = (self.cost(aead, config, v) for v in (ONE_BLOCK, TWO_BLOCKS))
        return (two.cycles - one.cycles) / 16 if one and two else None

    def load(self) -> None:
        with RESULTS.open(newline="", encoding="utf-8-sig") as file:
            rows = [row for row in csv.reader(file, delimiter="\t") if row]
        for job, *cells in rows[1:]:
            if cells[0].isdigit():
                cycles, words, stack, code = map(int, cells[:4])
                seconds = (float(cell) for cell in cells[4:] if cell != "-")
                self.outcomes[job] = Cost(cycles, words, stack, code, *seconds)
            else:
                self.outcomes[job] = cells[0]

    def save(self) -> None:
        rows: list[Iterable[object]] = [["job", *(f.name for f in fields(Cost))]]
        for job in (str(job) for b in catalog.ALL for job in jobs_of(b)):
            outcome = self.outcomes.get(job)
            if isinstance(outcome, Cost):
                rows.append([job, *("-" if x is None else x for x in astuple(outcome))])
            elif outcome:
                rows.append([job, outcome, *"-----"])
        with RESULTS.open("w", newline="") as file:
            csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)

    def measure(self, tools: Toolchain, jobs: list[Job]) -> None:
        def outcome(job: Job) -> Outcome:
            benchmark, config = job.benchmark, job.config
            vectors = read_vectors(benchmark.vectors)[job.vector :]
            try:
                cost = measure(tools, benchmark, config, benchmark.plan(vectors, 32))
                if is_verified(job):
                    return replace(
                        cost, verify_seconds=verify(tools, benchmark, config)
                    )
                return cost
            except DoesNotFitError:
                return TOO_BIG
            except BenchError as error:
                print(f"\n{job}: {error}", file=sys.stderr)
                return FAILED

        pairs = zip(jobs, in_parallel(outcome, jobs), strict=True)
        for done, (job, result) in enumerate(pairs, 1):
            self.outcomes[str(job)] = result
            if sys.stderr.isatty():
                print(f"\rmeasured {done} of {len(jobs)}", end="", file=sys.stderr)
        if sys.stderr.isatty():
            print(file=sys.stderr)
