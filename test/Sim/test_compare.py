"""mask-sim --compare. Each control is an object beside a slightly different source."""

import re
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "Inputs/compared.c"
ENTRIES = re.findall(r"^MASKED .*?(\w+)\(", SOURCE.read_text(), re.M)
CLANG = ["clang", "--target=thumbv7em-none-eabi", "-mcpu=cortex-m4", "-ffreestanding"]
GCC = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb"]


def mask(source, output, *flags):
    command = ["mask-cc", *CLANG, "-O2", *flags, "-c", source, "-o", output]
    subprocess.run(command, check=True)
    return output


def by_name(report):
    return {entry["name"]: entry for entry in report["entries"]}


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    return mask(SOURCE, tmp_path_factory.mktemp("compare") / "compared.o")


@pytest.fixture
def write(tmp_path):
    def write(text, name="entry.c"):
        (tmp_path / name).write_text(f"#include <maskpass/mask.h>\n{text}\n")
        return tmp_path / name

    return write


@pytest.fixture
def against(sim, write, tmp_path):
    """Masks the text, and compares it with itself under -DPLAIN."""

    def against(text, *options, status):
        source = write(text)
        masked = mask(source, tmp_path / "entry.o")
        test = ["--compare=20", masked, "--source", source, "-DPLAIN", *options]
        report = sim(*test, status=status)
        return report if status == 2 else report["entries"][0]

    return against


def test_right_code_is_equal_on_every_branch(sim, compared):
    entries = by_name(sim("--compare", 30, compared, "--source", SOURCE))
    assert sorted(entries) == sorted(ENTRIES)
    for name, entry in entries.items():
        assert entry["inputs"] >= 30 and not entry["not_reached"], name
    assert entries["in_place"]["in_place"] >= 30
    assert entries["in_place"]["drop_in"] > 0 == entries["exact_length"]["drop_in"]
    assert "leaves an object in nibbles" in entries["nibbles"]["left_out"]


def test_each_flaw_is_found_with_its_input(sim, compared):
    test = ["--compare", 100, compared, "--source", SOURCE, "-DFLAW=1"]
    entries = by_name(sim(*test, status=1))
    assert [name for name in ENTRIES if entries[name]["verdict"] != "differs"] == []
    assert entries["exact_length"]["input"]["n"] == "1000"
    assert "byte 999 of 'data'" in entries["exact_length"]["difference"]
    assert entries["tail_length"]["input"]["n"] == str(9 * 64 + 37)
    assert entries["null_pointer"]["input"]["iv"] == "null"
    assert "'out' in place over 'in'" in entries["in_place"]["call"]
    assert "calls in a row" in entries["later_call"]["call"]
    assert "'uses'" in entries["public_global"]["difference"]


def test_the_drop_in_may_trap_where_it_cannot_foresee_an_overlap(sim, write):
    source = write(
        "#if defined MASK_DISABLE && defined FLAW\n#define BY 3\n#else\n"
        "#define BY 1\n#endif\n"
        "MASKED void f(MASK_SECRET uint8_t o[static 64],\n"
        "              MASK_SECRET const uint8_t in[static 64],\n"
        "              MASK_SECRET const uint8_t k[static 32]) {\n"
        "  unsigned j = mask_declassify(k[0] & 31);\n"
        "  o[j] = in[j + 1];\n  o[j + 1] = in[j] ^ BY;\n}"
    )
    test = ["--compare=20", "-Os", "-DMASK_ORDER=2", source]
    (entry,) = sim(*test)["entries"]
    assert any("the drop-in traps" in why for why in entry["left_out"])
    assert entry["drop_in"] > 0
    sim(*test, "-DFLAW", status=1)


def test_a_struct_may_be_the_start_of_a_larger_one(against):
    text = (
        "struct base { MASK_PUBLIC uint32_t t; uint32_t x; };\n"
        "struct derived { struct base b; uint32_t k;\n"
        "#if defined PLAIN && defined FLAW\nMASK_PUBLIC\n#endif\nuint32_t j; };\n"
        "MASKED void g(MASK_SECRET struct base *b) {\n"
        "  struct derived *e = (struct derived *)b;\n  e->k &= e->j;\n  b->t++;\n}"
    )
    assert against(text, status=0)["inputs"] >= 20
    assert "is public" in against(text, "-DFLAW", status=1)["difference"]


@pytest.mark.parametrize("other", ["", "MASK_SECRET"])
def test_files_may_have_statics_of_one_name(sim, write, other):
    first = write(
        "#if defined MASK_DISABLE && defined FLAW\n#define OP |\n#else\n"
        "#define OP &\n#endif\nstatic MASK_SECRET uint32_t key[2];\n"
        "MASKED void f(MASK_SECRET uint32_t o[static 1]) {\n"
        "  key[0] ^= *o;\n  *o = key[0] OP key[1];\n}",
        "first.c",
    )
    second = write(
        f"static {other} uint32_t key[2] = {{3, 4}};\n"
        "MASKED void g(MASK_SECRET uint32_t o[static 1]) {\n"
        "  key[0] ^= 5;\n  *o &= key[0] ^ key[1];\n}",
        "second.c",
    )
    sim("--compare=10", first, second)
    report = sim("--compare=10", second, first, "-DFLAW", status=1)
    verdicts = {name: entry["verdict"] for name, entry in by_name(report).items()}
    assert verdicts == {"f": "differs", "g": "equal"}


def test_arguments_can_be_fixed(sim, compared):
    test = ["--compare=9", compared, "--source", SOURCE, "-DFLAW=1"]
    test += ["--entry=exact_length"]
    (entry,) = sim(*test, "--arg=n=9")["entries"]
    (missed,) = entry["not_reached"]
    line = SOURCE.read_text().splitlines()[int(missed["source"].split(":")[-2]) - 1]
    assert "n == 1000" in line and "never true" in missed["outcome"]
    sim(*test, "--size=data=99")
    (entry,) = sim(*test, "--arg=n=1000", "--fixed=data=c0ffee", status=1)["entries"]
    assert entry["input"]["data"].startswith("{c0ffee")


@pytest.mark.parametrize(
    "flags",
    [
        "-DMASK_ORDER=0 -w",
        "-DMASK_ORDER=9 -DMASK_SCHEME=MASK_SCHEME_PINI -Os",
        "-DMASK_SCHEME=MASK_SCHEME_TOFFOLI -O0",
        "-DMASK_ORDER=3 -DMASK_SCHEME=MASK_SCHEME_SLICED",
        "-DMASK_RNG=3 -DMASK_RNG_DATA=0xa0001008 -DMASK_RNG_STATUS=0xa0001004 "
        "-DMASK_RNG_READY=0x30",
        "-mfloat-abi=hard -fshort-enums",
        "-mcpu=cortex-m33 -mfloat-abi=hard",
        "-mcpu=cortex-m0",
    ],
)
def test_settings_are_read_from_the_object(sim, write, tmp_path, flags):
    source = write(
        "struct p { enum { A, B } e; uint8_t k; };\n"
        "MASKED void f(MASK_SECRET uint32_t x[static 2], float y, struct p p) {\n"
        "  x[0] ^= (x[1] & x[0] >> 3) ^ (y > LIMIT) ^ p.k; }"
    )
    masked = mask(source, tmp_path / "f.o", "-DLIMIT=1", *flags.split())
    test = ["--compare=30", masked, "--source", source]
    sim(*test, "-DLIMIT=1")
    sim(*test, "-DLIMIT=1e9", status=1)


def test_several_sources_and_their_flags(sim, write, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/step.h").write_text("uint8_t step(uint8_t);\n")
    first = write(
        '#include "step.h"\n'
        "MASKED MASK_SECRET uint8_t f(MASK_SECRET uint8_t x) { return step(x); }"
    )
    second = write("uint8_t step(uint8_t x) { return x & x >> BY; }", "step.c")
    report = sim("--compare=20", first, second, f"-I{tmp_path}/more", "-DBY=2")
    assert report["entries"][0]["in_place"] == 20


@pytest.mark.parametrize(
    ("masked", "plain", "message"),
    [("", "MASK_PUBLIC", "is public, but"), ("MASK_PUBLIC", "", "in masked code")],
)
def test_the_source_says_which_fields_are_public(against, masked, plain, message):
    entry = against(
        f"#ifdef PLAIN\n#define MARK {plain}\n#else\n#define MARK {masked}\n#endif\n"
        "struct s { MARK uint32_t a; uint32_t b; };\n"
        "MASKED void f(MASK_SECRET struct s *s) {\n"
        "  s->b ^= s->a >> 1 & s->a; s->a = mask_refresh(s->a); }",
        status=1,
    )
    assert message in entry["difference"]


def test_a_fault_of_the_masked_code_is_a_difference(against):
    entry = against(
        "MASKED void f(MASK_SECRET char x[static 1], int n) { *x ^= 1;\n"
        "#ifndef PLAIN\nif (n == 3) __builtin_trap();\n#endif\n"
        "if (n == 3) *x ^= 2; }",
        status=1,
    )
    assert "masked code traps" in entry["difference"]


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("s->x[7 + n] = 1", "leaves an array inside a struct"),
        ("put(s->x + 7, n)", "leaves an array inside a struct"),
        ("s[9 * n].y[0] = 1", "leaves 's'"),
        ("char t[4] = {0}; put(t + 3, n)", "leaves an object in put"),
        ("s->x[1] = 1u << (31 + n)", "shifts by the width or more"),
        ("s->x[1] = 0x7fffffff + n", "overflows a signed integer"),
        ("s->x[1] = 5 / (1 - n)", "divides by zero"),
        ("while (n) {}", "does not end in time"),
        ("if (n) __builtin_trap()", "gives up"),
    ],
)
def test_undefined_plain_runs_are_no_evidence(against, statement, reason):
    text = (
        "struct s { char x[8], y[8]; };\n"
        "static void put(char *p, int n) { p[n] = 0; }\n"
        "MASKED void f(MASK_SECRET struct s s[static 2], _Bool n) {\n"
        "#ifdef PLAIN\nif (n) { s->y[7] ^= 1; %s; }\n#endif\ns->x[0] ^= 1; }"
    )
    entry = against(text % statement, "--max-instructions=100000", status=0)
    assert [why for why in entry["left_out"] if reason in why]


def test_inputs_get_past_assertions(against):
    entry = against(
        "MASKED void f(MASK_SECRET char x[static 1], int a, int b) {\n"
        "if (a != 0x5eed01 || b != 4242) __builtin_trap();\n"
        "#ifdef PLAIN\n*x ^= 2;\n#endif\n*x ^= 1; }",
        status=1,
    )
    assert entry["input"]["b"] == "4242"


def test_defined_plain_runs_are_evidence(against):
    text = (
        "MASKED void f(MASK_SECRET char x[static 16], _Bool n) {\n"
        "#ifdef PLAIN\nif (n) x[15] ^= 1;\n#endif\nx[0] ^= 1; }"
    )
    assert against(text, status=1)["input"]["n"] == "1"


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("if (n * n * n != 0x2b3c4d5f) __builtin_trap();", "only 0 of 20 inputs"),
        ("if (n) *x ^= elsewhere(n);", "needs 'elsewhere'"),
        ("if (!n) return; check();", "no valid input got as far as the secrets"),
        ("\n#ifdef PLAIN\nfor (;;);\n#endif\n", "only 0 of 20 inputs"),
        ("\n#ifndef PLAIN\nwhile (*(volatile int *)&n | 1);\n#endif\n", "does not end"),
    ],
)
def test_what_cannot_be_decided(against, body, reason):
    entry = against(
        "int elsewhere(int);\n#define READY *(volatile int *)0x40000000\n"
        "static void check(void) { if (!READY) __builtin_trap(); }\n"
        "MASKED void f(MASK_SECRET char x[static 1], unsigned n)\n"
        f"{{ {body} *x ^= 1; }}",
        "--max-instructions=100000",
        status=3,
    )
    assert reason in entry["reason"]


@pytest.mark.parametrize(
    ("plain", "message"),
    [
        ("void g(char *x) {}", "does not define the entry 'f'"),
        ("void f(char *x) {}", "another number of parameters"),
        ("void f(char *x, char *n) {}", "'n' is a pointer in only one"),
        ("void f(char *x, long long n) {}", "'n' has another size"),
        ("void f(", "could not compile"),
    ],
)
def test_another_source_is_bad_input(against, plain, message):
    masked = "MASKED void f(MASK_SECRET char x[static 1], int n) { *x ^= n; }"
    assert message in against(
        f"#ifdef PLAIN\n{plain}\n#else\n{masked}\n#endif", status=2
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--compare 5", "give --source FILE.c"),
        ("--compare 0", "--compare needs a number"),
        ("--source a.c", "--source needs --compare"),
        ("--compare 5 --leak 100", "--leak cannot be used with --compare"),
        ("--compare 5 --source SOURCE --entry none", "choose with --entry"),
        ("--compare 5 --source SOURCE --arg none=1", "no entry has an input 'none'"),
    ],
)
def test_bad_options(sim, compared, options, message):
    words = [SOURCE if word == "SOURCE" else word for word in options.split()]
    assert message in sim(compared, *words, status=2)


@pytest.mark.parametrize("compiler", [CLANG, GCC], ids=["clang", "gcc"])
def test_mask_cc_compares_with_the_commands_flags(run, write, tmp_path, compiler):
    source = write(
        "#if defined MASK_DISABLE && defined FLAW\n#define BY 3\n#endif\n"
        "#ifndef BY\n#define BY 2\n#endif\n"
        "MASKED void f(MASK_SECRET uint_fast8_t x[static 2], char c) {\n"
        "  x[0] = x[1] >> BY ^ (c < 0); }"
    )
    output = tmp_path / "f.o"
    command = ["mask-cc", "--compare=12", *compiler, "-fsigned-char", "-Werror"]
    command += ["-Wall", "-Os", "-MD", "-c", source, "-o", output]
    assert "f: equal on" in run(*command) and output.exists()
    log = run(*command, "-DFLAW", fails=True)
    assert "f: differs" in log and "mask-sim did not pass" in log
    assert not output.exists()
