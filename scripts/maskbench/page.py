"""The tables of docs/benchmarks.md."""

from collections.abc import Sequence

from . import ROOT, catalog
from .campaign import (
    EMPTY,
    LOW_ORDERS,
    MAIN,
    ORDERS,
    OTHER,
    SOME_ORDERS,
    UNFUSED,
    VERIFIED_ORDERS,
    jobs_of,
)
from .catalog import Benchmark
from .circuits import Circuit, circuit_table, read_circuits
from .config import Config
from .grids import by_shares, field, grid
from .markdown import fill, table
from .measure import Cost
from .peers import PEERS, best_peer
from .plots import draw_plots
from .results import FAILED, FOLDER, RESULTS, Results
from .schemes import scheme_tables
from .scorecard import scorecard
from .toolchain import Toolchain

BOTH = [*MAIN, *catalog.BIT]


def verify_seconds(_: Benchmark, __: Config, cost: Cost) -> str:
    return "" if cost.verify_seconds is None else f"{cost.verify_seconds:.2f}"


class Tables:
    def __init__(self, results: Results, circuits: dict[str, Circuit]) -> None:
        self.results, self.circuits = results, circuits

    def default(self, benchmark: Benchmark, config: Config) -> Cost | None:
        """The library's own form, with only the order taken from `config`."""
        if benchmark in catalog.UNTUNED:
            benchmark = catalog.find(benchmark.family)
        return self.results.cost(benchmark, Config(config.order))

    def relative(self, benchmark: Benchmark, config: Config, cost: Cost) -> str:
        base = self.default(benchmark, config)
        return f"{cost.cycles:,}" + (
            f" ({cost.cycles / base.cycles:.2f})" if base else ""
        )

    def trade(self, benchmark: Benchmark, config: Config, cost: Cost) -> str:
        base = self.default(benchmark, config)
        if not base:
            return ""
        code = cost.code_bytes - base.code_bytes
        return f"{cost.cycles / base.cycles - 1:+.0%}, {code:+,} B"

    def over_floor(self, benchmark: Benchmark, config: Config, cost: Cost) -> str:
        circuit = self.circuits.get(str(benchmark))
        return f"{cost.cycles / circuit.floor(config.shares):.2f}" if circuit else ""

    def peer(
        self, name: str, benchmarks: Sequence[Benchmark], rng: str = "fast"
    ) -> str:
        def cell(benchmark: Benchmark, config: Config, cost: Cost) -> str:
            peer = best_peer(name, benchmark, config.shares, rng)
            return f"{peer.cycles:,} ({peer.cycles / cost.cycles:.2f})" if peer else ""

        orders = sorted({*ORDERS[1:], 9})
        known = [
            (b, d) for b in benchmarks for d in orders if best_peer(name, b, d + 1, rng)
        ]
        columns = by_shares(sorted({d for _, d in known}), Config(rng=rng))
        return grid(self.results, [*dict.fromkeys(b for b, _ in known)], columns, cell)

    def aead(self) -> str:
        def cell(benchmark: Benchmark, config: Config) -> object:
            empty = self.results.cost(benchmark, config, EMPTY)
            each = self.results.cycles_per_byte(benchmark, config)
            if not (empty and each):
                return self.results.outcome(benchmark, config, EMPTY)
            return f"{empty.cycles:,} + {round(each):,}/B"

        columns = {"2, transition": Config(1, "transition")} | by_shares(SOME_ORDERS)
        rows = ([b.name, *(cell(b, c) for c in columns.values())] for b in catalog.AEAD)
        return table(["Shares", *columns], rows)

    def parts(self) -> dict[str, str]:
        every, masked, library = (
            by_shares(ORDERS),
            by_shares(ORDERS[1:]),
            [*MAIN, *OTHER, *catalog.BIT],
        )
        others = (
            f"{title}:\n\n{self.peer(name, MAIN)}"
            for name, title in PEERS.items()
            if name != "tornado"
        )
        return {
            "word cycles": grid(self.results, [*MAIN, *OTHER], every, field("cycles")),
            "bit cycles": grid(
                self.results, catalog.BIT, by_shares(ORDERS[:-1]), field("cycles")
            ),
            "aead": self.aead(),
            "tornado": self.peer("tornado", BOTH),
            "tornado polling": self.peer("tornado", MAIN, "polling"),
            "hand-written": "\n\n".join(others),
            "floor": grid(self.results, BOTH, masked, self.over_floor),
            "transition": grid(
                self.results,
                library,
                by_shares(ORDERS[1:], Config(model="transition")),
                self.relative,
            ),
            "polling": grid(
                self.results,
                BOTH,
                by_shares(SOME_ORDERS, Config(rng="polling")),
                self.relative,
            ),
            "software": grid(
                self.results,
                BOTH,
                by_shares(SOME_ORDERS, Config(rng="software")),
                self.relative,
            ),
            "random words": grid(self.results, library, masked, field("random_words")),
            "stack": grid(self.results, library, every, field("stack_bytes")),
            "code": grid(self.results, library, every, field("code_bytes")),
            "size": grid(
                self.results, MAIN, by_shares(LOW_ORDERS, Config(level="s")), self.trade
            ),
            "fusion": grid(
                self.results,
                BOTH,
                by_shares((3, 7), Config(defines=UNFUSED)),
                self.trade,
            ),
            "untuned": grid(
                self.results, catalog.UNTUNED, by_shares(SOME_ORDERS), self.relative
            ),
            "compile times": grid(
                self.results,
                library,
                masked,
                lambda _, __, c: f"{c.compile_seconds:.1f}",
            ),
            "verification times": grid(
                self.results,
                BOTH,
                by_shares(VERIFIED_ORDERS, Config(model="transition")),
                verify_seconds,
            ),
        }


def regenerate(tools: Toolchain, benchmarks: list[Benchmark]) -> bool:
    """Measures these again and keeps the others' figures. False if any failed."""
    results = Results()
    if RESULTS.exists():
        results.load()
    jobs = [job for benchmark in benchmarks for job in jobs_of(benchmark)]
    results.measure(tools, jobs)
    FOLDER.mkdir(exist_ok=True)
    results.save()

    circuits = read_circuits(tools)
    fill(ROOT / "docs" / "ciphers.md", {"circuits": circuit_table(circuits)})
    fill(
        ROOT / "docs" / "benchmarks.md",
        scorecard(results) | Tables(results, circuits).parts() | scheme_tables(results),
    )
    draw_plots(results, circuits)
    return all(results.outcomes[str(job)] != FAILED for job in jobs)
