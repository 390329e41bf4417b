"""Each scheme is clean at the orders that it claims, where a control leaks.

mask-sim's own test is the first order, with the masks off as its control."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

INPUTS = Path(__file__).with_name("Inputs")
sys.path.insert(0, str(INPUTS))
from triples import some_triple_leaks  # noqa: E402

LONG = os.environ.get("MASKPASS_LONG") == "1"
long = pytest.mark.long


def status(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=3600)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    return done


class Traces:
    def __init__(self, folder, count, order, options, source):
        self.folder = folder
        command = f"mask-sim --leak {count} -DMASK_ORDER={order} {options} --record"
        done = status(*command.split(), folder, source)
        assert done.returncode == 0, done.stdout

    def assess(self, *command):
        files = (self.folder / "traces.npy", self.folder / "labels.npy")
        return status("mask-assess", *command, "--json", *files)

    def some_pair_leaks(self, *options):
        return self.assess("bivariate", *options).returncode == 1

    def some_triple_leaks(self):
        return some_triple_leaks(self.folder)

    def lowest_leaking_moment(self):
        report = json.loads(self.assess("ttest", "--order", "4").stdout)
        return report["lowest_leaking_order"]


@pytest.fixture
def record(tmp_path):
    def record(count, order, options, source=INPUTS / "kernels.c"):
        return Traces(tmp_path / "traces", count, order, options, source)

    return record


@pytest.mark.parametrize(
    ("method", "kernel"),
    [
        ("CRV", "NIBBLES"),
        pytest.param("ALGEBRAIC", "NIBBLES", marks=long),
        pytest.param("KHL", "BYTES", marks=long),
        pytest.param("RP", "BYTES", marks=long),
        pytest.param("CRV", "BYTE", marks=long),
        pytest.param("ALGEBRAIC", "BYTE", marks=long),
    ],
)
def test_polynomial_tables_at_orders_1_and_2(record, method, kernel):
    options = f"-DMASK_TABLES=MASK_TABLES_{method} -D{kernel}"
    count, near = 10000 if LONG else 2000, ("--distance", "600")
    assert not record(count, 2, options).some_pair_leaks(*near)
    assert record(count, 1, options).some_pair_leaks(*near, "--traces", ":2000")


@long
@pytest.mark.parametrize(
    ("method", "kernel"),
    [("CRV", "NIBBLE"), ("ALGEBRAIC", "NIBBLE"), ("KHL", "BYTE"), ("RP", "BYTE")],
)
def test_polynomial_tables_at_order_3(record, method, kernel):
    options = f"-DMASK_TABLES=MASK_TABLES_{method} -D{kernel} --values"
    assert not record(10000, 3, options).some_triple_leaks()
    assert record(10000, 2, options).some_triple_leaks()


def test_toffoli_at_order_2(record, root):
    # With 20,000 traces, the first four rounds of Ascon.
    count, window = (20000, "0:1900") if LONG else (6000, "100:900")
    options = "-DMASK_SCHEME=MASK_SCHEME_TOFFOLI -DMASK_MODEL=MASK_MODEL_VALUE"
    options += f" --noise 0.5 --window {window}"
    ascon = root / "ciphers/ascon/interleaved.c"
    assert not record(count, 2, options, ascon).some_pair_leaks()
    assert record(3000, 1, options, ascon).some_pair_leaks("--distance", "500")


SLICED = "-DMASK_SCHEME=MASK_SCHEME_SLICED --noise 0.3"


@pytest.mark.parametrize(
    "shares", [2, 4, *(pytest.param(n, marks=long) for n in (8, 16, 32))]
)
def test_sliced_shares_hide_the_lower_moments(record, shares):
    """The t-test ends at order 4. The controls are the same code with fewer shares
    left random."""
    options = f"{SLICED} -DBIT"
    lowest = record(15000, shares - 1, options).lowest_leaking_moment()
    assert lowest == (shares if shares <= 4 else None)
    for held in (2, 4) if shares > 4 else ():
        reduced = record(15000, shares - 1, f"{options} --shares {held}")
        assert reduced.lowest_leaking_moment() == held


@pytest.mark.parametrize(
    "shares", [4, *(pytest.param(n, marks=long) for n in (8, 16, 32))]
)
def test_sliced_words_at_orders_1_and_2(record, shares):
    options = f"{SLICED} -DROTATED"
    near = ("--distance", "200")
    assert not record(4000, shares - 1, options).some_pair_leaks(*near)
    control = record(4000, shares - 1, f"{options} --shares 2 --window :1500")
    assert control.some_pair_leaks(*near)


GADGETS = [
    "-DCHAIN",
    "-DROTATED",
    "-DROTATED -DMASK_SCHEME=MASK_SCHEME_PINI",
    "-DROTATED -DMASK_FUSION=0",
    "-DROTATED -DMASK_ROTATE_SHARES=1",
]


@pytest.mark.parametrize("options", GADGETS)
def test_three_shares_resist_two_transitions(record, options):
    assert not record(20000 if LONG else 5000, 2, options).some_pair_leaks()
    assert record(5000, 1, options).some_pair_leaks()


@long
@pytest.mark.parametrize("options", GADGETS[:4])
def test_four_shares_resist_three_transitions(record, options):
    assert not record(10000, 3, f"{options} --values").some_triple_leaks()
    assert record(10000, 2, f"{options} --values").some_triple_leaks()


FEWER = "-DMASK_FEWER_RANDOMS=1 -DCHAIN"


@pytest.mark.parametrize(
    "shares", [4, 6, *(pytest.param(n, marks=long) for n in (5, 7, 8, 18))]
)
def test_fewer_randoms_at_orders_1_and_2(record, shares):
    count, near = 10000 if LONG else 2000, ("--distance", "300")
    if shares > 8:
        count, near = 2000, ("--distance", "100")
    assert not record(count, shares - 1, FEWER).some_pair_leaks(*near)
    assert record(2000, 1, FEWER).some_pair_leaks(*near)


def test_fewer_randoms_need_their_separators(record):
    """Two transitions show all of four shares."""
    unseparated = f"{FEWER} -DMASK_MODEL=MASK_MODEL_VALUE --model transition"
    assert record(4000, 3, unseparated).some_pair_leaks()


@long
@pytest.mark.parametrize("shares", [4, 5, 6, 7, 8])
def test_fewer_randoms_at_order_3(record, shares):
    options = f"{FEWER} -DMASK_MODEL=MASK_MODEL_VALUE --values"
    assert not record(10000, shares - 1, options).some_triple_leaks()
    assert record(10000, 2, options).some_triple_leaks()
