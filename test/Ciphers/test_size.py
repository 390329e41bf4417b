"""-Os and -Oz: fewer bytes than the level before, and at -Os little slower."""

import statistics
from dataclasses import replace

import pytest
from maskbench import ROOT, campaign, catalog
from maskbench.config import Config
from maskbench.firmware import mask_for_m4
from maskbench.measure import code_bytes, measure

PROGRAMS = ROOT / "test" / "Programs" / "Inputs"
ISW = Config(1, "transition")
each_scheme = pytest.mark.parametrize(
    "base", [ISW, replace(ISW, scheme="linear")], ids=lambda base: base.scheme
)


def costs(emulator, cipher, base, levels):
    """Raises if a result is wrong."""
    return [measure(emulator, cipher, replace(base, level=level)) for level in levels]


def program_bytes(tools, source, base, level):
    masked = mask_for_m4(tools, source, replace(base, level=level))
    return code_bytes(masked.path, "kernel")


def test_each_level_has_its_own_trade(emulator):
    fast, small, smallest = costs(emulator, catalog.find("gimli"), ISW, "2sz")
    assert smallest.code_bytes < small.code_bytes < fast.code_bytes / 2
    assert small.cycles < 1.5 * fast.cycles


# The loops of the two quick ones take more bytes than their passes written out.
@each_scheme
@pytest.mark.parametrize(
    "source",
    [
        pytest.param(
            path,
            id=path.stem,
            marks=[]
            if path.stem in ("simeck64_rounds", "present80_nibbles")
            else pytest.mark.long,
        )
        for path in sorted(PROGRAMS.glob("*.c"))
    ],
)
def test_no_program_grows(tools, source, base):
    sizes = [program_bytes(tools, source, base, level) for level in "zs2"]
    assert sizes == sorted(sizes)


def test_an_aes_with_tables_fits_12_kb(tools):
    assert program_bytes(tools, PROGRAMS / "aes128_table.c", ISW, "s") <= 12000


@pytest.mark.long
@each_scheme
def test_the_library_is_little_slower_at_os(emulator, base):
    slowdowns = []
    for cipher in campaign.MAIN:
        fast, small, smallest = costs(emulator, cipher, base, "2sz")
        assert smallest.code_bytes <= small.code_bytes <= fast.code_bytes, cipher
        slowdowns.append(small.cycles / fast.cycles)
    assert statistics.mean(slowdowns) <= 1.4


def test_a_budget_holds_for_the_machine_code(emulator):
    gimli, free = catalog.find("gimli"), Config(3, "transition")
    rolled, held = (
        measure(emulator, gimli, replace(free, defines=(f"MASK_CODE_BUDGET={n}",)))
        for n in (0, 8192)
    )
    assert rolled.code_bytes < held.code_bytes <= 8192
    assert held.cycles < rolled.cycles
