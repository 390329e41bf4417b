"""Masked code keeps to the conventions that clang's flags ask for."""

import platform
import re
import shutil
import subprocess
from pathlib import Path

import pytest

INPUTS = Path(__file__).parent / "Inputs"
M4 = "--target=thumbv7em-none-eabi -mcpu=cortex-m4 -ffreestanding"


class Folder:
    def __init__(self, path, root, build, run):
        self.path = shutil.copytree(INPUTS, path)
        self.root, self.plugin = root, build / "libMaskPass.so"
        self.board = root / "runtime" / "board"
        self.run = lambda *words, **options: run(*words, cwd=path, **options)

    def clang(self, flags, *words, **options):
        common = ["-O2", f"-I{self.root}/include", f"-I{self.board}"]
        return self.run("clang", *common, *flags.split(), *words, **options)

    def mask(self, flags, text=None, **options):
        """Compiles moved.c, or the text, to masked.o."""
        if text:
            (self.path / "moved.c").write_text(f"#include <maskpass/mask.h>\n{text}")
        words = [f"-fpass-plugin={self.plugin}", "-c", "moved.c", "-o", "masked.o"]
        return self.clang(flags, *words, **options)

    def simulate(self, *inputs):
        linking = ["-nostdlib", "-fuse-ld=lld", f"-T{self.board}/link.ld"]
        support = sorted(self.board.glob("*.c"))
        self.clang(f"{M4} -ffixed-r9", *linking, *support, *inputs, "-o", "a.elf")
        return self.run("mask-sim", "a.elf")

    def run_moved(self, flags, masked_flags):
        assert self.mask(f"{M4} {masked_flags}") == ""
        renamed = "-DMASK_DISABLE -Dadd_constants=plain -Dcalls=c -Dconstants=k"
        self.clang(f"{M4} -ffixed-r9 {renamed}", "-c", "moved.c")
        self.clang(f"{M4} -ffixed-r9 {flags}", "-c", "moved-main.c")
        return self.simulate("masked.o", "moved.o", "moved-main.o")

    def relocations(self):
        """For each of moved.c's data, the kinds of address that masked code has."""
        kinds = {}
        listing = self.run("llvm-readelf", "-r", "masked.o")
        for kind, name in re.findall(
            r"R_ARM_THM_MOV[WT]_([A-Z]+)\S* +\w+ +(.+)", listing
        ):
            kinds.setdefault("table" if ".table" in name else name, set()).add(kind)
        return {name: "+".join(found) for name, found in kinds.items()}

    def code(self):
        return self.run("llvm-objdump", "-d", "masked.o")


@pytest.fixture
def folder(tmp_path, root, build, run):
    return Folder(tmp_path / "src", root, build, run)


@pytest.mark.parametrize(
    ("flags", "constant", "variable"),
    [
        ("-frwpi", "ABS", "BREL"),
        ("-fropi -frwpi -DMASK_ORDER=4", "PREL", "BREL"),
        ("-fropi -ffixed-r9", "PREL", "ABS"),
        ("-fPIC -ffixed-r9", "PREL", "PREL"),
        ("-fPIE -ffixed-r9", "PREL", "PREL"),
    ],
)
def test_addresses_are_relative(folder, flags, constant, variable):
    caller = re.sub("-fPI.", "", flags)
    assert "right, calls: 1, r9 kept" in folder.run_moved(caller, flags)
    expected = {"constants": constant, "table": constant, "calls": variable}
    assert folder.relocations() == expected


def test_without_the_flag_r9_is_an_ordinary_register(folder):
    assert "right, calls: 1, r9 lost" in folder.run_moved("", "")


def test_addresses_relative_to_the_code_are_verified(folder):
    folder.mask(f"{M4} -fPIC")
    assert "secure" in folder.run("mask-verify", "--arg=first=1", "masked.o")


OUTSIDE = """extern const uint32_t outside[4] ATTRIBUTE;
MASKED void f(MASK_SECRET uint32_t *s, unsigned i) {
  *s ^= outside[i];
}"""


@pytest.mark.parametrize(
    ("flags", "attribute", "message"),
    [
        ("-fPIC", "", "needs the global offset table"),
        ("-fropi", "__attribute__((weak))", "may be undefined"),
        ("-fPIC", '__attribute__((visibility("hidden")))', None),
    ],
)
def test_an_address_that_cannot_be_relative_is_refused(
    folder, flags, attribute, message
):
    text = OUTSIDE.replace("ATTRIBUTE", attribute)
    log = folder.mask(f"{M4} {flags} -gline-tables-only", text, fails=bool(message))
    if message:
        assert re.search(rf"moved.c:4:\d+: error: .*'outside', which {message}", log)
    else:
        assert folder.relocations() == {"outside": "PREL"}


def test_a_weak_declaration_stays_weak(folder):
    folder.mask(M4, OUTSIDE.replace("ATTRIBUTE", "__attribute__((weak))"))
    assert "w outside" in folder.run("llvm-nm", "masked.o")


def test_any_static_gets_a_name_that_lto_will_not_change(folder):
    text = """static uint32_t count __asm__("a.masked.b");
      MASKED void f(MASK_SECRET uint32_t *s) { *s ^= count++; }"""
    folder.mask(M4, text)
    assert " a.masked.b.masked." in folder.run("llvm-nm", "masked.o")


def test_the_frame_chain_of_the_aapcs_keeps_r11(folder):
    def uses_r11(flags):
        folder.mask(f"{M4} {flags}")
        bodies = re.findall(r"<add_constants_masked_d1\..*\n(?:.+\n)+", folder.code())
        return "r11" in "".join(bodies)

    assert uses_r11("")
    assert not uses_r11("-mframe-chain=aapcs")
    flags = "-mframe-chain=aapcs -ffixed-r9"
    assert "right, calls: 1, r9 kept" in folder.run_moved("", flags)


def test_an_entry_on_shares_has_a_landing_pad(folder):
    core = "--target=thumbv8.1m.main-none-eabi -mcpu=cortex-m85 -ffreestanding"
    folder.mask(f"{core} -mbranch-protection=bti -mlong-calls")
    pattern = r"<add_constants_masked_d1>:\n.*\sbti\s*\n.*\sb(\.w)?\s"
    assert re.search(pattern, folder.code())


@pytest.mark.parametrize("flags", ["-frwpi", "-fPIC", "-mexecute-only"])
def test_the_generator_keeps_the_conventions_too(folder, flags):
    source = folder.root / "runtime" / "prng.c"
    assembly = folder.clang(f"{M4} {flags} -ffixed-r9", "-S", "-o", "-", source)
    if flags == "-mexecute-only":
        assert not re.search(r"\badr\b|\.ascii", assembly)
    else:
        assert not re.search(r"\t(?!str|cmp)[a-z.]+\tr9,|ldm.*r9", assembly)


def test_hard_float_without_an_fpu_is_refused(folder):
    flags = "--target=arm-none-eabi -march=armv7e-m+nofp -mfloat-abi=hard -w"
    flags += " -ffreestanding"
    entry = "MASKED void f(MASK_SECRET uint32_t *s, TYPE x) { *s ^= (uint32_t)x; }"
    assert folder.mask(flags, entry.replace("TYPE", "int")) == ""
    assert "-mfpu" in folder.mask(flags, entry.replace("TYPE", "float"), fails=True)


@pytest.mark.parametrize(
    ("declaration", "fails"),
    [
        ("void MASK_ENTRY(f)(void *, int, char)", False),
        ("void MASK_ENTRY(f)(uint32_t *, size_t, uint64_t)", True),
        ("void MASK_ENTRY(f)(uint32_t *, size_t, float)", True),
        ("uint64_t MASK_ENTRY(f)(uint32_t *, size_t, int)", True),
        ('__attribute__((pcs("aapcs-vfp"))) void MASK_ENTRY(f)(int *, int, int)', True),
    ],
)
def test_a_declaration_must_pass_the_same_words(folder, declaration, fails):
    text = f"""MASKED void f(MASK_SECRET uint32_t *s, int x) {{ *s ^= x; }}
      {declaration};
      void call(void) {{ MASK_ENTRY(f)(0, 4, 1); }}"""
    log = folder.mask(M4, text, fails=fails)
    assert ("is declared with other parameters" in log) == fails


x86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")


@x86_64
@pytest.mark.parametrize(
    ("fields", "numbers"),
    [
        ("uint64_t a, b", 0),
        ("uint64_t a, b", 1),
        ("int a, c, b", 2),
        ("double a; int b", 2),
    ],
)
def test_a_struct_arrives_wherever_the_strides_push_it(folder, fields, numbers):
    public = "int, " * numbers + "struct two p, int last"
    values = "0, " * numbers + "(struct two){.a = 1, .b = 2}, 3"
    common = f"#include <maskpass/shares.h>\nstruct two {{ {fields}; }};\n"
    folder.mask(
        "-std=c2x",
        f"""{common}MASKED int f(MASK_SECRET int *s, MASK_SECRET int *t, {public}) {{
          *s ^= *t;
          return 100 * (int)p.a + 10 * (int)p.b + last;
        }}""",
    )
    (folder.path / "caller.c").write_text(
        f"""{common}int f(int *, int *, {public});
        int MASK_ENTRY(f)(int *, size_t, int *, size_t, {public});
        uint32_t mask_random(void) {{ return 0; }}
        int main(void) {{
          int s[2] = {{0}}, t[2] = {{0}};
          return f(s, t, {values}) != 123 || MASK_ENTRY(f)(s, 4, t, 4, {values}) != 123;
        }}"""
    )
    folder.clang("", "caller.c", "masked.o")
    folder.run("./a.out")


@x86_64
def test_a_stride_beyond_a_word_traps(folder):
    text = """MASKED void f(MASK_SECRET uint32_t *s) { *s = *s << 1; }
      void MASK_ENTRY(f)(uint32_t *, size_t);
      uint32_t mask_random(void) { return 0; }
      int main(int count, char **) {
        uint32_t s[2] = {1, 2};
        MASK_ENTRY(f)(s, count > 1 ? 0x100000004 : 4);
        return s[0] ^ s[1];
      }"""
    folder.mask("-std=c2x", text)
    folder.clang("", "masked.o")
    program = folder.path / "a.out"
    assert subprocess.run([program], check=False).returncode == 6
    assert subprocess.run([program, "far"], check=False).returncode < 0
