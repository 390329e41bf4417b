# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""mask-sim's samples.json: the instruction behind each sample."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .support import InputError

VERSION = 1


@dataclass(frozen=True)
class Place:
    address: int
    function: str
    instruction: str
    source: str
    kind: str
    step: int

    @property
    def line(self) -> str:
        """The shortest name for where it is in the program."""
        return Path(self.source).name if self.source else f"0x{self.address:08x}"

    def __str__(self) -> str:
        source = f"  ({self.source})" if self.source else ""
        return (
            f"{self.kind} at 0x{self.address:08x} <{self.function}>:"
            f" {self.instruction}{source}"
        )


def _positive(value: Any) -> int:
    if int(value) < 1:
        raise ValueError(f"{value} is not a count")
    return int(value)


class SampleMap:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._load(json.loads(path.read_bytes()))
        except (ValueError, LookupError, TypeError, ArithmeticError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"{path} is not a sample map from mask-sim, or is damaged: {cause}"
            ) from None

    def _load(self, fields: dict[str, Any]) -> None:
        if fields["format"] != "maskpass-samples":
            raise ValueError("it has another format")
        if fields["version"] != VERSION:
            raise InputError(
                f"{self.path} has format version {fields['version']!r};"
                f" this mask-assess reads {VERSION}"
            )
        self.model = str(fields["model"])
        self.noise = float(fields["noise"])
        self.repeat = _positive(fields["repeat"])
        self.shares = _positive(fields["shares"]) if "shares" in fields else None
        self.scheme = fields.get("scheme")
        self.operations = {
            _positive(uses): _positive(count)
            for uses, count in fields["operations_by_uses"]
        }
        instructions = [
            (int(i["address"]), str(i["function"]), str(i["text"]), str(i["source"]))
            for i in fields["instructions"]
        ]
        samples, kinds = fields["samples"], [str(kind) for kind in fields["kinds"]]
        self._samples = [
            (instructions[instruction], kinds[kind], int(step))
            for instruction, kind, step in zip(
                samples["instruction"], samples["kind"], samples["step"], strict=True
            )
        ]

    def __len__(self) -> int:
        return len(self._samples)

    def __getitem__(self, sample: int) -> Place:
        (address, function, text, source), kind, step = self._samples[sample]
        return Place(address, function, text, source, kind, step)


def find_map(given: Path | None, traces: Path) -> SampleMap | None:
    """The map that was named, or else the one that mask-sim left with its traces."""
    beside = traces.with_name("samples.json")
    if given is None and traces.name == "traces.npy" and beside.is_file():
        given = beside
    return None if given is None else SampleMap(given)
