"""The flags and files of real projects give right, verified and unchanged code."""

import re
import shutil
from pathlib import Path

import pytest

INPUTS = Path(__file__).parent / "Inputs"
M4 = "--target=thumbv7em-none-eabi -mcpu=cortex-m4"
STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Werror"


class Firmware:
    """kernel.c and its caller, in a folder of their own."""

    def __init__(self, folder, root, build, run):
        self.folder = shutil.copytree(INPUTS, folder)
        self.root, self.plugin = root, build / "libMaskPass.so"
        self.run = lambda *words, **options: run(*words, cwd=folder, **options)

    def clang(self, flags, *words, **options):
        board = self.root / "runtime" / "board"
        common = ["-O2", "-ffreestanding", f"-I{self.root}/include", f"-I{board}"]
        return self.run(
            "clang", *M4.split(), *common, *flags.split(), *words, **options
        )

    def mask(self, flags, source="kernel.c", **options):
        plugin = f"-fpass-plugin={self.plugin}"
        return self.clang(flags, plugin, "-c", source, "-o", "kernel.o", **options)

    def link(self, flags, *inputs):
        board = self.root / "runtime" / "board"
        linking = ["-nostdlib", "-fuse-ld=lld", "-Wl,--fatal-warnings", "-o", "a.elf"]
        support = [f"-T{board}/link.ld", *sorted(board.glob("*.c"))]
        assert self.clang(flags, *linking, *support, "kernel.o", *inputs) == ""

    def build(self, flags="", link="", source="kernel.c"):
        assert self.mask(flags, source) == ""
        self.clang(flags, "-c", "main.c")
        self.link(f"{re.sub(r'-W[^ ]*|-std=[^ ]*', '', flags)} {link}", "main.o")
        return self

    def check(self):
        assert "right" in self.run("mask-sim", "a.elf")
        assert "in the transition model" in self.run("mask-verify", "a.elf")
        return self

    def masked_code(self):
        """The instructions of all that the plugin wrote, without their addresses."""
        options = ["-d", "--no-show-raw-insn", "--no-leading-addr"]
        listing = self.run("llvm-objdump", *options, "a.elf")
        listing = re.sub(r"\s*@.*|0x\w+ (?=<)", "", listing)
        bodies = re.findall(r"^<scramble_masked_d\d+\.\S+>:\n(?:.+\n)+", listing, re.M)
        # Padding between functions is listed too.
        code = [re.sub(r"(\s+(bmi|nop)\b.*)*\n$", "", body) for body in bodies]
        assert code
        return code


@pytest.fixture
def firmware(tmp_path, root, build, run):
    return Firmware(tmp_path / "src", root, build, run)


@pytest.fixture(scope="module")
def usual_code(tmp_path_factory, root, build, run):
    folder = tmp_path_factory.mktemp("usual") / "src"
    return Firmware(folder, root, build, run).build().check().masked_code()


@pytest.mark.parametrize(
    ("flags", "link"),
    [
        ("-g", ""),
        ("-gdwarf-4 -funwind-tables", ""),
        ("-ffunction-sections -fdata-sections", "-Wl,--gc-sections -Wl,--icf=all"),
        ("-flto", ""),
        ("-flto=thin", ""),
        ("-flto -g -ffunction-sections", "-Wl,--gc-sections"),
        ("-flto=thin -g -ffunction-sections", "-Wl,--gc-sections"),
        ("-fshort-enums -fvisibility=hidden -fno-common", ""),
        *[(f"-std=c{year} {STRICT}", "") for year in (99, 11, 17, 23)],
    ],
)
def test_the_code_stays_the_same(firmware, usual_code, flags, link):
    assert firmware.build(flags, link).check().masked_code() == usual_code


@pytest.mark.parametrize(
    "flags",
    [
        "-O0",
        "-Oz",
        "-Og",
        "-fno-omit-frame-pointer",
        "-fomit-frame-pointer",
        "-mfloat-abi=hard -mfpu=fpv4-sp-d16",
        "-mno-unaligned-access",
        "-mexecute-only",
        "--target=thumbv7m-none-eabi -mcpu=cortex-m3",
        "--target=thumbv8m.main-none-eabi -mcpu=cortex-m33 -mfloat-abi=soft",
    ],
)
def test_other_code_is_verified_too(firmware, flags):
    firmware.build(flags).check()


@pytest.mark.parametrize("order", [1, 7])
@pytest.mark.parametrize("register", ["r9", "r10"])
def test_a_fixed_register_is_left_alone(firmware, order, register):
    def uses_it():
        return any(re.search(rf"\b{register}\b", f) for f in firmware.masked_code())

    firmware.build(f"-DMASK_ORDER={order}")
    assert uses_it()
    flags = f"-DMASK_ORDER={order} -ffixed-{register}"
    if register == "r9":
        firmware.build(flags).check()
        assert not uses_it()
    else:
        assert f"-ffixed-{register}" in firmware.mask(flags, fails=True)


@pytest.mark.parametrize("lto", ["", "-flto", "-flto=thin"])
def test_an_unused_entry_is_collected(firmware, lto):
    firmware.build(f"-ffunction-sections {lto}", "-Wl,--gc-sections").check()
    assert "unused" in firmware.run("llvm-nm", "kernel.o")
    assert "unused" not in firmware.run("llvm-nm", "a.elf")


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_two_masked_files_under_lto(firmware, usual_code, lto):
    renamed = "-Dscramble=second -Dunused=spare"
    firmware.mask(f"{lto} -g {renamed}")
    (firmware.folder / "kernel.o").rename(firmware.folder / "second.o")
    firmware.mask(f"{lto} -g")
    firmware.link(f"{lto} -Wl,-u,second_masked_d1", "main.c", "second.o")
    assert firmware.check().masked_code() == usual_code


@pytest.mark.parametrize(
    "compiler",
    [
        f"clang++ {M4} -std=c++11",
        "arm-none-eabi-g++ -mthumb -mcpu=cortex-m4 -std=c++20",
    ],
)
def test_a_cxx_caller(firmware, root, compiler):
    flags = f"{STRICT} -O2 -ffreestanding -fno-exceptions -xc++ -c main.c"
    folders = [f"-I{root}/include", f"-I{root}/runtime/board"]
    firmware.run(*compiler.split(), *folders, *flags.split())
    firmware.mask("")
    firmware.link("", "main.o")
    firmware.check()


@pytest.mark.parametrize("flags", ["", "-g"])
def test_files_as_people_save_them(firmware, usual_code, flags):
    path = firmware.folder / 'clés "été" 暗号 %1\\n' / "noyau é.c"
    path.parent.mkdir()
    for name, copy in (("kernel.c", path), ("rounds.h", path.with_name("rounds.h"))):
        text = (firmware.folder / name).read_bytes()
        copy.write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    assert firmware.build(flags, source=path).check().masked_code() == usual_code


def debug(firmware, *commands):
    qemu = "qemu-system-arm -machine netduinoplus2 -display none -monitor none"
    qemu += " -serial none -semihosting -gdb stdio -S -kernel a.elf"
    # QEMU may go before it answers `kill`, which gdb reports as a failure.
    commands = [f"target remote | exec {qemu}", *commands, "kill", "echo"]
    options = [f"--eval-command={command}" for command in commands]
    return firmware.run("gdb-multiarch", "-nx", "-batch", "a.elf", *options)


# Stops once at each instruction of the masked code that runs.
WALK = """
import gdb

for address in ADDRESSES:
    gdb.Breakpoint(f"*{address}", internal=True, temporary=True)
gdb.Breakpoint("board_print")
gdb.execute("set breakpoint always-inserted on")
gdb.execute("continue", to_string=True)
while (frame := gdb.newest_frame()).name() != "board_print":
    names = []
    while frame and len(names) < 10:
        names.append(frame.name())
        frame = frame.older()
    print("stack", *names)
    gdb.execute("continue", to_string=True)
"""


@pytest.mark.parametrize("order", [1, pytest.param(7, marks=pytest.mark.long)])
def test_gdb_unwinds_from_every_instruction(firmware, order):
    firmware.build(f"-g -DMASK_ORDER={order} -DROUNDS=1")
    listing = firmware.run("llvm-objdump", "-d", "a.elf")
    code = "".join(re.findall(r"<scramble_masked\S+>:\n((?:.+\n)+)", listing))
    addresses = [int(address, 16) for address in re.findall(r"(?m)^ *(\w+):", code)]
    (firmware.folder / "walk.py").write_text(f"ADDRESSES = {addresses}\n{WALK}")
    log = debug(firmware, "source walk.py")
    stacks = [line for line in log.splitlines() if line.startswith("stack ")]
    assert len(stacks) > 100, log
    assert [stack for stack in stacks if not stack.endswith(" main")] == []


@pytest.mark.parametrize("flags", ["-g", "-gdwarf-4 -flto", "-g -flto=thin"])
def test_gdb_steps_through_the_source(firmware, flags):
    firmware.build(flags)
    assert "No errors" in firmware.run("llvm-dwarfdump", "--verify", "a.elf")
    log = debug(firmware, "tbreak kernel.c:5", "continue", "bt", *["step"] * 12)
    assert "MASKED void scramble" in log and "in main ()" in log, log
    assert re.search(r"\n\d+\s+s\[i\] \^= rotate", log), log
