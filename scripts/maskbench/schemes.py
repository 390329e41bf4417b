"""The page's tables of the schemes and options beside ISW."""

from dataclasses import replace

from . import campaign, catalog
from .campaign import MAIN, TABLE_ORDERS, TOFFOLI, table_methods, with_field, with_isw
from .catalog import Benchmark
from .config import Config
from .grids import Columns, by_shares, cells, field, grid
from .markdown import table
from .measure import Cost
from .results import Results

# Cycles per byte in the slides of Gigerl et al. (2023), by benchmark and shares.
GIGERL = {
    ("ascon-aead128", 2): 318,
    ("ascon-aead128", 3): 542,
    ("ascon-aead128-levelled", 2): 89,
}
# Their Ascon-128 has 6 rounds for 8 bytes, and Ascon-AEAD128 has 8 for 16.
GIGERL_WORK = (6 / 8) / (8 / 16)


def beside_isw(results: Results, benchmarks: list[Benchmark], columns: Columns) -> str:
    def cell(benchmark: Benchmark, config: Config, cost: Cost) -> str:
        isw = results.cost(benchmark, with_isw(config))
        ratio = f" ({cost.cycles / isw.cycles:.2f})" if isw else ""
        return f"{cost.cycles:,}{ratio} / {cost.random_words:,}"

    return grid(results, benchmarks, columns, cell)


def toffoli_aead(results: Results) -> str:
    rows = []
    for benchmark in campaign.TOFFOLI_AEAD:
        for name, config in TOFFOLI.items():
            if ours := results.cycles_per_byte(benchmark, config):
                theirs = GIGERL.get((benchmark.name, config.shares), "")
                scaled = round(ours * GIGERL_WORK)
                rows.append([benchmark.name, name, round(ours), scaled, theirs])
    heads = ("Form", "Shares", "Cycles per byte", "For their rounds", "Gigerl et al.")
    return table(heads, rows, 2)


def tables(results: Results) -> str:
    rows = (
        [
            b.name,
            method,
            *cells(results, b, by_shares(TABLE_ORDERS, c), field("cycles")),
        ]
        for b in catalog.WITH_TABLES
        for method, c in table_methods(b).items()
    )
    return table(["Shares", "`MASK_TABLES_`", *by_shares(TABLE_ORDERS)], rows, 2)


def table_ratios(results: Results) -> str:
    """The two ratios that Goudarzi and Rivain give."""
    sboxes = catalog.find("aes-sboxes")
    methods = table_methods(sboxes)

    def row(slow: str, fast: str, theirs: float) -> list[object]:
        def cell(benchmark: Benchmark, config: Config, cost: Cost) -> str:
            base = results.cost(benchmark, replace(methods[fast], order=config.order))
            return f"{cost.cycles / base.cycles:.1f}" if base else ""

        ours = cells(results, sboxes, by_shares(TABLE_ORDERS, methods[slow]), cell)
        return [f"{slow} over {fast}", *ours, theirs]

    rows = [row("KHL", "BITSLICE", 2.3), row("ALGEBRAIC", "KHL", 3.1)]
    return table(["Shares", *by_shares(TABLE_ORDERS), "Theirs"], rows)


def fields(results: Results) -> str:
    def row(name: str) -> list[object]:
        columns = by_shares(TABLE_ORDERS, with_field(name))
        sboxes = catalog.find("aes-sboxes")
        return [name, *cells(results, sboxes, columns, field("cycles"))]

    return table(["Shares", *by_shares(TABLE_ORDERS)], map(row, campaign.FIELDS))


def scheme_tables(results: Results) -> dict[str, str]:
    pini = by_shares(campaign.LOW_ORDERS, Config(scheme="pini"))
    sliced = by_shares(campaign.SLICED_ORDERS, Config(scheme="sliced"))
    fewer = by_shares(campaign.FEWER_ORDERS, campaign.FEWER)
    rotated = by_shares(campaign.ROTATED_ORDERS, campaign.ROTATED)
    return {
        "rotated": beside_isw(results, MAIN, rotated),
        "pini": beside_isw(results, MAIN, pini),
        "toffoli": beside_isw(results, [*MAIN, catalog.KECCAK], TOFFOLI),
        "toffoli aead": toffoli_aead(results),
        "sliced": beside_isw(results, MAIN, sliced),
        "sliced polled": beside_isw(
            results, campaign.SLICED_CIPHERS, {"32": campaign.SLICED_POLLED}
        ),
        "fewer randoms": beside_isw(results, campaign.FEWER_CIPHERS, fewer),
        "tables": tables(results),
        "table ratios": table_ratios(results),
        "fields": fields(results),
    }
