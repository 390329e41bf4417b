"""Files that version 0.1 wrote must stay readable. Never write Inputs/v1 again."""

import shutil
import subprocess
from pathlib import Path

import pytest

STORED = Path(__file__).parent / "Inputs" / "v1"


@pytest.fixture(autouse=True)
def stored(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


# Each file of sums holds the first 60 of the 100 traces.
@pytest.mark.parametrize(
    ("sums", "test"),
    [
        ("integers.sums", "ttest traces.npy labels.npy --order 2"),
        ("reals.sums", "ttest reals.npy labels.npy --order 2"),
        ("pairs.sums", "bivariate traces.npy labels.npy"),
    ],
)
def test_accumulators_open_and_resume(assess, sums, test):
    def figures(command):
        report = assess(command, None)
        return [*report["classes"], report["max_t"]]

    assert figures(f"merge {sums}") == pytest.approx(figures(f"{test} --traces :60"))
    assert figures(f"{test} --save {sums} --resume") == pytest.approx(figures(test))


def test_a_recording_opens_with_its_map(assess):
    report = assess("ttest traces.npy labels.npy", 1)
    site = report["orders"][0]["sites"][0]
    assert (site["function"], site["kind"]) == ("product_masked_d1.body", "register")
    assert assess("bound --snr 1 --map samples.json")["shares"] == 2


def test_a_name_that_the_terminal_lacks_keeps_the_verdict(tmp_path, monkeypatch):
    path = tmp_path / "samples.json"
    path.write_bytes(path.read_bytes().replace(b"product.c", "clé.c".encode()))
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    command = ["mask-assess", "ttest", "traces.npy", "labels.npy"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1, done.stderr
    assert r"cl\xe9.c:2" in done.stdout


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version":1', '"version":2', "has format version 2"),
        ('"version":1', '"version":"1"', "has format version '1'"),
        ('"text"', '"words"', "it lacks 'text'"),
    ],
)
def test_another_map_is_refused(assess, old, new, message):
    path = Path("samples.json")
    path.write_text(path.read_text().replace(old, new))
    assert message in assess("ttest traces.npy labels.npy", 2)
