"""The library gives its vectors when masked for the host."""

import hashlib
import random

import pytest
from host import Host
from maskbench import ROOT, catalog
from maskbench.layouts import big_endian_32, sliced
from maskbench.vectors import read_vectors
from maskbench.workload import Buffer, Call, Workload

each = pytest.mark.parametrize("cipher", catalog.ALL, ids=str)


def check_file(tools, cipher, path, order=1, lanes=32):
    host = Host(tools, cipher.sources, order, lanes)
    vectors = read_vectors(path)
    for first in range(0, len(vectors), lanes if cipher.slicing == "bit" else 1):
        host.check(cipher.plan(vectors[first:], lanes), vectors[first].origin)


@each
def test_own_vectors(tools, cipher):
    check_file(tools, cipher, cipher.vectors)


@pytest.mark.parametrize(
    "cipher",
    [b for b in catalog.ALL if not b.own_vectors and b.family != "keccak"],
    ids=str,
)
def test_shared_vectors(tools, shared_vectors, cipher):
    family = cipher.family.removesuffix("-2")
    check_file(tools, cipher, shared_vectors / f"{family}.txt")


@pytest.mark.long
@pytest.mark.parametrize("order", [2, 7])
@each
def test_higher_orders(tools, cipher, order):
    check_file(tools, cipher, cipher.vectors, order)


@pytest.mark.parametrize("lanes", [8, 16])
@pytest.mark.parametrize(
    "cipher",
    [
        pytest.param(b, marks=[] if b.name == "subterranean" else pytest.mark.long)
        for b in catalog.BIT
    ],
    ids=str,
)
def test_narrow_lanes(tools, cipher, lanes):
    check_file(tools, cipher, cipher.vectors, lanes=lanes)


def test_keccak_gives_sha3(tools):
    cipher = catalog.find("keccak-64")
    host, message = Host(tools, cipher.sources, 1), random.Random(1).randbytes(135)
    state = Buffer("state", 200, message + b"\x86" + bytes(64))
    _, contents = host.run(Workload(Call("maskpass_keccak_permute", (state,))))
    assert contents["state"][:32] == hashlib.sha3_256(message).digest()


def test_a_wrong_vector_is_noticed(tools):
    cipher = catalog.find("gimli")
    vectors = read_vectors(cipher.vectors)
    vectors[0].fields["Out"] = vectors[1].fields["Out"]
    with pytest.raises(AssertionError):
        Host(tools, cipher.sources, 1).check(cipher.plan(vectors, 32))


@pytest.mark.parametrize("lanes", [8, pytest.param(16, marks=pytest.mark.long), 32])
@pytest.mark.parametrize(("suffix", "layout"), [("le", bytes), ("be", big_endian_32)])
def test_transposition(tools, lanes, suffix, layout):
    host = Host(tools, [ROOT / "ciphers" / "common" / "slices.c"], 1, lanes)
    for words in (0, 1, 5):
        data = [random.Random(lane).randbytes(4 * words) for lane in range(lanes)]
        size = 4 * words * lanes
        expected = sliced([layout(block) for block in data], 32 * words)
        blocks = Buffer("blocks", size, b"".join(data))
        slices = Buffer("slices", size, expected=expected)
        again = Buffer("again", size, expected=blocks.initial)
        there = Call(f"maskpass_slice_{suffix}", (slices, blocks, words))
        back = Call(f"maskpass_unslice_{suffix}", (again, slices, words))
        host.check(Workload(there, after=(back,)))
