"""MASK_CODE_BUDGET and MASK_RNG_PERIOD have their effects, and no others."""

import json
from pathlib import Path

import pytest

M4 = ["--target=thumbv7em-none-eabi", "-mcpu=cortex-m4", "-ffreestanding"]
FAST = ["-DMASK_RNG=MASK_RNG_FAST", "-DMASK_RNG_DATA=0x50060808"]
POLLING = [
    "-DMASK_RNG=MASK_RNG_POLLING",
    "-DMASK_RNG_DATA=0x50060808",
    "-DMASK_RNG_STATUS=0x50060804",
    "-DMASK_RNG_READY=1",
]


@pytest.fixture
def mask(root, build, run, tmp_path):
    """Masks Xoodoo, and gives the object or else the errors."""

    def mask(*flags: str, fails: bool = False) -> Path | str:
        masked = tmp_path / f"{len(list(tmp_path.iterdir()))}.o"
        plugin = f"-fpass-plugin={build / 'libMaskPass.so'}"
        source = root / "ciphers/xoodoo/xoodoo.c"
        command = ["clang", *M4, f"-I{root / 'include'}", plugin, "-O2", *flags]
        errors = run(*command, "-c", source, "-o", masked, fails=fails)
        return errors if fails else masked

    return mask


def cycles(run, masked: Path, *options: str) -> int:
    report = json.loads(run("mask-sim", "--json", *options, masked))
    assert report["stale_reads"] == 0
    return report["cycles"]


def code_bytes(run, masked: Path) -> int:
    return int(run("llvm-size", masked).splitlines()[1].split()[0])


def test_a_larger_budget_buys_speed_with_size(mask, run):
    flags = ["-DMASK_ORDER=3", *FAST]
    objects = [mask(*flags, f"-DMASK_CODE_BUDGET={n}") for n in (0, 4096, 65536)]
    sizes = [code_bytes(run, masked) for masked in objects]
    times = [cycles(run, masked) for masked in objects]
    assert sizes[0] < sizes[1] < sizes[2]
    assert times[0] > times[1] > times[2]
    run("mask-verify", objects[1])


def test_a_budget_holds_at_oz(mask, run):
    small, unrolled = mask("-Oz"), mask("-Oz", "-DMASK_CODE_BUDGET=(16 * 1024)")
    assert cycles(run, unrolled) < cycles(run, small)
    assert code_bytes(run, unrolled) > code_bytes(run, small)


def test_code_is_fastest_at_its_own_period(mask, run):
    flags = ["-DMASK_ORDER=11", *POLLING]
    tuned = {n: mask(*flags, f"-DMASK_RNG_PERIOD={n}") for n in (64, 67)}
    for own, other in ((64, 67), (67, 64)):
        generator = ["--rng", "polling", "--rng-period", str(own)]
        best = cycles(run, tuned[own], *generator)
        assert best < cycles(run, tuned[other], *generator)
    run("mask-verify", tuned[67])


def test_the_defaults_are_as_documented(mask):
    flags = ["-DMASK_ORDER=3", *POLLING]
    given = mask(*flags, "-DMASK_CODE_BUDGET=15360", "-DMASK_RNG_PERIOD=64")
    assert given.read_bytes() == mask(*flags).read_bytes()


@pytest.mark.parametrize(
    ("macro", "message"),
    [
        ("MASK_RNG_PERIOD=0", "invalid rng-period '0': use a number from 1 to 10000"),
        ("MASK_RNG_PERIOD=10001", "invalid rng-period '10001'"),
        ("MASK_RNG_PERIOD=40.5", "invalid rng-period"),
        ("MASK_CODE_BUDGET=-1", "use a number from 0 to 16777216"),
        ('MASK_CODE_BUDGET="16K"', "invalid code-budget '16K'"),
    ],
)
def test_a_bad_value_is_an_error(mask, macro, message):
    assert message in mask(f"-D{macro}", fails=True)
