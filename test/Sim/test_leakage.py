"""The leakage model on hand-written controls."""

import json
import subprocess

import pytest

TRANSITIONS = [
    "register_overwrite",
    "bus",
    "load_load",
    "store_store",
    "memory_overwrite",
    "operand_a",
    "operand_b",
]


def leaking_kinds(report):
    return {kind: count for kind, count in report["by_kind"].items() if count}


@pytest.mark.parametrize("kind", TRANSITIONS)
def test_each_transition_is_seen_alone(gadget, sim, kind):
    elf = gadget(kind)
    assert sim("--leak", 2000, elf)["verdict"] == "clean"
    report = sim("--leak", 2000, "--model", "transition", elf, status=1)
    assert leaking_kinds(report) == {kind: 1}


def test_alu_result_is_optional(gadget, sim):
    test = ["--leak", 2000, "--model", "transition", gadget("alu_result")]
    assert sim(*test)["verdict"] == "clean"
    assert leaking_kinds(sim(*test, "--alu-result", status=1)) == {"alu_result": 1}


def test_isw_needs_its_randomness(gadget, sim):
    elf = gadget("isw_and")
    assert sim("--leak", 20000, "--control", elf)["control"]["leaking"] > 0
    assert sim("--leak", 2000, "--rng", "zero", elf, status=1)["verdict"] == "leaks"


def test_a_control_that_does_not_leak_is_no_pass(gadget, sim):
    report = sim("--leak", 500, "--control", gadget("separated"), status=3)
    assert report["verdict"] == "inconclusive"


def test_a_site_names_its_instruction(gadget, sim):
    (site,) = sim("--leak", 2000, gadget("unmask"), status=1)["sites"]
    assert site["where"].endswith("<unmask+4>")
    assert site["instruction"].startswith("eors")


def test_a_branch_on_data_is_a_flaw(gadget, sim):
    report = sim("--leak", 2000, gadget("branch_on_share"), status=1)
    assert report["verdict"] == "not_constant_time"


def test_engines_agree(gadget, sim):
    test = ["--leak", 2000, "--model", "transition", "--alu-result", "--sites", 99]
    test += [gadget("isw_and"), "--engine"]
    assert sim(*test, "unicorn", status=1) == sim(*test, "interpreter", status=1)


def test_unicorn_takes_over_what_the_interpreter_cannot_run(gadget, link, sim):
    elf = gadget("floating")
    assert sim("--leak", 500, elf)["traces"] == 500
    assert "interpreter" in sim("--leak", 500, "--engine=interpreter", elf, status=2)

    late = link(
        "-mfloat-abi=softfp",
        source="""
        static uint32_t twice(uint32_t x) { return x + x; }
        volatile float real = 1;
        int main(void) {
          for (int i = 0;; ++i) {
            if (i == 77) real *= 3;
            BOARD_MEASURE(twice, board_class() & board_bench_random());
          }
        }""",
    )
    test = ["--leak", 500, late]
    assert sim(*test, status=1) == sim(*test, "--engine", "unicorn", status=1)


@pytest.mark.long
def test_threads_do_not_change_the_result(link, sim):
    elf = link(
        source="""
        static void draw(void) { for (int i = 0; i < 2000; ++i) board_random(); }
        int main(void) { for (;;) { board_class(); BOARD_MEASURE(draw); } }"""
    )
    test = ["--leak", 40001, elf]
    report = sim(*test, "--jobs", 1)
    assert report["instructions"] * report["traces"] > 2**27
    assert report["traces"] == 40001
    assert report == sim(*test, "--jobs", 3)


@pytest.fixture
def meter(root):
    """mask-sim is a port of m4meter. Equal reports show that the port is faithful,
    and nothing about the model, since a mistake in that would be in both."""
    folder = root.parent / "shared/m4meter"
    if not folder.is_dir():
        pytest.skip("m4meter is not beside the project")
    return folder


def same_as_meter(meter, elf, *options):
    def report(tool):
        run = subprocess.run([tool, "--json", *options, elf], capture_output=True)
        return json.loads(run.stdout)

    theirs, ours = report(meter / "m4meter"), report("mask-sim")
    for each in (theirs, ours):
        each.pop("instruction", None)
        sites = each.get("sites", [])
        each["sites"] = [(s["t"], s["kind"], s["step"], s["where"]) for s in sites]
    assert theirs == {key: ours[key] for key in theirs}


@pytest.mark.parametrize(
    "name", [*TRANSITIONS, "isw_and", "separated", "unmask", "branch_on_share"]
)
def test_leakage_equals_m4meter(meter, link, name):
    controls = meter / "controls"
    elf = link(f"-DGADGET={name}", controls / "leak.c", controls / "gadgets.S")
    same_as_meter(meter, elf, "--leak", "2000", "--rng", "zero", "--seed", "5")
    same_as_meter(meter, elf, "--leak", "2000", "--model", "transition")


def test_masked_cipher_equals_m4meter(meter, root, sim, tmp_path):
    elf = tmp_path / "gimli.elf"
    sim(root / "ciphers/gimli/gimli.c", "-DMASK_MODEL=1", "--emit-firmware", elf)
    same_as_meter(meter, elf, "--regions", "1")
    same_as_meter(meter, elf, "--leak", "300", "--model", "transition")


@pytest.mark.parametrize("name", ["timing.c", "rng.c"])
def test_cost_equals_m4meter(meter, link, name):
    elf = link("-mfloat-abi=softfp", meter / "controls" / name)
    same_as_meter(meter, elf)
    same_as_meter(meter, elf, "--rng", "polling", "--rng-period", "31")
