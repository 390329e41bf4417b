"""scripts/demo: masks Ascon, runs it emulated, and shows what came of it."""

import argparse
import sys

from . import ROOT, BenchError, catalog
from .catalog import Benchmark
from .cli import version
from .config import Config
from .measure import assess_leakage, in_parallel, measure
from .peers import PEERS, best_peer
from .toolchain import Toolchain, set_up
from .vectors import read_vectors

CONFIG = Config(1, "transition")


def check_vectors(tools: Toolchain, cipher: Benchmark) -> None:
    vectors = read_vectors(cipher.vectors)
    for vector in vectors:
        measure(tools, cipher, CONFIG, cipher.plan([vector], 32))
    print(f"2. Vectors: all {len(vectors)} vectors are right on the emulated chip.\n")


def show_cost(tools: Toolchain, cipher: Benchmark) -> None:
    print("3. Cost of one permutation, in modelled cycles:")
    print("   shares  model        cycles  random words   stack    code  others")
    configs = [CONFIG, Config(1), Config(3), Config(31)]
    costs = in_parallel(lambda config: measure(tools, cipher, config), configs)
    for config, cost in zip(configs, costs, strict=True):
        peers = (best_peer(name, cipher, config.shares) for name in PEERS)
        others = [
            f"{PEERS[p.name]} {p.cycles:,}"
            for p in peers
            if p and config.model == "value"
        ]
        line = (
            f"   {config.shares:>6}  {config.model:<10} {cost.cycles:>8,} "
            f"{cost.random_words:>13,} {cost.stack_bytes:>5} B {cost.code_bytes:>5} B  "
        )
        print((line + ", ".join(others)).rstrip())


def show_leakage(tools: Toolchain, cipher: Benchmark, traces: int) -> bool:
    """Whether the masked code is clean and the control is not."""
    print(f"\n4. Leakage: first-order t-test on {traces:,} simulated traces, 2 shares,")
    print("   of values and of transitions in registers, buses and memory:")
    masked, control = in_parallel(
        lambda masks: assess_leakage(tools, cipher, CONFIG, traces, masks),
        (True, False),
    )
    for name, report in (("masks on ", masked), ("masks off", control)):
        verdict = {"clean": "no leak found", "leaks": "LEAKS"}.get(
            report["verdict"], "NOT CONSTANT TIME"
        )
        counts = f"{report.get('leaking', 0):,} of {report.get('samples', 0):,} samples"
        print(f"   {name}  {verdict} ({counts})")
    print(
        "   The second is the control: the same code, with a generator stuck at zero."
    )
    return masked["verdict"] == "clean" and control["verdict"] == "leaks"


def demonstrate(traces: int) -> bool:
    # Everything, since a newcomer goes on to the other tools and to installing.
    tools = Toolchain(set_up("demo"))
    cipher = catalog.find("ascon")
    source = cipher.sources[0].relative_to(ROOT)
    print(f"\n1. Masking {source}, which is plain C, for Cortex-M4 with")
    print("   clang -fpass-plugin=libMaskPass.so -DMASK_ORDER=1\n")
    check_vectors(tools, cipher)
    show_cost(tools, cipher)
    return show_leakage(tools, cipher, traces)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="scripts/demo",
        description="Installs what is missing, builds into build/, masks "
        "Ascon for Cortex-M4 and runs it in the emulator.",
        epilog="example: scripts/demo --traces 10000",
    )
    parser.add_argument("--version", action="version", version=version("demo"))
    parser.add_argument(
        "--traces", type=int, default=2000, metavar="N", help="default: 2000"
    )
    args = parser.parse_args()
    if args.traces < 100:
        parser.error("--traces must be at least 100")
    try:
        return 0 if demonstrate(args.traces) else 1
    except (BenchError, OSError) as error:
        print(f"scripts/demo: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
