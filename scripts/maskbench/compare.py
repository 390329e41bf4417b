"""Prints chosen benchmarks beside the peers."""

from pathlib import Path

from . import BenchError
from .catalog import Benchmark
from .config import Config
from .measure import DoesNotFitError, default_workload, in_parallel, measure
from .peers import PEERS, best_peer, closest_peer
from .toolchain import Toolchain

COLUMNS = "{:<24} {:>5} {:>11} {:>9} {:>6} {:>6} {:>5}  {}"


def ratios(benchmark: Benchmark, config: Config, cycles: int) -> str:
    if config.lanes != 32:
        return ""
    peers = (best_peer(name, benchmark, config.shares, config.rng) for name in PEERS)
    theirs = {peer.name: peer.cycles for peer in peers if peer}
    if closest := closest_peer(benchmark, config.shares):
        theirs.setdefault(closest.name, closest.cycles)
    parts = (f"{name} {each / cycles:.2f}" for name, each in theirs.items())
    return ", ".join(parts)


def compare(
    tools: Toolchain, jobs: list[tuple[Benchmark, Config]], vectors: Path | None
) -> bool:
    """Whether every job that fits the RAM ran and was right."""

    def describe(job: tuple[Benchmark, Config]) -> tuple[str, bool]:
        benchmark, config = job
        start = f"{benchmark!s:<24} {config.order:>5}"
        workload = default_workload(benchmark, config, vectors)
        try:
            cost = measure(tools, benchmark, config, workload)
        except DoesNotFitError:
            return f"{start}  does not fit in RAM", True
        except BenchError as error:
            return f"{start}  {error}", False
        figures = (cost.cycles, cost.random_words, cost.stack_bytes, cost.code_bytes)
        seconds = f"{cost.compile_seconds:.1f}"
        against = ratios(benchmark, config, cost.cycles)
        return COLUMNS.format(
            str(benchmark), config.order, *figures, seconds, against
        ), True

    heads = ("cipher", "order", "cycles", "random", "stack", "code", "cc s")
    print(COLUMNS.format(*heads, "peer's cycles over ours"))
    all_right = True
    for line, right in in_parallel(describe, jobs):
        print(line.rstrip(), flush=True)
        all_right &= right
    return all_right
