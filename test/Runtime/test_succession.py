"""No register, port, bus or memory word sees two random words in a row."""

import json
from pathlib import Path

import numpy as np
import pytest

COMPILERS = {
    "clang": "clang --target=thumbv7em-none-eabi -mcpu=cortex-m4 -fuse-ld=lld",
    "gcc": "arm-none-eabi-gcc -mthumb -mcpu=cortex-m4",
}
POOL = ["pool_empty", "pool_filled", "pool_device", "pool_guest", "pool_random"]


@pytest.fixture(scope="module")
def objects(root, run, tmp_path_factory):
    """The board and the runtime, built once for each compiler and level."""
    built = {}

    def objects(compiler: str, level: str) -> list[Path]:
        if (compiler, level) not in built:
            folder = built[compiler, level] = tmp_path_factory.mktemp("runtime")
            flags = ["-ffreestanding", "-w", level, f"-I{root}/include", "-c"]
            sources = (root / "runtime").rglob("*.c")
            run(*COMPILERS[compiler].split(), *flags, *sources, cwd=folder)
        return sorted(built[compiler, level].glob("*.o"))

    return objects


@pytest.fixture
def meetings(root, run, objects, tmp_path):
    """The places where a sample is the XOR of two words, one of them rotated."""

    def meetings(how: str, compiler: str = "clang", level: str = "-O2") -> set[str]:
        board, elf = root / "runtime/board", tmp_path / "draws.elf"
        run(
            *COMPILERS["clang"].split(),
            *("-ffreestanding", "-nostdlib", "-O2", f"-DHOW={how}", "-o", elf),
            *(f"-I{board}", f"-I{root}/include", "-T", board / "link.ld"),
            root / "test/Runtime/Inputs/draws.c",
            *objects(compiler, level),
        )
        record = ("--model", "transition", "--values", "--record", tmp_path / "out")
        run("mask-sim", "--leak", 100, *record, elf)
        layout = json.loads((tmp_path / "out/samples.json").read_text())
        places = [layout["instructions"][i] for i in layout["samples"]["instruction"]]
        kinds = np.array(layout["kinds"])[layout["samples"]["kind"]]
        revealing = np.array([place["function"] == "reveal" for place in places])

        # In two traces, since chance alone would pass in one.
        met = ~revealing
        for values in np.load(tmp_path / "out/values.npy", mmap_mode="r")[:2]:
            words = values[revealing & (kinds == "load")]
            assert len(set(words)) == 70
            apart = ~np.eye(len(words), dtype=bool)
            turned = (words >> n | words << (32 - n) % 32 for n in range(32))
            met &= np.isin(values, [(words[:, None] ^ t)[apart] for t in turned])
        return {f"{kinds[i]} at {places[i]['text']}" for i in np.flatnonzero(met)}

    return meetings


@pytest.mark.parametrize("how", [*POOL, "prng_random"])
@pytest.mark.parametrize(
    ("compiler", "level"),
    [
        ("clang", "-O2"),
        pytest.param("gcc", "-O0", marks=pytest.mark.long),
        pytest.param("clang", "-O0", marks=pytest.mark.long),
        pytest.param("clang", "-Oz", marks=pytest.mark.long),
        pytest.param("gcc", "-Os", marks=pytest.mark.long),
        pytest.param("gcc", "-O3", marks=pytest.mark.long),
    ],
)
def test_words_are_kept_apart(meetings, how, compiler, level):
    assert meetings(how, compiler, level) == set()


@pytest.mark.parametrize("how", ["pool_random", "prng_random"])
def test_unoptimised_code_spoils_nothing(meetings, how):
    assert meetings(how, "gcc", "-O0") == set()


def test_words_that_are_stored_at_once_meet(meetings):
    assert any(place.startswith("store_store") for place in meetings("stored_at_once"))
