"""The generators notice a compiler that is wrong, crashes or never ends."""

import shlex
import subprocess

import pytest

CSMITH = ["fuzz-csmith", "--targets", "host", "--seeds", "1006"]


@pytest.fixture
def fuzz(root, build, tmp_path):
    def fuzz(fault, script, *arguments):
        """Runs a script with a clang that does `fault` before it masks `$source`."""
        for name in "libMaskPass.so", "share":
            (tmp_path / name).symlink_to(build / name)
        clang = tmp_path / "llvm-bin" / "clang"
        clang.parent.mkdir()
        clang.write_text(
            "#!/bin/sh\n"
            'for word; do case "$word" in *.c) source=$word ;; esac; done\n'
            f'case "$*" in *-fpass-plugin*) {fault} ;; esac\n'
            f'exec {shlex.quote(str(build / "llvm-bin" / "clang"))} "$@"\n'
        )
        clang.chmod(0o755)
        command = [root / "scripts" / script, *arguments, "--build", tmp_path]
        command += ["--settings", "1,value,isw,fast,O2"]
        return subprocess.run(command, capture_output=True, text=True)

    return fuzz


@pytest.mark.parametrize(
    ("fault", "outcome", "status"),
    [
        (":", "1 accepted", 0),
        ("sed -i 's/FOLD(out, /&~/' \"$source\"", "1 failed", 1),
        ("kill -SEGV $$", "1 failed", 1),
        ("echo 'a.c:1:1: error: internal error: x' >&2; exit 1", "1 failed", 1),
        ("echo 'a.c:1:1: error: a secret divides' >&2; exit 1", "1 refused", 0),
    ],
)
def test_csmith_outcomes(fuzz, fault, outcome, status):
    done = fuzz(fault, *CSMITH, "--seconds", "120")
    assert outcome in done.stdout.splitlines()[-1], done.stderr
    assert done.returncode == status


def test_an_endless_compile_is_no_refusal(fuzz):
    done = fuzz("while :; do :; done", *CSMITH, "--seconds", "1")
    assert "SLOW --seeds 1006" in done.stdout
    assert "0 accepted, 0 refused" in done.stdout.splitlines()[-1]


@pytest.mark.parametrize(
    ("feature", "edit", "complaint"),
    [
        ("drop-ins", "s/return tweak/return ~tweak/", "result = seal"),
        ("contexts", "s/MASK_PUBLIC//; s/(c->[a-z.]*p[01])/(n)/g", "outside share 0"),
    ],
)
def test_wrong_scenarios_fail(fuzz, feature, edit, complaint):
    fault = f'cd "${{source%/*}}"; sed -i {shlex.quote(edit)} first.c second.c'
    options = ["--features", feature, "--control", "--steps", "host", "--seeds", "0"]
    done = fuzz(fault, "fuzz-programs", *options)
    assert complaint in done.stdout, done.stderr
    assert done.returncode == 1
