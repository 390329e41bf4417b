"""The tables of the README: what ships, beside the closest peers."""

from dataclasses import replace

from .campaign import (
    EMPTY_POOL,
    FULL_POOL,
    HEADLINE,
    HEADLINE_ABOVE_TWO,
    LINEAR,
    Job,
)
from .catalog import Benchmark
from .config import STM32F4_PERIOD, Config
from .grids import Columns, cells, field
from .markdown import table
from .peers import closest_peer
from .results import Results

TITLES = {
    "aes": "AES-128",
    "aes-2": "AES-128, two blocks",
    "gift": "GIFT-128",
    "keccak": "Keccak-f[1600]",
}
PEER_HEADS = ("Leaks", "Closest peer", "Its cycles", "It leaks")


def leaks(results: Results, job: Job) -> str:
    t_test, proof = results.t_tests.get(str(job)), results.proofs.get(str(job))
    if t_test == "leaks" or (proof and proof.verdict == "flawed"):
        return "**yes**"
    if t_test != "clean":
        return "not tested"
    return "no, verified" if proof and proof.verdict == "secure" else "none found"


def row(results: Results, cipher: Benchmark, columns: Columns) -> list[object]:
    """The first column's code is the one that is checked."""
    config = next(iter(columns.values()))
    peer = closest_peer(cipher, config.shares)
    return [
        TITLES.get(cipher.name, cipher.name.title()),
        *cells(results, cipher, columns, field("cycles")),
        leaks(results, Job(cipher, config)),
        *((peer.name, peer.cycles, peer.leaks) if peer else ("", "", "")),
    ]


def pooled(order: int) -> dict[str, Config]:
    return {
        "Pool empty": replace(EMPTY_POOL, order=order),
        "Pool full": replace(FULL_POOL, order=order),
    }


def headline_tables(results: Results) -> dict[str, str]:
    two = {
        "`-O2`": LINEAR,
        "`-Os`": replace(LINEAR, level="s"),
        "Period 140": replace(LINEAR, period=STM32F4_PERIOD),
    }
    more = []
    for cipher in HEADLINE_ABOVE_TWO:
        for order in (2, 3):
            name, *rest = row(results, cipher, pooled(order))
            more.append([f"{name}, {order + 1} shares", *rest])
    return {
        "two shares": table(
            ["Two shares", *two, *PEER_HEADS],
            (row(results, cipher, two) for cipher in HEADLINE),
        ),
        "more shares": table(["More shares", *pooled(2), *PEER_HEADS], more),
    }
