# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Random structs with public fields, and their layout on both targets."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from random import Random


@dataclass(frozen=True)
class Field:
    name: str
    of: "int | Record"  # An integer's bytes, or a struct.
    count: int = 0  # Of an array.
    public: bool = False

    @property
    def alignment(self) -> int:
        return self.of if isinstance(self.of, int) else self.of.alignment

    @property
    def size(self) -> int:
        each = self.of if isinstance(self.of, int) else self.of.size
        return each * max(self.count, 1)

    def element(self, index: str) -> str:
        return f"{self.name}[({index}) % {self.count}]" if self.count else self.name

    def __str__(self) -> str:
        of = f"uint{8 * self.of}_t" if isinstance(self.of, int) else f"struct {self.of}"
        bounds = f"[{self.count}]" * bool(self.count)
        return f"{'MASK_PUBLIC ' * self.public}{of} {self.name}{bounds};"


@dataclass(frozen=True)
class Record:
    fields: tuple[Field, ...]

    @staticmethod
    def drawn(random: Random) -> "Record":
        """At most 48 bytes, some of them public and some secret."""
        while True:
            fields = [
                Field(f"p{i}", random.choice([1, 2, 4, 4]), 0, True)
                for i in range(random.randint(1, 2))
            ]
            if random.random() < 0.2:
                fields.append(Field("iv", 1, random.choice([3, 4, 8]), True))
            for i in range(random.randint(1, 3)):
                width = random.choice([1, 1, 1, 2, 4, 4, 8])
                count = random.choice([0, 2, 3, 4, 16 // width, 24 // width])
                fields.append(Field(f"s{i}", width, count))
            random.shuffle(fields)
            if random.random() < 0.3:
                at = random.randrange(len(fields) - 1)
                inner = Record(tuple(fields[at : at + 2]))
                fields[at : at + 2] = [Field("inner", inner)]
            record = Record(tuple(fields))
            if record.size <= 48:
                return record

    @property
    def alignment(self) -> int:
        return max(field.alignment for field in self.fields)

    @property
    def size(self) -> int:
        *_, (at, last) = self.placed()
        return rounded_up(at + last.size, self.alignment)

    def placed(self) -> Iterator[tuple[int, Field]]:
        at = 0
        for field in self.fields:
            at = rounded_up(at, field.alignment)
            yield at, field
            at += field.size

    def leaves(self) -> Iterator[tuple[int, Field]]:
        """Each integer or array with its offset, named by its whole path."""
        for at, field in self.placed():
            if isinstance(field.of, int):
                yield at, field
                continue
            for more, leaf in field.of.leaves():
                yield at + more, replace(leaf, name=f"{field.name}.{leaf.name}")

    def marked(self, public: set[str]) -> "Record":
        """The same shape, with just the fields of these names public."""
        return Record(
            tuple(
                replace(field, public=field.name in public)
                if isinstance(field.of, int)
                else replace(field, of=field.of.marked(public))
                for field in self.fields
            )
        )

    def longer(self) -> "Record":
        """Another shape and size, for this struct and each inside it."""
        fields = (
            field if isinstance(field.of, int) else replace(field, of=field.of.longer())
            for field in self.fields
        )
        return Record((*fields, Field("more", 1, 9)))

    def __str__(self) -> str:
        return "{\n" + "".join(f"  {field}\n" for field in self.fields) + "}"


def rounded_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit
