"""The streaming modes give the right answers, however their data is split."""

import random
import subprocess
from pathlib import Path

import pytest
from host import RANDOM, Host, PlainHost
from maskbench import ROOT, modes, openssl
from maskbench.config import Config
from maskbench.firmware import INCLUDE, mask
from maskbench.vectors import read_vectors
from maskbench.workload import Buffer, Call, Workload
from random_vectors import random_vectors

INPUTS = Path(__file__).parent / "Inputs"
STRICT = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
PLAIN = [*STRICT, "-Wno-unknown-pragmas"]
each = pytest.mark.parametrize("mode", modes.ALL, ids=str)


def check(host, mode, vectors):
    chance = random.Random(1)
    for vector in vectors:
        host.check(mode.plan(vector, chance=chance), vector.origin)


@each
def test_published_vectors(tools, mode):
    host, vectors = Host(tools, mode.sources, 1), read_vectors(mode.vectors)
    for vector in vectors:
        for shared in (False, True):
            host.check(mode.plan(vector, shared=shared), vector.origin)
    check(host, mode, vectors)


@each
def test_against_openssl(tools, mode):
    vectors = random_vectors(mode.name, random.Random(2), 60)
    check(Host(tools, mode.sources, 1), mode, vectors)


@each
def test_unmasked_under_gcc(tools, mode):
    vectors = random_vectors(mode.name, random.Random(3), 20)
    check(PlainHost(tools, mode.sources, PLAIN), mode, vectors)


@pytest.mark.parametrize(
    ("mode", "order"),
    [
        pytest.param(
            mode,
            order,
            id=f"{mode}-{order}",
            marks=[] if (mode.name, order) == ("aes-ctr", 4) else pytest.mark.long,
        )
        for mode in modes.ALL
        for order in (2, 4)
    ],
)
def test_higher_orders(tools, mode, order):
    vectors = read_vectors(mode.vectors) + random_vectors(
        mode.name, random.Random(4), 10
    )
    check(Host(tools, mode.sources, order), mode, vectors)


@each
def test_a_wrong_vector_is_noticed(tools, mode):
    vector = read_vectors(mode.vectors)[0]
    name = next(name for name in ("Tag", "Out", "CT") if name in vector.fields)
    vector.fields[name] = vector.get(name)[:-1] + bytes([vector.get(name)[-1] ^ 0x80])
    with pytest.raises(AssertionError):
        check(Host(tools, mode.sources, 1), mode, [vector])


def check_one(tools, name, length, **given):
    mode = modes.BY_NAME[name]
    check(Host(tools, mode.sources, 1), mode, [openssl.vector(name, length, **given)])


@pytest.mark.parametrize("size", [0xFEFF, 0xFF00])
def test_ccm_encodes_a_long_length_of_associated_data(tools, size):
    given = {"Key": bytes(16), "Nonce": bytes(13), "PT": b"text"}
    check_one(tools, "aes-ccm", 8, AD=random.Random(1).randbytes(size), **given)


def test_hkdf_gives_its_longest_output(tools):
    check_one(tools, "hkdf-sha256", 255 * 32, Key=b"key", Salt=b"", Info=b"info")


def test_kmac_encodes_lengths_of_three_bytes(tools):
    given = {"Strength": b"\x80", "Key": bytes(16), "In": b"", "Custom": b""}
    check_one(tools, "kmac", 8192, **given)


def ghash_product(x, y):
    """Algorithm 1 of SP 800-38D."""
    product = 0
    for bit in range(127, -1, -1):
        product ^= y * (x >> bit & 1)
        y = y >> 1 ^ (0xE1 << 120) * (y & 1)
    return product


@pytest.mark.parametrize("low_word", [0xFFFFFFFD, 0xFFFFFFFE, 0xFFFFFFFF])
def test_gcms_counter_wraps_within_32_bits(tools, low_word):
    key = bytes(range(16))
    power = int.from_bytes(openssl.encrypt("aes-128-ctr", key, bytes(16), bytes(16))[0])
    inverse = 1 << 127
    for _ in range(127):
        power = ghash_product(power, power)
        inverse = ghash_product(inverse, power)
    # The nonce of one block whose hash is that counter.
    counter = 0x1234 << 32 | low_word
    nonce = ghash_product(ghash_product(counter, inverse) ^ 128, inverse).to_bytes(16)
    vector = openssl.vector("aes-gcm", 16, Key=key, Nonce=nonce, AD=b"", PT=bytes(80))
    wrapped = openssl.encrypt(
        "aes-128-ctr", key, (0x1234 << 32).to_bytes(16), bytes(16)
    )
    assert wrapped[0] in vector.get("CT")
    check_one(tools, "aes-gcm", 16, Key=key, Nonce=nonce, AD=b"", PT=bytes(80))


def test_poly1305_at_the_edges_of_its_numbers(tools):
    """An AEAD cannot choose r, so no vector of its own comes near them."""
    host = PlainHost(tools, [INPUTS / "poly1305.c"], PLAIN)
    prime, clamp = 2**130 - 5, 0x0FFFFFFC0FFFFFFC0FFFFFFC0FFFFFFF
    chance = random.Random(1)

    def limbs(value):
        parts = [value >> 26 * i & (2**26 - 1) for i in range(4)] + [value >> 104]
        return Buffer(
            f"limbs {value}", 20, b"".join(p.to_bytes(4, "little") for p in parts)
        )

    def block(value):
        return Buffer(f"block {value}", 16, value.to_bytes(16, "little"))

    near = [0, 1, *range(prime - 4, prime + 10), 2**129, 2**104 - 1, 2**131 - 11]
    for h in near + [prime - 2**bit for bit in range(130)]:
        for s in (0, 2**128 - 1):
            tag = Buffer("tag", 16, expected=block((h % prime + s) % 2**128).initial)
            host.check(Workload(Call("finish", (tag, limbs(h), block(s)))), h)
    for h in [*near, 2**131 - 1, chance.getrandbits(131)]:
        for r in (0, 1, 2, 2**123, 2**128 - 1, chance.getrandbits(128)):
            for m in (0, 2**129 - 1):
                state = Buffer("h", 20, limbs(h).initial)
                _, after = host.run(Workload(Call("step", (state, block(r), limbs(m)))))
                words = memoryview(after["h"]).cast("I")
                result = sum(word << 26 * i for i, word in enumerate(words))
                assert result % prime == (h * (r & clamp) + m) % prime
                assert result < (2**131 if m else 2 * prime)


def test_a_cpp_caller(tools, tmp_path):
    """Whole messages, and copies of a context, through the headers."""
    flags = ["-fPIC", *Config(1, rng="call").flags()]
    names = ("aes-ccm", "aes-gcm", "chacha20-poly1305", "hmac-sha256", "sha256")
    masked = [mask(tools, modes.BY_NAME[n].sources[0], flags).path for n in names]
    headers = [f"--include={ROOT / 'include' / mode.header}" for mode in modes.ALL]
    command = ["g++", INCLUDE, *STRICT[1:], *headers, INPUTS / "caller.cpp", RANDOM]
    subprocess.run([*command, *masked, "-o", tmp_path / "caller"], check=True)
    lines = subprocess.check_output([tmp_path / "caller"], text=True).split()

    key, given = (
        bytes(range(32)),
        {"Nonce": bytes(12), "AD": b"head", "PT": b"some text"},
    )
    sealed = [openssl.vector(name, 16, Key=key, **given) for name in names[:3]]
    expected = [vector.get("CT") + vector.get("Tag") for vector in sealed]
    for data in (b"shared one", b"shared two"):
        expected.append(openssl.vector(names[3], 32, Key=key, In=data).get("Tag"))
    assert lines == [answer.hex() for answer in expected]
