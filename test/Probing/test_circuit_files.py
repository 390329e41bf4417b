"""mask-check on the published circuits, and its cache."""

import csv
import json
import lzma
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest


def mask_check(text, *options):
    run = subprocess.run(
        ["mask-check", "--json", *options, "-"],
        input=text,
        capture_output=True,
        check=False,
    )
    report = json.loads(run.stdout)
    assert run.returncode == {"secure": 0, "attack": 1, "unknown": 3}[report["verdict"]]
    return report


@pytest.fixture
def published(root):
    folder = root.parent / "shared/circuits"
    if not folder.is_dir():
        pytest.skip("the published circuits are not here")
    return folder


def contents(path):
    return (
        lzma.decompress(path.read_bytes())
        if path.suffix == ".xz"
        else path.read_bytes()
    )


def test_every_published_verdict(published):
    rows = list(csv.DictReader((published / "expected.tsv").open(), delimiter="\t"))
    assert rows
    for row in rows:
        report = mask_check(contents(published / row["file"]), "--model", row["model"])
        assert report["verdict"] == row["verdict"], row["file"]


@pytest.mark.parametrize(
    ("name", "count"), [("ace_vslice.xz", 384), ("clyde_vslice", 6)]
)
def test_published_repairs(published, tmp_path, name, count):
    repaired = tmp_path / "repaired"
    report = mask_check(
        contents(published / "register" / name), "--fix", "-o", repaired
    )
    assert (report["verdict"], report["refreshes"], report["minimal"]) == (
        "secure",
        count,
        True,
    )
    assert mask_check(repaired.read_bytes())["verdict"] == "secure"


BROKEN = b"rs=8\nin x\nr = x <<< 1\np = r & x\n"
SECURE = b"rs=8\nin x y\nr = x <<< 1\np = r & y\n"


def test_cache_is_read_and_keyed_by_model(tmp_path):
    assert mask_check(BROKEN, "--model=bit", "--cache", tmp_path)["verdict"] == "secure"
    [entry] = tmp_path.iterdir()
    inode = entry.stat().st_ino
    assert mask_check(BROKEN, "--model=bit", "--cache", tmp_path)["verdict"] == "secure"
    assert entry.stat().st_ino == inode, "a hit must not write the entry again"
    assert mask_check(BROKEN, "--cache", tmp_path)["verdict"] == "attack"


def test_a_cache_of_format_1_serves_its_release_and_harms_no_other(root, tmp_path):
    """Never write Inputs/cache-v1 again."""
    cache = shutil.copytree(root / "test/Probing/Inputs/cache-v1", tmp_path / "cache")

    def entries():
        return {(path, path.stat().st_ino) for path in cache.iterdir()}

    before = entries()
    for option in ("--fix", "--model=bit"):
        assert mask_check(BROKEN, option, "--cache", cache) == mask_check(
            BROKEN, option
        )
    version = subprocess.check_output(["mask-check", "--version"], text=True).split()[1]
    assert entries() == before if version == "0.1.0" else entries() > before


def test_damaged_entries_are_ignored(tmp_path):
    expected = mask_check(BROKEN, "--fix", "--cache", tmp_path / "a")
    [entry] = (tmp_path / "a").iterdir()
    good = entry.read_bytes()
    mask_check(SECURE, "--cache", tmp_path / "b")
    [foreign] = (tmp_path / "b").iterdir()
    heading, _, seal, _ = good.split(b"\n")
    no_refresh = b"\n".join([heading, b"1", seal, b""])
    for damage in (
        b"",
        good[:-9],
        good + b"x",
        bytes(len(good)),
        no_refresh,
        foreign.read_bytes(),
    ):
        entry.write_bytes(damage)
        assert mask_check(BROKEN, "--fix", "--cache", tmp_path / "a") == expected
        assert entry.read_bytes() == good
    assert mask_check(BROKEN, "--fix", "--cache", tmp_path / "a") == expected


def test_cache_under_parallel_runs_and_when_unusable(tmp_path):
    expected = mask_check(BROKEN, "--fix")
    with ThreadPoolExecutor(6) as pool:
        runs = [
            pool.submit(mask_check, BROKEN, "--fix", "--cache", tmp_path)
            for _ in range(6)
        ]
    assert all(run.result() == expected for run in runs)
    [entry] = tmp_path.iterdir()
    assert mask_check(BROKEN, "--fix", "--cache", entry) == expected
