"""What the probing checker finds in each cipher."""

import json
from dataclasses import dataclass
from pathlib import Path

from . import BenchError, catalog
from .catalog import Benchmark
from .config import RNG_MACROS
from .firmware import INCLUDE, source_key
from .markdown import table
from .measure import in_parallel
from .toolchain import Toolchain, run


@dataclass(frozen=True)
class Circuit:
    """Counts are per call, on 32-bit words."""

    ands: int
    xors: int
    refreshes: int
    output_refreshes: int
    verdict: str
    model: str

    def floor(self, n: int) -> int:
        """One cycle for each operation and random word that ISW needs on n shares."""
        return self.ands * (n * n + 2 * n * (n - 1) + n * (n - 1) // 2) + self.xors * n


def read_circuit(tools: Toolchain, benchmark: Benchmark) -> Circuit:
    checker, source = tools.tool("mask-check"), benchmark.sources[0]

    def make(folder: Path) -> None:
        # With any slower generator, PINI products would stand for refreshes.
        ready = (f"-D{macro}" for macro in RNG_MACROS["fast"])
        done = run([checker, "--json", "--fix", INCLUDE, *ready, source], check=False)
        if not done.stdout.startswith("{"):
            raise BenchError(f"mask-check failed on {source}:\n{done.stderr}")
        (folder / "report.json").write_text(done.stdout)

    folder = tools.cached([checker, *source_key(source)], make)
    report = json.loads((folder / "report.json").read_text())
    facts = report["circuits"][0]["compiler"] | {"verdict": report["verdict"]}
    return Circuit(**{name: facts[name] for name in Circuit.__annotations__})


def read_circuits(tools: Toolchain) -> dict[str, Circuit]:
    benchmarks = [*catalog.WORD, *catalog.BIT]
    circuits = in_parallel(lambda benchmark: read_circuit(tools, benchmark), benchmarks)
    return dict(zip(map(str, benchmarks), circuits, strict=True))


def circuit_table(circuits: dict[str, Circuit]) -> str:
    heads = (
        "Cipher",
        "Slicing",
        "Verdict",
        "Model",
        "ANDs",
        "XORs",
        "Refreshes",
        "Of outputs",
    )
    rows = (
        (
            *name.split("/"),
            c.verdict,
            c.model,
            c.ands,
            c.xors,
            c.refreshes,
            c.output_refreshes,
        )
        for name, c in circuits.items()
    )
    return table(heads, rows, 4)
