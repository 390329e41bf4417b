"""The plots of docs/benchmarks.md."""

from typing import Any

from . import catalog
from .campaign import MAIN, ORDERS
from .catalog import Benchmark
from .circuits import Circuit
from .config import Config
from .peers import PEERS, best_peer
from .results import FOLDER, Results

OURS = "#0072B2"
COLOURS = dict(
    zip(PEERS, ("#D55E00", "#009E73", "#CC79A7", "#E69F00", "#555555"), strict=True)
)


def draw_scaling(
    axes: Any, results: Results, benchmark: Benchmark, circuit: Circuit | None
) -> None:
    def line(cycles: dict[int, int], label: str, **style: object) -> None:
        if cycles:
            axes.plot(
                [*cycles], [*cycles.values()], label=label, markersize=3.5, **style
            )

    def ours(model: str) -> dict[int, int]:
        costs = {d + 1: results.cost(benchmark, Config(d, model)) for d in ORDERS[1:]}
        return {shares: cost.cycles for shares, cost in costs.items() if cost}

    line(ours("value"), "MaskPass", color=OURS, marker="o", zorder=3)
    line(
        ours("transition"),
        "MaskPass, transition model",
        color=OURS,
        linestyle="--",
        linewidth=1,
    )
    for name, title in PEERS.items():
        peers = {n: best_peer(name, benchmark, n) for n in range(2, 129)}
        cycles = {n: peer.cycles for n, peer in peers.items() if peer}
        line(cycles, title, color=COLOURS[name], marker="s", linewidth=1)
    if circuit:
        line(
            {n: circuit.floor(n) for n in ours("value")},
            "floor",
            color="#999999",
            linestyle=":",
        )
    axes.set(title=benchmark.name, xscale="log", yscale="log")
    axes.set_xticks([2, 8, 32, 128], ["2", "8", "32", "128"])
    axes.minorticks_off()
    axes.grid(alpha=0.25)


def plot_scaling(figure: Any, results: Results, circuits: dict[str, Circuit]) -> None:
    panels = figure.subplots(2, 5, sharex=True, sharey=True).flatten()
    legend: dict[str, Any] = {}
    for axes, benchmark in zip(panels, MAIN, strict=True):
        draw_scaling(axes, results, benchmark, circuits.get(str(benchmark)))
        handles, labels = axes.get_legend_handles_labels()
        legend |= dict(zip(labels, handles, strict=True))
    figure.supxlabel("shares", fontsize=10)
    figure.supylabel("modelled cycles per call", fontsize=10)
    figure.legend(legend.values(), legend, loc="upper center", ncol=4, frameon=False)
    figure.subplots_adjust(left=0.07, right=0.99, top=0.85, bottom=0.1, wspace=0.08)


def draw_speedups(
    axes: Any, results: Results, peer_name: str, benchmarks: list[Benchmark]
) -> None:
    rows = [b for b in benchmarks if best_peer(peer_name, b, 4)]
    for shares, offset, colour in ((2, -0.2, "#56B4E9"), (4, 0.2, OURS)):
        ratios = []
        for benchmark in rows:
            peer = best_peer(peer_name, benchmark, shares)
            cost = results.cost(benchmark, Config(shares - 1))
            ratios.append(peer.cycles / cost.cycles if peer and cost else 0)
        places = [row + offset for row in range(len(rows))]
        bars = axes.barh(places, ratios, 0.4, color=colour, label=f"{shares} shares")
        axes.bar_label(bars, fmt="%.1f", padding=2, fontsize=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(range(len(rows)), [b.name for b in rows])
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title(f"{PEERS[peer_name]}, {benchmarks[0].slicing}")


def plot_speedups(figure: Any, results: Results) -> None:
    groups = (("tornado", MAIN), ("tornado", catalog.BIT), ("lightweight-crypto", MAIN))
    for axes, (peer, benchmarks) in zip(figure.subplots(1, 3), groups, strict=True):
        draw_speedups(axes, results, peer, benchmarks)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="lower right", ncol=2, frameon=False
    )
    figure.supxlabel("the peer's cycles over MaskPass's", fontsize=10)
    figure.tight_layout()


def draw_plots(results: Results, circuits: dict[str, Circuit]) -> None:
    # Only this step needs more than the standard library.
    from matplotlib.figure import Figure

    speedups, scaling = Figure(figsize=(11, 4.5)), Figure(figsize=(11, 6))
    plot_speedups(speedups, results)
    plot_scaling(scaling, results, circuits)
    for name, figure in (("speedups", speedups), ("scaling", scaling)):
        figure.savefig(FOLDER / f"{name}.png", dpi=90, metadata={"Software": None})
