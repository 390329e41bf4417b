"""The library under linear masks: results, random words, cycles and leakage."""

from dataclasses import replace

import pytest
from maskbench import catalog
from maskbench.config import USUAL_PERIOD, Config
from maskbench.firmware import build_firmware
from maskbench.measure import assess_leakage, default_workload, emulate, measure
from maskbench.vectors import read_vectors

POLLED = Config(1, "transition", "linear", "polling")


def long(*values):
    return pytest.param(*values, marks=pytest.mark.long)


# Gimli's loop has four rounds in a pass, and GIFT's five.
@pytest.mark.parametrize(
    ("name", "state_words", "rounds"),
    [("gift", 4, 40), long("gimli", 12, 24), long("xoodoo", 12, 12)],
)
def test_a_word_for_each_word_of_state_and_each_round(
    emulator, name, state_words, rounds
):
    cost = measure(emulator, catalog.find(name), POLLED)
    assert cost.random_words == state_words + rounds


def test_only_the_refresh_on_entry_waits_for_the_generator(emulator):
    gift = catalog.find("gift")
    firmware = build_firmware(emulator, gift, POLLED, default_workload(gift, POLLED))
    ready = emulate(emulator, firmware, "--rng", "fast")["cycles"]
    assert ready < measure(emulator, gift, POLLED).cycles <= ready + 4 * USUAL_PERIOD


@pytest.mark.long
@pytest.mark.parametrize("level", "2sz")
@pytest.mark.parametrize("cipher", catalog.LIBRARY, ids=str)
def test_vectors(emulator, cipher, level):
    vectors = read_vectors(cipher.vectors)
    for vector in (vectors[0], vectors[-1]):
        # This raises if the result is wrong.
        measure(
            emulator, cipher, replace(POLLED, level=level), cipher.plan([vector], 32)
        )


@pytest.mark.long
@pytest.mark.parametrize("cipher", catalog.WORD, ids=str)
def test_no_first_order_leak(emulator, cipher):
    assert assess_leakage(emulator, cipher, POLLED, 1000)["verdict"] == "clean"
    control = assess_leakage(emulator, cipher, POLLED, 100, masks=False)
    assert control["verdict"] == "leaks"


@pytest.mark.long
@pytest.mark.parametrize("scheme", ["isw", "linear"])
@pytest.mark.parametrize(
    ("untuned", "tuned"), zip(catalog.UNTUNED, catalog.PLAIN, strict=True), ids=str
)
def test_untuned_c_is_nearly_as_fast(emulator, untuned, tuned, scheme):
    config = replace(POLLED, scheme=scheme)
    plain, library = (measure(emulator, b, config).cycles for b in (untuned, tuned))
    assert plain <= 1.25 * library
