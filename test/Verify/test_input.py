"""Bad input is exit status 2 with a message, and never a verdict."""

import random
import subprocess

import pytest


def run(*words):
    command = ["mask-verify", *map(str, words)]
    return subprocess.run(command, capture_output=True, check=False, timeout=60)


@pytest.fixture
def good(function, assemble):
    f = function(2)
    f.output(f.refresh(f.input("a")))
    return assemble(f.assembly())


def test_truncated_objects(good, tmp_path):
    whole = good.read_bytes()
    assert run(good).returncode == 0
    for length in (0, 3, 20, 52, len(whole) // 2, len(whole) - 1):
        (tmp_path / "cut.o").write_bytes(whole[:length])
        done = run(tmp_path / "cut.o")
        assert done.returncode == 2 and b"cut.o: " in done.stderr


def test_damaged_objects_never_crash(good, tmp_path):
    draw = random.Random(1)
    for _ in range(40):
        damaged = bytearray(good.read_bytes())
        for _ in range(4):
            damaged[draw.randrange(len(damaged))] = draw.randrange(256)
        (tmp_path / "bad.o").write_bytes(damaged)
        done = run("--max-instructions", 10000, tmp_path / "bad.o")
        assert 0 <= done.returncode <= 3


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--target=x86_64-linux-gnu", b"not built for 32-bit little-endian Arm"),
        ("--target=thumbv7em-none-eabi -flto", b"holds no machine code"),
        ("--target=thumbv7em-none-eabi -E", b"not an ELF file"),
        ("--target=thumbv7em-none-eabi", b"it has no masked entry"),
    ],
)
def test_foreign_files(tmp_path, flags, message):
    (tmp_path / "f.c").write_text("int f(void) { return 0; }")
    command = ["clang", *flags.split(), "-c", "f.c", "-o", "f.o"]
    subprocess.run(command, cwd=tmp_path, check=True)
    done = run(tmp_path / "f.o")
    assert done.returncode == 2 and message in done.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "glitch"], b"invalid model 'glitch'"),
        (["--arg", "n=1"], b"no entry has such a parameter"),
        (["--arg", "a=1"], b"'a' is secret"),
        (["--arg", "a=@a"], b"'a' is not another secret parameter"),
        (["--arg", "a=@z"], b"'z' is not another secret parameter"),
        (["--arg", "a[0]=1"], b"not in a public buffer or field"),
        (["--arg", "a"], b"write NAME=VALUE"),
        (["--entry", "g"], b"no masked entry 'g'"),
        (["--order", "2"], b"--order goes with --signature"),
        (["--core", "z80"], b"unknown core 'z80'"),
        (["--signature", "g(secret a)"], b"does not define 'g'"),
        (["--signature", "f(value n)"], b"no parameter is 'secret'"),
        (["--signature", "f(packed a)"], b"needs the size of one share"),
        (["--signature", "f(secret a, value n[1])", "--arg", "n=256"], b"fits 'n'"),
    ],
)
def test_bad_options(good, options, message):
    done = run(good, *options)
    assert done.returncode == 2 and message in done.stderr
