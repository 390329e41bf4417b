"""Tables with a row for each benchmark and a column for each setting."""

import statistics
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from .catalog import Benchmark
from .config import Config
from .markdown import table
from .measure import Cost
from .results import Results

Cell = Callable[[Benchmark, Config, Cost], object]
Columns = dict[str, Config]


def by_shares(orders: Iterable[int], base: Config | None = None) -> Columns:
    return {str(d + 1): replace(base or Config(), order=d) for d in orders}


def field(name: str) -> Cell:
    return lambda _, __, cost: getattr(cost, name)


def cells(
    results: Results, benchmark: Benchmark, columns: Columns, cell: Cell
) -> list[object]:
    """Where there is no cost, the reason stands in its place."""
    outcomes = ((c, results.outcome(benchmark, c)) for c in columns.values())
    return [cell(benchmark, c, o) if isinstance(o, Cost) else o for c, o in outcomes]


def grid(
    results: Results,
    benchmarks: Sequence[Benchmark],
    columns: Columns,
    cell: Cell,
    corner: str = "Shares",
) -> str:
    rows = ([b.label, *cells(results, b, columns, cell)] for b in benchmarks)
    return table([corner, *columns], rows)


def ratio(cost: Cost | None, base: Cost | None) -> float | None:
    return cost.cycles / base.cycles if cost and base else None


def mean(ratios: Iterable[float | None]) -> str:
    """Geometric. Empty unless all are known, since a part would mislead."""
    given = list(ratios)
    known = [each for each in given if each]
    if not known or len(known) < len(given):
        return ""
    return f"{statistics.geometric_mean(known):.2f}"
