"""From annotated C or a masked object to a verdict."""

import subprocess

import pytest


@pytest.fixture(scope="module")
def source(root):
    return root / "test/Sim/Inputs/entries.c"


def mask(source, output, *flags):
    target = "--target=thumbv7em-none-eabi -mcpu=cortex-m4 -ffreestanding -O2"
    command = ["mask-cc", "clang", *target.split(), *flags, "-c", source, "-o", output]
    subprocess.run(command, check=True)
    return output


@pytest.fixture(scope="module")
def entries(source, tmp_path_factory):
    return mask(source, tmp_path_factory.mktemp("harness") / "entries.o")


def test_source_to_verdict(sim, source):
    test = ["--leak", 2000, "--entry", "product", source]
    report = sim(*test)
    assert (report["verdict"], report["model"]) == ("clean", "transition")
    assert report["control"]["leaking"] > 0
    sites = sim(*test, "--rng", "zero", status=1)["sites"]
    assert any("entries.c:4" in site["source"] for site in sites)


def test_source_may_use_the_c_librarys_headers(sim, tmp_path):
    (tmp_path / "copy.c").write_text(
        "#include <string.h>\n#include <maskpass/mask.h>\n"
        "MASKED void f(MASK_SECRET char x[static 8]) { memcpy(x, x + 4, 4); }\n"
    )
    assert sim("--leak", 500, tmp_path / "copy.c")["verdict"] == "clean"


def test_value_model_code_leaks_under_transitions(sim, source):
    test = ["--leak", 2000, "--entry", "product", "-DMASK_MODEL=1", source]
    assert sim(*test)["model"] == "value"
    assert sim(*test, "--model", "transition", status=1)["verdict"] == "leaks"


def test_public_arguments_arrive(sim, entries):
    def words(count):
        report = sim(entries, "--entry=rounds", f"--arg=count={count << 32}")
        return report["random_words"]

    assert words(9) - words(6) == words(6) - words(3) > 0
    absorb = ["--entry=absorb", "--arg=length=7", "--size=state=7"]
    assert sim("--leak", 500, entries, *absorb)["verdict"] == "clean"


def test_a_parameter_goes_by_its_number_too(sim, source, entries):
    absorb = [entries, "--entry=absorb"]
    named = sim(*absorb, "--arg=length=7", "--size=state=7")
    assert sim(*absorb, "--arg=3=7", "--size=1=7") == named
    assert "no public integer '1'" in sim(*absorb, "--arg=1=7", status=2)
    compare = ["--compare", 2, source, "--entry=absorb"]
    assert sim(*compare, "--arg=3=7") == sim(*compare, "--arg=length=7")
    assert "no entry has an input '4'" in sim(*compare, "--arg=4=7", status=2)


def test_public_fields_stay_fixed(sim, entries):
    def instructions(position):
        fixed = f"--fixed=s={'00' * 16}{position:02x}"
        return sim("--leak", 500, entries, "--entry=flip", fixed)["instructions"]

    assert instructions(3) > instructions(1)


def test_only_the_named_secrets_vary(sim, entries):
    test = ["--leak", 500, entries, "--entry=reveal"]
    assert sim(*test, "--vary=key", status=1)["verdict"] == "leaks"
    assert sim(*test, "--vary=hidden")["verdict"] == "clean"


def test_another_chips_generator_and_float_abi(sim, source, tmp_path):
    flags = "-DMASK_RNG=3 -DMASK_RNG_DATA=0x48001008 -DMASK_RNG_STATUS=0x48001004"
    flags += " -DMASK_RNG_READY=0x30 -mfloat-abi=hard"
    test = [mask(source, tmp_path / "other.o", *flags.split()), "--entry=product"]
    report = sim(*test, "--rng=polling")
    assert report["random_words"] > report["stale_reads"] == 0
    assert sim("--leak", 500, "--rng=polling", *test)["verdict"] == "clean"


def test_kept_firmware_gives_the_same_result(sim, entries, tmp_path):
    kept = ["--emit-firmware", tmp_path / "f.elf", "--emit-harness", tmp_path / "h.c"]
    generated = sim("--leak", 500, entries, "--entry=product", *kept)
    assert "BOARD_MEASURE" in (tmp_path / "h.c").read_text()
    again = sim("--leak", 500, "--model=transition", "--control", tmp_path / "f.elf")
    assert again == generated


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "choose with --entry one of"),
        ("--entry rounds", "give --arg count=VALUE"),
        ("--entry unnamed", "give --arg y=VALUE"),
        ("--entry rounds --arg n=1", "no public integer 'n'; it has count"),
        ("--entry absorb --arg length=1", "give --size state=BYTES"),
        ("--entry absorb --arg length=0x100000000 --size state=1", "does not fit"),
        ("--entry product --fixed a=0011223344", "longer than its 4 bytes"),
        ("--entry product --vary result", "no secret input 'result'"),
        ("--entry product --shares 3", "more than the entry's 2"),
        ("--entry product -DMASK_ORDER=2", "no effect on an object"),
    ],
)
def test_what_the_harness_does_not_guess(sim, entries, options, message):
    assert message in sim(entries, *options.split(), status=2)
