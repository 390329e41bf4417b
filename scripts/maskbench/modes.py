"""The streaming modes, and the calls that take each through a vector."""

import itertools
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from . import ROOT
from .vectors import Vector
from .workload import Buffer, Call, Workload

ENCRYPT, DECRYPT_THEN_VERIFY, VERIFY_THEN_DECRYPT = 1, 2, 3
NULL = 0
# Room for any mode's context.
CONTEXT = Buffer("context", 512)


class Script:
    """Collects calls. With `chance` it splits the data at random, and picks between
    public data and shares; without, data is whole and in shares if `shared`."""

    def __init__(
        self, prefix: str, chance: random.Random | None = None, shared: bool = False
    ) -> None:
        self.prefix, self.chance, self.shared = prefix, chance, shared
        self.calls: list[Call] = []
        self.names = (f"buffer{n}" for n in itertools.count())

    def given(self, data: bytes, secret: bool = False) -> Buffer:
        return Buffer(next(self.names), len(data), data, secret=secret)

    def sized(self, data: bytes, secret: bool = False) -> tuple[Buffer, int]:
        return self.given(data, secret), len(data)

    def wanted(self, data: bytes, secret: bool = False) -> Buffer:
        return Buffer(next(self.names), len(data), expected=data, secret=secret)

    def call(self, name: str, *arguments: Buffer | int) -> None:
        self.calls.append(Call(f"{self.prefix}_{name}", (CONTEXT, *arguments)))

    def in_shares(self) -> bool:
        return self.chance.random() < 0.5 if self.chance else self.shared

    def parts(self, data: bytes) -> list[slice]:
        if not self.chance:
            return [slice(0, len(data))]
        cuts = self.chance.choices(range(len(data) + 1), k=self.chance.randrange(4))
        edges = [0, *sorted(cuts), len(data)]
        return [slice(*pair) for pair in itertools.pairwise(edges)]

    def absorb(self, data: bytes) -> None:
        for part in self.parts(data):
            secret = self.in_shares()
            self.call("update" + "_secret" * secret, *self.sized(data[part], secret))

    def final(self, data: bytes, *length: int) -> None:
        secret = self.in_shares()
        self.call("final" + "_secret" * secret, self.wanted(data, secret), *length)

    def text(self, source: bytes, result: bytes, encrypts: bool) -> None:
        for part in self.parts(source):
            secret = self.in_shares()
            name = "update" if not secret else "wrap" if encrypts else "unwrap"
            out = self.wanted(result[part], secret and not encrypts)
            data = self.given(source[part], secret and encrypts)
            if not secret and self.chance and self.chance.random() < 0.5:
                out = data = Buffer(
                    out.name, out.size, data.initial, out.expected, False
                )
            self.call(name, out, data, data.size)

    def workload(self) -> Workload:
        """Each call is timed, and must succeed."""
        return Workload(self.calls[0], also_timed=tuple(self.calls[1:]), status=0)


def number(vector: Vector, name: str) -> int:
    return int.from_bytes(vector.get(name))


def ctr(script: Script, vector: Vector, ways: Sequence[str]) -> None:
    script.call("init", *script.sized(vector.get("Key"), True))
    for way in ways:
        script.call("start", script.given(vector.get("Counter", 16)))
        texts = vector.get("PT"), vector.get("CT")
        encrypts = way == "encrypt"
        script.text(texts[not encrypts], texts[encrypts], encrypts)


def aead(script: Script, vector: Vector, ways: Sequence[str]) -> None:
    ad, plain, sealed, tag = map(vector.get, ("AD", "PT", "CT", "Tag"))
    totals = (len(ad), len(plain), len(tag)) if script.prefix.endswith("ccm") else ()
    script.call("init", *script.sized(vector.get("Key"), True))
    for way in ways:
        action = AEAD_WAYS.index(way) + 1
        script.call("start", action, *script.sized(vector.get("Nonce")), *totals)
        for part in script.parts(ad):
            script.call("aad", *script.sized(ad[part]))
        if action == ENCRYPT:
            script.text(plain, sealed, True)
            script.call("final", script.wanted(tag), len(tag))
        elif action == DECRYPT_THEN_VERIFY:
            script.text(sealed, plain, False)
            script.call("verify", *script.sized(tag))
        else:
            for part in script.parts(sealed):
                script.call("update", NULL, *script.sized(sealed[part]))
            script.call("verify", *script.sized(tag))
            script.text(sealed, plain, False)


def mac(script: Script, vector: Vector, ways: Sequence[str]) -> None:
    key, tag = script.sized(vector.get("Key"), True), vector.get("Tag")
    if "Strength" in vector.fields:
        custom = script.sized(vector.get("Custom"))
        script.call("init", number(vector, "Strength"), *key, *custom)
    else:
        script.call("init", *key)
    for index, way in enumerate(ways):
        if index:
            script.call("start")
        script.absorb(vector.get("In"))
        if way == "verify":
            script.call("verify", *script.sized(tag))
        else:
            script.final(tag, len(tag))


def sha256(script: Script, vector: Vector, ways: Sequence[str]) -> None:
    for _ in ways:
        script.call("init")
        script.absorb(vector.get("In"))
        script.final(vector.get("Out", 32))


def sha3(script: Script, vector: Vector, ways: Sequence[str]) -> None:
    out, is_shake = vector.get("Out"), "Strength" in vector.fields
    for _ in ways:
        if is_shake:
            script.call("init_shake", number(vector, "Strength"))
        else:
            script.call("init", 8 * len(out))
        script.absorb(vector.get("In"))
        for part in script.parts(out) if is_shake else [slice(None)]:
            script.final(out[part], len(out[part]))


def hkdf(script: Script, vector: Vector, ways: Sequence[str]) -> None:
    key, out = script.sized(vector.get("Key"), True), vector.get("Out")
    salt, info = script.sized(vector.get("Salt")), script.sized(vector.get("Info"))
    for _ in ways:
        prk, okm = script.wanted(vector.get("PRK", 32), True), script.wanted(out, True)
        script.calls += [
            Call(f"{script.prefix}_extract", (prk, *salt, *key)),
            Call(f"{script.prefix}_expand", (okm, len(out), prk, 32, *info)),
        ]


@dataclass(frozen=True)
class Mode:
    # Its folder under ciphers/.
    name: str
    write: Callable[[Script, Vector, Sequence[str]], None]
    # What it can do with a message.
    ways: tuple[str, ...]

    def __str__(self) -> str:
        return self.name

    @property
    def stem(self) -> str:
        return self.name.replace("-", "_")

    @property
    def header(self) -> str:
        return f"maskpass/ciphers/{self.stem}.h"

    @property
    def sources(self) -> tuple[Path, ...]:
        return tuple(sorted((ROOT / "ciphers" / self.name).glob("*.c")))

    @property
    def vectors(self) -> Path:
        return ROOT / "ciphers" / self.name / "vectors.txt"

    def plan(
        self,
        vector: Vector,
        ways: Sequence[str] = (),
        chance: random.Random | None = None,
        shared: bool = False,
    ) -> Workload:
        """One message for each way, by default all of them, on one context."""
        script = Script(f"maskpass_{self.stem}", chance, shared)
        self.write(script, vector, ways or self.ways)
        return script.workload()


AEAD_WAYS = ("encrypt", "decrypt", "two passes")
MAC_WAYS = ("final", "verify")
ALL = (
    Mode("aes-ctr", ctr, ("encrypt", "decrypt")),
    Mode("aes-cmac", mac, MAC_WAYS),
    Mode("aes-ccm", aead, AEAD_WAYS),
    Mode("aes-gcm", aead, AEAD_WAYS),
    Mode("chacha20-poly1305", aead, AEAD_WAYS),
    Mode("sha256", sha256, ("hash",)),
    Mode("hmac-sha256", mac, MAC_WAYS),
    Mode("hkdf-sha256", hkdf, ("derive",)),
    Mode("sha3", sha3, ("hash",)),
    Mode("kmac", mac, MAC_WAYS),
)
BY_NAME = {mode.name: mode for mode in ALL}
