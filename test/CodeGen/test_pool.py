"""Under MASK_RNG_POOL each draw gets a word of its own, and few are wasted."""

import json

import numpy as np
import pytest

UNCOUNTED = ["PUBLIC_LENGTH", "BRANCHES", "EARLY_EXIT"]
SHAPES = ["FEW_PASSES", "PRIME_PASSES", "NESTED", "ONE_AFTER_ANOTHER", "HELPERS"]
POOL = "-DMASK_RNG=MASK_RNG_POOL"
FAST = "-DMASK_RNG=MASK_RNG_FAST -DMASK_RNG_DATA=0x50060808"


@pytest.fixture
def source(root):
    return root / "test/CodeGen/Inputs/pool.c"


@pytest.fixture
def mask(root, build, run, source, tmp_path):
    """Under PINI, where the words needed do not depend on what they cost."""

    def mask(flags):
        target = "--target=thumbv7em-none-eabi -mcpu=cortex-m4 -ffreestanding"
        run(
            "clang",
            *f"{target} -DMASK_SCHEME=MASK_SCHEME_PINI {flags}".split(),
            *(f"-I{root}/include", f"-fpass-plugin={build}/libMaskPass.so", source),
            *("-c", "-o", tmp_path / "f.o"),
        )
        return tmp_path / "f.o"

    return mask


@pytest.mark.parametrize(
    "flags",
    [
        *(f"-D{shape} -O2 -DMASK_ORDER=1" for shape in SHAPES + UNCOUNTED),
        "-DHELPERS -Oz -DMASK_ORDER=2",
        "-DFEW_PASSES -O2 -DMASK_ORDER=5",
        "-DPRODUCT -Os -DMASK_ORDER=8",
        "-DPRODUCT -O2 -DMASK_ORDER=24",
        pytest.param("-DPRODUCT -O2 -DMASK_ORDER=21", marks=pytest.mark.long),
        pytest.param("-DPRODUCT -O2 -DMASK_ORDER=127", marks=pytest.mark.long),
    ],
)
def test_as_many_words_are_read_as_are_needed(run, mask, source, tmp_path, flags):
    flags += " -DMASK_MODEL=MASK_MODEL_VALUE"
    simulate = ("mask-sim", "--json", "--arg", "n=13")
    needed = json.loads(run(*simulate, mask(f"{flags} {FAST}")))["random_words"]
    masked = mask(f"{flags} {POOL}")
    defines = [flag for flag in flags.split() if flag.startswith("-D")]
    run("mask-sim", "--compare", 5, masked, "--source", source, *defines)

    # The harness's pool moves words from the board's generator.
    run(*simulate, "--leak", 100, "--values", "--record", tmp_path / "out", masked)
    layout = json.loads((tmp_path / "out/samples.json").read_text())
    places = [layout["instructions"][i] for i in layout["samples"]["instruction"]]
    in_pool = np.array([place["function"] == "mask_pool_take" for place in places])
    draws = in_pool & np.array(["#8]" in place["text"] for place in places])
    loads = np.array(layout["samples"]["kind"]) == layout["kinds"].index("load")
    values = np.load(tmp_path / "out/values.npy", mmap_mode="r")[0]
    taken = set(values[draws & loads])
    assert len(taken & set(values[~in_pool & loads])) == needed
    if not any(shape in flags for shape in UNCOUNTED):
        assert len(taken) <= needed + 4
        returns = in_pool & loads & np.array(["pop" in p["text"] for p in places])
        calls = len(set(np.array(layout["samples"]["step"])[returns]))
        assert 1 <= calls <= 2 + needed // 30


@pytest.mark.parametrize("shape", ["PRIME_PASSES", "HELPERS"])
def test_transitions_are_clean(run, mask, shape):
    masked = mask(f"-D{shape} -O2 {POOL}")
    assert "clean" in run("mask-sim", "--leak", 500, "--arg", "n=13", masked)
