# ruff: noqa: F821
"""lit configuration. lit itself provides `config`."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import lit.formats

source, build = Path(config.source_root), Path(config.build_root)
shared = source.parent / "shared"

config.name = "MaskPass"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".ll", ".mask", ".s", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(build / "test")
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), config.llvm_tools, os.environ["PATH"]]
)
config.environment["HOME"] = os.environ.get("HOME", str(build))
config.environment["MASKPASS_BUILD_DIR"] = str(build)

if os.environ.get("MASKPASS_LONG") == "1":
    config.available_features.add("long")
if shutil.which("qemu-system-arm"):
    config.available_features.add("qemu-arm")
if shutil.which("qemu-system-riscv32"):
    config.available_features.add("qemu-riscv32")
if shared.is_dir():
    config.available_features.add("shared")


def quoted(path):
    return shlex.quote(str(path))


plugin = quoted(build / "libMaskPass.so")
mask = f"-I{quoted(source / 'include')} -fpass-plugin={plugin}"
m4 = "--target=thumbv7em-none-eabi -mcpu=cortex-m4 -ffreestanding"
board = quoted(source / "runtime" / "board")
firmware = (
    f"-nostdlib -I{quoted(source / 'include')} -I{board} -T {board}/link.ld {board}/*.c"
)
gcc_m4 = "arm-none-eabi-gcc -mthumb -mcpu=cortex-m4 -ffreestanding"
unoptimised = "-S -emit-llvm -Xclang -disable-llvm-passes"
compare = quoted(source / "test" / "Frontend" / "Inputs" / "compare.sh")
frontend = quoted(source / "test" / "Frontend" / "IR" / "Inputs" / "frontend.sh")
config.substitutions = [
    ("%firmware_gcc", f"{gcc_m4} {firmware}"),
    ("%firmware", f"clang {m4} -fuse-ld=lld {firmware}"),
    ("%rng_fast", "-DMASK_RNG=MASK_RNG_FAST -DMASK_RNG_DATA=0x50060808"),
    (
        "%rng_polling",
        "-DMASK_RNG=MASK_RNG_POLLING -DMASK_RNG_DATA=0x50060808"
        " -DMASK_RNG_STATUS=0x50060804 -DMASK_RNG_READY=1",
    ),
    ("%m4meter", quoted(shared / "m4meter" / "m4meter")),
    ("%compare", f"{compare} {quoted(build)}"),
    ("%frontend", f"{frontend} {plugin}"),
    ("%emit_ir", f"clang {m4} -I{quoted(source / 'include')} {unoptimised} -o -"),
    ("%mask_host", f"clang {mask}"),
    ("%mask_m4", f"clang {m4} {mask}"),
    ("%clang_m4", f"clang {m4} -I{quoted(source / 'include')}"),
    ("%opt_mask", f"opt -load-pass-plugin={plugin}"),
    ("%python", quoted(sys.executable)),
    ("%root", quoted(source)),
    ("%build", quoted(build)),
    ("%shared", quoted(shared)),
]
