"""Pointer fields and arrays of structs, in the harness and in the comparison."""

import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "Inputs/on_shares.c"


@pytest.fixture
def on_shares(tmp_path):
    def on_shares(flaw):
        target = "--target=thumbv7em-none-eabi -mcpu=cortex-m4 -ffreestanding -O1"
        command = ["clang", *target.split(), f"-DFLAW={flaw}", "-c", SOURCE]
        subprocess.run([*command, "-o", tmp_path / "f.o"], check=True)
        return tmp_path / "f.o"

    return on_shares


def test_the_harness_shares_what_pointers_lead_to(sim, on_shares):
    test = ["--leak=2000", "--size=items=32"]
    assert sim(*test, on_shares(0))["verdict"] == "clean"
    recombining = on_shares(5)
    assert sim(*test, recombining, "--vary=items.list", status=1)["verdict"] == "leaks"
    assert "it has items, in, items.list, items.table" in sim(
        *test, recombining, "--size=table=8", status=2
    )


def test_the_comparison_follows_pointers(sim, on_shares):
    (entry,) = sim("--compare=30", on_shares(0), "--source", SOURCE)["entries"]
    assert entry["outcomes"] == 2 and not entry["not_reached"]


@pytest.mark.parametrize(
    ("flaw", "message"),
    [
        (1, "([1].list) do not lead to those of its target"),
        (2, "'in' change, though it is only read"),
        (3, "writes just outside 'in'"),
        (4, "([1].count) is public"),
        (5, "byte 28 of 'items' ([1].value)"),
    ],
)
def test_the_comparison_checks_the_layout(sim, on_shares, flaw, message):
    report = sim("--compare=30", on_shares(flaw), "--source", SOURCE, status=1)
    assert message in report["entries"][0]["difference"]
