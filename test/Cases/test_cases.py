"""Valid C that a masking compiler easily gets wrong, against the plain C.

Each case runs on the emulated Cortex-M4, by both ways in. `--long` adds every
other combination of way, level and order.
"""

import itertools
import re
from pathlib import Path

import pytest

INPUTS = Path(__file__).parent / "Inputs"
DRIVER = INPUTS / "driver.c"
CASES = sorted(path for path in INPUTS.iterdir() if path != DRIVER)
M4 = ["--target=thumbv7em-none-eabi", "-mcpu=cortex-m4", "-ffreestanding"]
QUICK = [("mask-cc", "-O0", 2), ("plugin", "-O2", 1), ("plugin", "-Os", 2)]
BUILDS = [
    pytest.param(*build, marks=[] if build in QUICK else pytest.mark.long)
    for build in itertools.product(["mask-cc", "plugin"], ["-O0", "-O2", "-Os"], [1, 2])
]


@pytest.fixture(scope="module")
def board(run, root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("board")
    sources = (root / "runtime/board").glob("*.c")
    run("clang", *M4, "-O1", f"-I{root}/include", "-c", *sources, cwd=folder)
    script = root / "runtime/board/link.ld"
    return ["-nostdlib", "-fuse-ld=lld", "-T", script, *folder.glob("*.o")]


def results(printed):
    return re.findall(r"^[0-9a-f]{384}$", printed, re.MULTILINE)


@pytest.mark.parametrize(("way", "level", "order"), BUILDS)
@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_right(run, root, build, board, tmp_path, case, way, level, order):
    def here(*command):
        return run(*command, cwd=tmp_path)

    sources = sorted(case.glob("*.c")) if case.is_dir() else [case]
    flags = [f"-I{root}/include", f"-DMASK_ORDER={order}"]
    if "void test(" in sources[-1].read_text():
        flags.append("-DTEST")
    here("clang", *flags, "-DMASK_DISABLE", DRIVER, *sources, "-o", "plain")
    expected = results(here("./plain"))
    assert expected

    clang = ["clang", *M4, *flags, level, "-Werror"]
    if way == "plugin" and len(sources) > 1:
        here(*clang, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", *sources)
        here("llvm-link", "-S", *(f"{s.stem}.ll" for s in sources), "-o", "all.ll")
        sources = ["all.ll", "-Wno-unused-command-line-argument"]
    if way == "plugin":
        clang.append(f"-fpass-plugin={build}/libMaskPass.so")
    else:
        clang.insert(0, "mask-cc")
    here(*clang, "-c", *sources, "-o", "masked.o")
    flags.append(f"-I{root}/runtime/board")
    here("clang", *M4, *flags, DRIVER, "masked.o", *board, "-o", "masked.elf")
    assert results(here("mask-sim", "masked.elf")) == expected
