"""Each speed target, with the figures that meet or miss it."""

import statistics
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from . import catalog
from .campaign import MAIN, ORDERS, jobs_of
from .catalog import Benchmark
from .config import Config
from .markdown import table
from .measure import Cost
from .peers import PEERS, TARGETS, TORNADO_FIVE, Target, best_peer
from .results import Results

# None where a measurement failed, which counts as a miss.
Figures = dict[str, float | None]


@dataclass(frozen=True)
class Check:
    what: str
    figures: Figures
    bound: float
    at_most: bool = False
    mean: float | None = None

    def misses(self) -> list[str]:
        missed = []
        for name, x in self.figures.items():
            if x is None:
                missed.append(f"{name} (no figure)")
            elif x > self.bound if self.at_most else x < self.bound:
                missed.append(f"{name} ({x:.2f})")
        if (
            self.mean
            and self.known()
            and statistics.geometric_mean(self.known()) < self.mean
        ):
            missed.append("the mean")
        return missed

    def known(self) -> list[float]:
        return [x for x in self.figures.values() if x is not None]

    def row(self) -> list[str]:
        known, misses = self.known(), self.misses()
        goal = f"{'≤' if self.at_most else '≥'} {self.bound:g}"
        ends = dict.fromkeys(f"{x:.2f}" for x in sorted(known)[:1] + sorted(known)[-1:])
        measured = " to ".join(ends)
        if self.mean and known:
            goal += f", mean ≥ {self.mean:g}"
            measured += f", mean {statistics.geometric_mean(known):.2f}"
        if len(misses) > 6:
            misses[5:] = [f"and {len(misses) - 5} more of {len(self.figures)}"]
        return [
            self.what,
            goal,
            measured,
            f"**missed**: {', '.join(misses)}" if misses else "met",
        ]


def against_peer(results: Results, target: Target, shares: int) -> Check:
    figures: Figures = {}
    for name in target.ciphers:
        benchmark = catalog.find(name, target.slicing)
        cost = results.cost(benchmark, Config(shares - 1, target.model))
        peer = best_peer(target.peer, benchmark, shares + target.extra_shares)
        figures[name] = peer.cycles / cost.cycles if peer and cost else None
    what = f"{PEERS[target.peer]}, `{target.slicing}`, {shares} shares"
    if target.extra_shares:
        what += (
            f" in the {target.model} model against its {shares + target.extra_shares}"
        )
    return Check(what, figures, target.each, mean=target.mean)


def other_checks(results: Results) -> Iterator[Check]:
    def over(
        benchmarks: Iterable[Benchmark],
        configs: list[Config],
        figure: Callable[[Benchmark, Config, Cost], float | None],
    ) -> Figures:
        figures: Figures = {}
        for benchmark in benchmarks:
            for config in configs:
                name = benchmark.label
                name += f" at {config.shares}" if len(configs) > 1 else ""
                cost = results.cost(benchmark, config)
                figures[name] = figure(benchmark, config, cost) if cost else None
        return figures

    def slowdown(benchmark: Benchmark, config: Config, cost: Cost) -> float | None:
        library = catalog.find(benchmark.family, benchmark.slicing)
        base = results.cost(library, Config(config.order))
        return cost.cycles / base.cycles if base else None

    def waiting(_: Benchmark, config: Config, cost: Cost) -> float:
        return cost.cycles / (config.period * cost.random_words)

    def stack(benchmark: Benchmark, config: Config, cost: Cost) -> float | None:
        peer = best_peer("tornado", benchmark, config.shares)
        return (
            cost.stack_bytes / peer.stack_bytes if peer and peer.stack_bytes else None
        )

    def shrinking(benchmark: Benchmark, config: Config, cost: Cost) -> float | None:
        base = results.cost(benchmark, Config(config.order))
        return cost.code_bytes / base.code_bytes if base else None

    five = [catalog.find(name) for name in TORNADO_FIVE]
    seven = [b for b in MAIN if best_peer("tornado", b, 4)]
    masked = [Config(order) for order in ORDERS[1:]]
    limits = [
        (
            "Transition model over value model, 2 shares",
            over([*MAIN, *catalog.BIT], [Config(1, "transition")], slowdown),
            1.5,
        ),
        (
            "Polled generator: cycles over the wait, 8 and 32 shares",
            over(five, [Config(d, rng="polling") for d in (7, 31)], waiting),
            1.1,
        ),
        (
            "Untuned C over the library's, 2 to 32 shares",
            over(catalog.UNTUNED, [Config(d) for d in (1, 3, 7, 31)], slowdown),
            1.25,
        ),
        (
            "Stack over Tornado's, from 4 shares",
            over(seven, [Config(d) for d in (3, 7, 15, 31, 127)], stack)
            | over(catalog.BIT, [Config(3)], stack),
            0.5,
        ),
        (
            "Code of a `word` cipher at -O2, KiB",
            over(MAIN, masked, lambda _, __, cost: cost.code_bytes / 1024),
            16,
        ),
        (
            "Code at -Os over -O2, 4 shares",
            over(MAIN, [Config(3, level="s")], shrinking),
            0.9,
        ),
        ("Compile time with proof, seconds", slowest_compilations(results), 10),
    ]
    for what, figures, bound in limits:
        yield Check(what, figures, bound, at_most=True)


def slowest_compilations(results: Results) -> Figures:
    figures: Figures = {}
    for benchmark in catalog.LIBRARY:
        costs = (
            results.cost(benchmark, j.config, j.vector) for j in jobs_of(benchmark)
        )
        figures[str(benchmark)] = max(
            (c.compile_seconds for c in costs if c), default=None
        )
    return figures


def scorecard(results: Results) -> dict[str, str]:
    peers = [against_peer(results, t, shares) for t in TARGETS for shares in t.shares]
    tail = ("Target", "Measured", "Result")
    return {
        "peer targets": table(
            ("Peer's cycles over ours", *tail), (c.row() for c in peers), 4
        ),
        "other targets": table(
            ("Figure", *tail), (c.row() for c in other_checks(results)), 4
        ),
    }
