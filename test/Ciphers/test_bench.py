"""The command lines of scripts/bench and scripts/demo."""

import json
import subprocess

import pytest
from maskbench import ROOT, BenchError
from maskbench.vectors import read_vectors

GIMLI = (ROOT / "ciphers" / "gimli" / "vectors.txt").read_text()


def script(name, *arguments, cwd=None):
    command = [ROOT / "scripts" / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd)


def run_firmware(emulator, folder, vectors):
    (folder / "my vectors.txt").write_text(vectors)
    options = [
        "--cipher",
        "gimli",
        "--slicing",
        "word",
        "--order",
        "1",
        "--model",
        "value",
    ]
    done = script(
        "bench", *options, "--vectors", "my vectors.txt", "--elf", "out.elf", cwd=folder
    )
    assert done.returncode == 0, done.stderr
    command = [emulator.meter, "--json", folder / "out.elf"]
    return json.loads(subprocess.run(command, capture_output=True).stdout)


def test_firmware_times_one_call(emulator, tmp_path):
    report = run_firmware(emulator, tmp_path, GIMLI)
    assert report["exit"] == 0
    assert len(report["regions"]) == 1
    assert report["random_words"] >= 288


def test_firmware_fails_on_a_wrong_vector(emulator, tmp_path):
    wrong = GIMLI.replace("D6B81BF4\n", "D6B81BF5\n")
    assert wrong != GIMLI
    assert run_firmware(emulator, tmp_path, wrong)["exit"] == 1


def test_comparison_names_the_peers(emulator):
    done = script("bench", "--cipher", "gimli", "--order", "1")
    assert done.returncode == 0, done.stderr
    assert "tornado" in done.stdout
    assert "lightweight-crypto" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--cipher des --elf x", "no cipher is called 'des'; there are ace, "),
        ("--cipher aes --slicing bit --elf x", "aes has no bit form"),
        ("--cipher aes --order 128 --elf x", "from 0 to 127"),
        ("--cipher aes,ace --elf x", "one --cipher and one --order"),
        ("--elf x", "one --cipher and one --order"),
        ("--cipher aes --leak-test", "needs --elf"),
        ("--cipher aes --vectors absent --elf x", "cannot read absent"),
        ("--cipher aes --rng-period 10", "needs --rng polling"),
        ("--cipher aes --rng polling --rng-period 0", "from 1 to 9999"),
        ("--order 3", "name a --cipher"),
        ("--page --order 3", "only --cipher and --slicing"),
    ],
)
def test_bad_command_lines(tmp_path, arguments, message):
    done = script("bench", *arguments.split(), cwd=tmp_path)
    assert done.returncode == 2
    assert message in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "data",
    [
        GIMLI.replace("\n", "\r\n").encode("utf-8-sig"),
        GIMLI.replace("\n", " \t\n\n").encode(),
        GIMLI.replace(" = ", "=").rstrip().encode("utf-16"),
    ],
    ids=["windows", "blanks", "utf-16"],
)
def test_vectors_as_people_save_them(tmp_path, data):
    (tmp_path / "clean").write_text(GIMLI)
    (tmp_path / "saved").write_bytes(data)
    clean, saved = (read_vectors(tmp_path / name) for name in ("clean", "saved"))
    assert [v.fields for v in saved] == [v.fields for v in clean]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "holds no vector"),
        ("Count = 1\nIn = 0G\n", ":2: In is not whole bytes in hex"),
        ("Count = 1\nIn 00\n", ":2: expected 'Name = hex'"),
        ("In = 00\nIn = 01\n", ":2: a second In"),
        ("Count = 1\nOut = 00\n", ":1: this vector has no In"),
        ("Count = 1\nIn = 00\n", ":1: In has 1 bytes, but this cipher takes 48"),
    ],
)
def test_bad_vectors(tmp_path, text, message):
    (tmp_path / "bad").write_text(text)
    with pytest.raises(BenchError, match=message):
        read_vectors(tmp_path / "bad")[0].get("In", 48)


def test_demo(emulator):
    done = script("demo", "--traces", "500")
    assert done.returncode == 0, done.stdout + done.stderr
    for words in ("all 3 vectors are right", "cycles", "no leak found", "LEAKS"):
        assert words in done.stdout
