"""Other implementations' figures."""

import csv
import functools
from dataclasses import dataclass

from . import PACKAGE
from .catalog import Benchmark


@dataclass(frozen=True)
class Peer:
    name: str
    cycles: int
    stack_bytes: int | None


@functools.cache
def peer_rows(name: str = "peers.tsv") -> list[dict[str, str]]:
    lines = (PACKAGE / name).read_text().splitlines()
    data = (line for line in lines if not line.startswith("#"))
    return list(csv.DictReader(data, delimiter="\t"))


def best_peer(
    name: str, benchmark: Benchmark, shares: int, rng: str = "fast"
) -> Peer | None:
    """The fastest version of that implementation that does the same work."""
    if benchmark.name.removesuffix("-untuned").removesuffix("-64") != benchmark.family:
        return None
    rows = [
        row
        for row in peer_rows()
        if row["peer"].startswith(name)
        and (row["primitive"], row["shares"], row["rng"])
        == (benchmark.family, str(shares), rng)
        and row["slicing"].startswith("bitsliced") == (benchmark.slicing == "bit")
    ]
    if not rows:
        return None
    row = min(rows, key=lambda row: int(row["cycles"]))
    stack = row["stack_bytes"]
    return Peer(name, int(row["cycles"]), int(stack) if stack.isdigit() else None)


PEERS = {
    "tornado": "Tornado",
    "lightweight-crypto": "lightweight-crypto",
    "pyjamask-asm": "Pyjamask assembly",
    "ascon-c": "ascon-c",
    "goudarzi-rivain": "Goudarzi-Rivain",
}


@dataclass(frozen=True)
class ClosestPeer:
    """The fastest masked code for the same work that has been measured."""

    name: str
    cycles: int
    leaks: str


def closest_peer(benchmark: Benchmark, shares: int) -> ClosestPeer | None:
    for row in peer_rows("closest.tsv"):
        if (row["cipher"], row["shares"]) == (str(benchmark), str(shares)):
            return ClosestPeer(row["peer"], int(row["cycles"]), row["leaks"])
    return None
