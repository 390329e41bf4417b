"""The streaming modes refuse forgeries and misuse, and look after their contexts."""

import ctypes
import random
from dataclasses import replace

import pytest
from host import FILLER, Host
from maskbench import catalog, modes
from maskbench.modes import (
    CONTEXT,
    DECRYPT_THEN_VERIFY,
    ENCRYPT,
    NULL,
    VERIFY_THEN_DECRYPT,
)
from maskbench.vectors import Vector, read_vectors
from maskbench.workload import Buffer, Call

OK, BAD_TAG, BAD_ARGUMENT, BAD_STATE, TOO_LONG = 0, -1, -2, -3, -4
AEADS = ("aes-ccm", "aes-gcm", "chacha20-poly1305")
MACS = ("aes-cmac", "hmac-sha256", "kmac")
DATA = Buffer("data", 64, bytes(64), secret=False)
OUT = Buffer("out", 64, secret=False)
SHARES, SHARED_OUT = Buffer("shares", 64, bytes(64)), Buffer("shared out", 64)
each = pytest.mark.parametrize("mode", modes.ALL, ids=str)


class Session:
    """Calls on one context, which starts out wiped."""

    def __init__(self, tools, name):
        self.mode = modes.BY_NAME[name]
        self.host = Host(tools, self.mode.sources, 1)
        self.memory = {CONTEXT: (ctypes.c_uint64 * (CONTEXT.stride // 4))()}

    def run(self, call):
        for argument in call.arguments:
            if isinstance(argument, Buffer) and argument not in self.memory:
                self.memory[argument] = self.host.place(argument)
        return self.host.call(call, self.memory)

    def do(self, name, *arguments, gives=OK):
        """A call that is refused must change nothing."""
        context = () if self.mode.name == "hkdf-sha256" else (CONTEXT,)
        call = Call(f"maskpass_{self.mode.stem}_{name}", (*context, *arguments))
        for buffer in (OUT, SHARED_OUT):
            self.memory[buffer] = self.host.place(buffer)
        before = self.values()
        assert self.run(call) == gives, (name, arguments)
        if gives < BAD_TAG:
            assert self.values().items() >= before.items(), name

    def values(self):
        return {b: self.host.recombine(b, place) for b, place in self.memory.items()}

    def start(self, action, ad=0, text=0, gives=OK):
        totals = (ad, text, 16) if self.mode.name == "aes-ccm" else ()
        self.do("start", action, DATA, 12, *totals, gives=gives)


def full_vector(mode):
    """One that has no empty field, if there is any."""
    return max(
        read_vectors(mode.vectors), key=lambda v: min(map(len, v.fields.values()))
    )


@pytest.mark.parametrize("name", AEADS + MACS)
def test_a_forgery_is_refused_and_releases_nothing(tools, name):
    mode = modes.BY_NAME[name]
    host, vector = Host(tools, mode.sources, 1), full_vector(mode)
    for field in sorted(vector.fields.keys() - {"PT", "Strength"}):
        value = vector.get(field)
        bits = range(8 * len(value))
        for bit in bits if field == "Tag" else (0, bits[-1]):
            changed = (int.from_bytes(value) ^ 1 << bit).to_bytes(len(value))
            forged = Vector("forged", {**vector.fields, field: changed})
            workload = mode.plan(forged, mode.ways[-1:], shared=bit % 2)
            status, contents = host.run(workload)
            assert status == BAD_TAG, (field, bit)
            for buffer in workload.buffers:
                if buffer.expected is not None:
                    assert set(contents[buffer.name]) == {FILLER}
    if name in AEADS:
        assert host.run(mode.plan(forged, ["decrypt"]))[0] == BAD_TAG


@each
def test_each_null_pointer_is_refused(tools, mode):
    session = Session(tools, mode.name)
    for shared in (False, True):
        for call in mode.plan(full_vector(mode), shared=shared).calls:
            for at, argument in enumerate(call.arguments):
                if isinstance(argument, Buffer) and argument.size:
                    null = (NULL, 0) if argument.secret else (NULL,)
                    arguments = (*call.arguments[:at], *null, *call.arguments[at + 1 :])
                    status = session.run(replace(call, arguments=arguments))
                    assert status == BAD_ARGUMENT, (call.entry, at)
            assert session.run(call) == OK, call.entry


@pytest.mark.parametrize(
    "mode", [m for m in modes.ALL if m.name != "hkdf-sha256"], ids=str
)
def test_a_wiped_context_takes_only_init(tools, mode):
    session = Session(tools, mode.name)
    for shared in (False, True):
        for call in mode.plan(full_vector(mode), shared=shared).calls:
            if "_init" not in call.entry:
                assert session.run(call) == BAD_STATE, call.entry
    assert not any(session.memory[CONTEXT])


@pytest.mark.parametrize("name", ["aes-ctr", "aes-cmac", *AEADS])
def test_lengths_of_keys(tools, name):
    session = Session(tools, name)
    for length in range(65):
        taken = length == 32 or (length == 16 and name.startswith("aes"))
        session.do("init", SHARES, length, gives=OK if taken else BAD_ARGUMENT)


@pytest.mark.parametrize(
    ("name", "nonces", "tags"),
    [
        ("aes-ccm", range(7, 14), range(4, 17, 2)),
        ("aes-gcm", range(1, 20), (4, 8, 12, 13, 14, 15, 16)),
        ("chacha20-poly1305", [12], [16]),
    ],
)
def test_lengths_of_nonces_and_tags(tools, name, nonces, tags):
    session, is_ccm = Session(tools, name), name == "aes-ccm"
    session.do("init", SHARES, 32)
    for length in range(20):
        status = OK if length in nonces else BAD_ARGUMENT
        session.do("start", ENCRYPT, DATA, length, *[0, 0, 8] * is_ccm, gives=status)
        status = OK if length in tags else BAD_ARGUMENT
        if is_ccm:
            session.do("start", ENCRYPT, DATA, 12, 0, 0, length, gives=status)
            continue
        session.start(ENCRYPT)
        session.do("final", OUT, length, gives=status)
        session.start(DECRYPT_THEN_VERIFY)
        session.do("verify", DATA, length, gives=status or BAD_TAG)


@pytest.mark.parametrize("name", AEADS)
def test_the_order_of_an_aeads_calls(tools, name):
    session = Session(tools, name)
    session.do("init", SHARES, 32)
    session.do("update", OUT, DATA, 1, gives=BAD_STATE)
    for action in (0, 4):
        session.start(action, gives=BAD_ARGUMENT)

    session.start(ENCRYPT, text=20)
    session.do("aad", NULL, 0)
    session.do("update", NULL, NULL, 0)
    session.do("unwrap", SHARED_OUT, DATA, 20, gives=BAD_STATE)
    session.do("update", OUT, DATA, 20)
    sealed = replace(DATA, initial=session.values()[OUT])
    session.do("aad", DATA, 1, gives=BAD_STATE)
    session.do("verify", DATA, 16, gives=BAD_STATE)
    session.do("final", OUT, 16)
    tag = replace(DATA, initial=session.values()[OUT])
    session.do("final", OUT, 16, gives=BAD_STATE)
    session.do("update", OUT, DATA, 1, gives=BAD_STATE)

    # A decryption never tells the right tag, and gives one attempt at it.
    session.start(DECRYPT_THEN_VERIFY, text=20)
    session.do("wrap", OUT, SHARES, 20, gives=BAD_STATE)
    session.do("update", OUT, sealed, 20)
    session.do("final", OUT, 16, gives=BAD_STATE)
    session.do("verify", DATA, 16, gives=BAD_TAG)
    session.do("verify", tag, 16, gives=BAD_STATE)

    # The second pass releases no more than the first has checked.
    session.start(VERIFY_THEN_DECRYPT, text=20)
    session.do("update", OUT, sealed, 20, gives=BAD_ARGUMENT)
    session.do("update", NULL, sealed, 20)
    session.do("verify", tag, 16)
    session.do("update", OUT, sealed, 21, gives=TOO_LONG)
    session.do("update", OUT, sealed, 20)
    session.do("update", OUT, sealed, 1, gives=TOO_LONG)
    session.do("verify", tag, 16, gives=BAD_STATE)


def test_ccm_keeps_to_the_lengths_that_it_was_given(tools):
    session = Session(tools, "aes-ccm")
    session.do("init", SHARES, 16)
    session.do("start", ENCRYPT, DATA, 13, 0, 2**16, 16, gives=TOO_LONG)
    session.do("start", ENCRYPT, DATA, 13, 0, 2**16 - 1, 16)
    session.start(ENCRYPT, ad=5, text=7)
    session.do("aad", DATA, 4)
    session.do("update", OUT, DATA, 7, gives=BAD_STATE)
    session.do("aad", DATA, 2, gives=TOO_LONG)
    session.do("aad", DATA, 1)
    session.do("update", OUT, DATA, 6)
    session.do("final", OUT, 16, gives=BAD_STATE)
    session.do("update", OUT, DATA, 2, gives=TOO_LONG)
    session.do("update", OUT, DATA, 1)
    session.do("final", OUT, 14, gives=BAD_ARGUMENT)
    session.do("final", OUT, 16)


@pytest.mark.parametrize(
    ("name", "most_ad", "most_text"),
    [("aes-gcm", 2**61 - 1, 2**36 - 32), ("chacha20-poly1305", 2**64 - 1, 2**38 - 64)],
)
def test_the_standards_limits(tools, name, most_ad, most_text):
    session = Session(tools, name)
    session.do("init", SHARES, 32)
    session.start(ENCRYPT)
    session.do("aad", DATA, 1)
    session.do("aad", DATA, most_ad, gives=TOO_LONG)
    session.do("update", OUT, DATA, 1)
    session.do("update", OUT, DATA, most_text, gives=TOO_LONG)
    session.do("update", OUT, DATA, 2**64 - 1, gives=TOO_LONG)


@pytest.mark.parametrize(
    ("name", "longest"), list(zip(MACS, (16, 32, None), strict=True))
)
def test_a_macs_tags(tools, name, longest):
    session = Session(tools, name)
    session.do("init", *((SHARES, 32) if longest else (128, SHARES, 32, NULL, 0)))
    for length in (0, 3, longest + 1) if longest else (0, 3):
        session.do("final", OUT, length, gives=BAD_ARGUMENT)
        session.do("verify", DATA, length, gives=BAD_ARGUMENT)
    session.do("final", OUT, 5)
    tag = replace(DATA, initial=session.values()[OUT])
    assert set(tag.initial[5:]) == {FILLER}
    session.do("update", DATA, 1, gives=BAD_STATE)
    session.do("verify", tag, 5, gives=BAD_STATE)
    session.do("start")
    session.do("update", DATA, 21)
    session.do("start")  # Drops that message.
    session.do("verify", tag, 5)


def test_the_hashes_arguments(tools):
    sha256 = Session(tools, "sha256")
    sha256.do("init")
    sha256.do("update", DATA, 2**61, gives=TOO_LONG)
    sha256.do("final", OUT)
    sha256.do("final", OUT, gives=BAD_STATE)

    sha3 = Session(tools, "sha3")
    sha3.do("init", 128, gives=BAD_ARGUMENT)
    sha3.do("init_shake", 224, gives=BAD_ARGUMENT)
    sha3.do("init", 256)
    sha3.do("final", OUT, 31, gives=BAD_ARGUMENT)
    sha3.do("final", OUT, 32)
    sha3.do("final", OUT, 32, gives=BAD_STATE)
    sha3.do("init_shake", 128)
    sha3.do("final", NULL, 0)
    sha3.do("update", DATA, 1, gives=BAD_STATE)

    Session(tools, "kmac").do("init", 192, SHARES, 32, NULL, 0, gives=BAD_ARGUMENT)
    hkdf = Session(tools, "hkdf-sha256")
    hkdf.do("expand", SHARED_OUT, 32, SHARES, 31, NULL, 0, gives=BAD_ARGUMENT)
    hkdf.do("expand", SHARED_OUT, 255 * 32 + 1, SHARES, 32, NULL, 0, gives=TOO_LONG)


def test_hkdf_in_place(tools):
    session = Session(tools, "hkdf-sha256")
    vector = read_vectors(session.mode.vectors)[0]
    key, salt, info, out = map(vector.get, ("Key", "Salt", "Info", "Out"))
    both = replace(SHARES, initial=key.ljust(64))
    salt, info = ((replace(DATA, initial=d.ljust(64)), len(d)) for d in (salt, info))
    session.do("extract", both, *salt, both, len(key))
    session.do("expand", both, len(out), both, 32, *info)
    assert session.values()[both].startswith(out)


def stale_words(host, call, memory, watched):
    """Runs the call. Gives the secret words of `watched` that bear on its results,
    and yet keep their shares."""

    def words(place):
        return memoryview(place).cast("B").cast("I")

    def outcome(changed=None):
        copy = {b: type(memory[b]).from_buffer_copy(memory[b]) for b in buffers}
        if changed is not None:
            words(copy[watched])[changed] ^= 0xFFFFFFFF
        status = host.call(call, copy)
        if changed is not None:
            words(copy[watched])[changed] ^= 0xFFFFFFFF
        return status, [host.recombine(b, copy[b]) for b in buffers], copy

    buffers = [a for a in call.arguments if isinstance(a, Buffer)]
    *results, after = outcome()
    old, new = (words(m[watched])[watched.stride // 4 :] for m in (memory, after))
    kept = [i for i in range(watched.size // 4) if old[i] == new[i] != 0]
    stale = [i for i in kept if list(outcome(i)[:2]) != results]
    memory.update(after)
    return stale


@pytest.mark.parametrize(
    "mode", [m for m in modes.ALL if m.name != "hkdf-sha256"], ids=str
)
def test_no_two_calls_work_on_the_same_shares(tools, mode):
    session, chance = Session(tools, mode.name), random.Random(1)
    for vector in (full_vector(mode), read_vectors(mode.vectors)[-1]):
        workload = mode.plan(vector, chance=chance)
        memory = {b: session.host.place(b) for b in workload.buffers} | session.memory
        for call in workload.calls:
            assert stale_words(session.host, call, memory, CONTEXT) == [], call.entry


def test_a_key_that_is_only_read_keeps_its_shares(tools):
    """The control of the test above."""
    host = Host(tools, catalog.find("aes-2").sources, 1)
    blocks, keys = Buffer("blocks", 32), Buffer("keys", 352)
    memory = {buffer: host.place(buffer) for buffer in (blocks, keys)}
    call = Call("maskpass_aes128x2_encrypt", (blocks, keys))
    assert stale_words(host, call, memory, keys) == list(range(88))
