"""The streaming modes on the emulator: their results and their leakage."""

import random
from dataclasses import replace

import pytest
from maskbench import mode_costs, modes
from maskbench.config import Config
from maskbench.firmware import build_firmware
from maskbench.measure import emulate
from maskbench.vectors import read_vectors
from maskbench.workload import Workload

USUAL = Config(1, "transition")
SAMPLE = ("aes-cmac", "aes-gcm")


def sample(name, *values):
    marks = [] if name in SAMPLE else pytest.mark.long
    return pytest.param(
        modes.BY_NAME[name], *values, marks=marks, id="-".join([name, *values])
    )


def check_vectors(emulator, mode, config, count=None):
    chance = random.Random(1)
    for vector in read_vectors(mode.vectors)[::-1][:count]:
        firmware = build_firmware(
            emulator, mode, config, mode.plan(vector, chance=chance)
        )
        assert emulate(emulator, firmware)["exit"] == 0, vector.origin


@pytest.mark.parametrize("mode", [sample(mode.name) for mode in modes.ALL])
def test_published_vectors(emulator, mode):
    check_vectors(emulator, mode, USUAL, 2)


@pytest.mark.long
@pytest.mark.parametrize(
    "config",
    [
        replace(USUAL, level="s"),
        Config(2, "transition", rng="software"),
        Config(7, level="z"),
    ],
    ids=["Os", "3-shares", "8-shares"],
)
@pytest.mark.parametrize("mode", modes.ALL, ids=str)
def test_other_settings(emulator, mode, config):
    check_vectors(emulator, mode, config)


def test_the_benchmark_counts_each_round(emulator):
    short, long = (
        mode_costs.measure(emulator, row, USUAL)
        for row in mode_costs.ROWS
        if row.name == "aes-cmac"
    )
    assert 1.25 < long.per_byte / short.per_byte < 1.4


# What a call reveals would count as a leak, so these reveal nothing. Under the keys of
# the test, a tag is wrong in both classes.
@pytest.mark.parametrize(
    ("mode", "way", "entry"),
    [
        sample("aes-ctr", "decrypt", "unwrap"),
        sample("aes-cmac", "verify", "verify"),
        sample("aes-ccm", "decrypt", "unwrap"),
        sample("aes-gcm", "decrypt", "unwrap"),
        sample("chacha20-poly1305", "decrypt", "verify"),
        sample("sha256", "hash", "final_secret"),
        sample("hmac-sha256", "verify", "verify"),
        sample("hkdf-sha256", "derive", "extract"),
        sample("sha3", "hash", "final_secret"),
        sample("kmac", "verify", "verify"),
    ],
)
def test_no_first_order_leak(emulator, mode, way, entry):
    row = next(row for row in mode_costs.ROWS if row.mode == mode)
    vector = row.vector(20)
    calls = mode.plan(vector, [way], shared=True).calls
    at = next(i for i, call in enumerate(calls) if call.entry.endswith(entry))
    workload = Workload(calls[at], before=calls[:at])
    firmware = build_firmware(emulator, mode, USUAL, workload, leak_test=True)
    assert emulate(emulator, firmware, "--leak", "500")["verdict"] == "clean"
    control = emulate(emulator, firmware, "--leak", "100", "--rng", "zero")
    assert control["verdict"] == "leaks"
