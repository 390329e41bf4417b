"""The library on the emulated Cortex-M4: results, RAM, cycles and leakage."""

import pytest
from maskbench import catalog, regression
from maskbench.campaign import EMPTY, TWO_BLOCKS
from maskbench.config import LEVELS, Config
from maskbench.measure import assess_leakage, measure
from maskbench.vectors import read_vectors

SLOWDOWN_PERCENT = 2

# What an encryption or a good decryption releases depends on the key, so a t-test
# would find it. Under the test's keys, these decryptions fail and release nothing.
SILENT = [
    b
    for b in catalog.AEAD
    if b.name in ("ascon-aead128-decrypt", "ascon-aead128-unwrap")
]


def mostly_long(ciphers, *quick):
    return [
        pytest.param(b, id=str(b), marks=[] if str(b) in quick else pytest.mark.long)
        for b in ciphers
    ]


@pytest.mark.parametrize("job", regression.jobs(), ids=str)
def test_cycles_have_not_regressed(emulator, job):
    recorded = regression.recorded()[str(job)]
    cycles = measure(emulator, job.benchmark, job.config).cycles
    assert 100 * cycles <= (100 + SLOWDOWN_PERCENT) * recorded, (
        f"{recorded} cycles became {cycles}. If that is meant, run "
        "scripts/bench --renew-cycles"
    )


@pytest.mark.long
@pytest.mark.parametrize("model", ["value", "transition"])
@pytest.mark.parametrize("order", [1, 2, 3, 7, 31])
@pytest.mark.parametrize("cipher", catalog.LIBRARY, ids=str)
def test_first_vector(emulator, cipher, order, model):
    measure(emulator, cipher, Config(order, model))  # Raises if the result is wrong.


@pytest.mark.parametrize(
    "cipher", mostly_long([*catalog.WORD, *catalog.AEAD], "gift/word")
)
def test_order_127_fits(emulator, cipher):
    assert measure(emulator, cipher, Config(127)).code_bytes < 512 * 1024


@pytest.mark.parametrize("model", ["value", "transition"])
@pytest.mark.parametrize(
    "cipher",
    mostly_long([*catalog.WORD, *catalog.BIT, *SILENT], "ascon/word", "clyde/word"),
)
def test_no_first_order_leak(emulator, cipher, model):
    traces = 200 if cipher.slicing == "bit" else 2000
    config = Config(1, model)
    assert assess_leakage(emulator, cipher, config, traces)["verdict"] == "clean"
    control = assess_leakage(emulator, cipher, config, 100, masks=False)
    assert control["verdict"] == "leaks"


@pytest.mark.long
@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("name", ["ascon", "gimli", "xoodoo"])
def test_no_leak_at_any_level(emulator, name, level):
    report = assess_leakage(emulator, catalog.find(name), Config(level=level), 10000)
    assert report["verdict"] == "clean"


@pytest.mark.parametrize(("form", "masked_rounds"), [("", 16), ("-levelled", 0)])
def test_only_the_full_form_masks_the_message(emulator, form, masked_rounds):
    cipher = catalog.find(f"ascon-aead128{form}")
    vectors = read_vectors(cipher.vectors)
    empty, long = (
        measure(emulator, cipher, Config(1, "transition"), cipher.plan(vectors[v:], 32))
        for v in (EMPTY, TWO_BLOCKS)
    )
    assert empty.random_words >= 24 * 10
    assert (long.random_words - empty.random_words) // 10 == masked_rounds
