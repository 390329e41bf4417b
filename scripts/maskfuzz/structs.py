# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Features in which the compiler must know a pointer's C type."""

from dataclasses import dataclass

from .programs import Statement
from .records import Record, rounded_up
from .scenarios import CONTEXTS, IN, OUT, Scenario


@dataclass
class Context:
    """A struct that one file defines, and entries on it."""

    s: Scenario
    file: str
    tag: str
    record: Record

    def __post_init__(self) -> None:
        self.s.add(self.file, f"struct {self.tag} {self.record};")
        self.type = f"struct {self.tag}"
        leaves = [leaf for _, leaf in self.record.leaves()]
        self.publics = [leaf for leaf in leaves if leaf.public]
        self.secrets = [leaf for leaf in leaves if not leaf.public]

    def place(self, at: int) -> None:
        """Tells the caller that one lies there."""
        roles = [f"declare(PADDING, {at}, {self.record.size});"]
        for offset, leaf in self.record.leaves():
            role = "PUBLIC" if leaf.public else "SECRET"
            roles.append(f"declare({role}, {at + offset}, {leaf.size});")
        self.s.calls.append(Statement(" ".join(roles)))

    def pointer(self, name: str, const: str = "") -> tuple[str, str]:
        """A parameter, and what the body needs to have `name` point to one."""
        s, of, alias = self.s, const + self.type, self.s.fresh("handle")
        plain = ("", f"{of} *{name}", "")
        spelled = s.pick(
            plain,
            ("", f"{of} {name}[static 1]", ""),
            ("", f"__typeof__({of}) *const {name}", ""),
            (f"typedef {of} {alias};", f"{alias} *{name}", ""),
            (f"typedef {of} *{alias};", f"{alias} {name}", ""),
            (f"typedef {of} {alias}[1];", f"{alias} {name}", ""),
            (
                f"typedef {of} {alias}_; typedef {alias}_ *{alias};",
                f"{alias} {name}",
                "",
            ),
            (f"#define {alias} {of} *", f"{alias} {name}", ""),
            (f"#define {alias}(x) {of} *x", f"{alias}({name})", ""),
            ("", f"\n#ifdef {alias}\nuint8_t\n#else\n{of}\n#endif\n*{name}", ""),
            ("", f"\n#if 1\n{of} *{name}\n#else\nuint32_t *{name}\n#endif\n", ""),
            ("", f"{const}void *{name}_", f"{of} *{name} = {name}_; "),
            ("", f"{const}uint8_t *{name}_", f"{of} *{name} = ({of} *){name}_; "),
        )
        definition, parameter, start = s.hazard(spelled, plain)
        if definition:
            s.add(self.file, definition)
        return parameter, start

    def index(self) -> str:
        scalars = [f"c->{leaf.name}" for leaf in self.publics if not leaf.count]
        return self.s.pick("n", *scalars * 2)

    def absorb(self, spelled: bool = True) -> str:
        s, body = self.s, []
        for leaf in self.secrets:
            other = s.pick(*self.secrets).element(self.index())
            value = s.mix(f"in[{s.random.randrange(64)}]", f"c->{other}")
            body.append(f"c->{leaf.element(self.index())} ^= {value};")
        for leaf in self.publics:
            change = s.pick("+= 1", "+= n", "^= n * 37", "-= 3")
            body.append(f"c->{leaf.element('n')} {change};")
        s.random.shuffle(body)
        context, start = self.pointer("c") if spelled else (f"{self.type} *c", "")
        return s.entry(self.file, "absorb", [context, "const uint8_t *in"], body, start)

    def reads(self) -> list[str]:
        """Statements that bring each field of `c` into `out`."""
        return [
            f"out[{40 + i}] ^= {self.s.mix(f'c->{leaf.element(self.index())}')};"
            for i, leaf in enumerate(self.secrets + self.publics)
        ]

    def squeeze(self) -> str:
        context, start = self.pointer("c", "const ")
        parameters = ["uint8_t *out", context]
        return self.s.entry(self.file, "squeeze", parameters, self.reads(), start)

    def wipe(self, count: int) -> str:
        s, (context, start) = self.s, self.pointer("c")
        size = s.pick("sizeof *c", f"sizeof({self.type})", str(self.record.size))
        if count > 1:
            context, start = f"{self.type} c[static {count}]", ""
            size = f"{count} * {size}"
        byte, value = s.pick("volatile uint8_t", "char"), s.pick("0", "0", "0xa5")
        helper = s.fresh("clear")
        loop = f"for (size_t i = 0; i < {size}; ++i) (({byte} *)c)[i] = {value};"
        body = s.pick(
            loop,
            loop,
            f"for ({byte} *p = ({byte} *)c + {size}; p != ({byte} *)c;) "
            f"*--p = {value};",
            f"memset(c, {value}, {size});",
            f"for (int i = 0; i < {count}; ++i) c[i] = ({self.type}){{0}};",
            f"{helper}(c, {size});",
        )
        if helper in body:
            loop = f"for ({byte} *p = to; size; --size) *p++ = {value};"
            s.helper(self.file, f"void {helper}(void *to, size_t size)", [loop])
        return s.entry(self.file, "wipe", [context], [body], start)

    def copy(self) -> str:
        to, start = self.pointer("to")
        source, more = self.pointer("from", "const ")
        body = self.s.pick(
            "*to = *from;",
            "memmove(to, from, sizeof *to);",
            f"{self.type} kept = *from; memcpy(to, &kept, sizeof kept);",
            f"{self.type} kept; memcpy(&kept, from, sizeof kept); *to = kept;",
            "for (size_t i = 0; i < sizeof *to; ++i) "
            "((uint8_t *)to)[i] = ((const uint8_t *)from)[i];",
        )
        return self.s.entry(self.file, "copy", [to, source], [body], start + more)


def contexts(s: Scenario) -> None:
    """A struct with public fields lives on from entry to entry."""
    c = Context(s, s.pick("first", "second"), s.fresh("state"), Record.drawn(s.random))
    count = s.pick(1, 1, 1, 2)
    s.calls.append(Statement("refill();"))
    # Each share of a buffer starts on a word.
    one, two = CONTEXTS, CONTEXTS + rounded_up(2 * c.record.size, 8)
    for at in one, one + c.record.size, two:
        c.place(at)
    absorb = c.absorb()
    steps = [(c.wipe(count), [one]), (absorb, [one, IN]), (absorb, [two, IN])]
    if s.chance(0.6):
        copy = c.copy()
        steps += [(copy, [two, one]), (copy, [s.pick(one, two), two])]
    s.random.shuffle(steps)
    for name, offsets in steps:
        s.call(name, *offsets)
    if s.chance(0.5):
        s.call(c.squeeze(), OUT, two)


def bystander(s: Scenario, file: str, record: Record) -> Context:
    """A struct with public fields that has nothing to do with the next entry."""
    c = Context(s, file, s.fresh("counter"), s.hazard(record, record.longer()))
    c.secrets = [leaf for leaf in c.secrets if "more" not in leaf.name]
    s.calls.append(Statement("refill();"))
    c.place(CONTEXTS)
    s.call(c.absorb(spelled=False), CONTEXTS, IN)
    return c


def same_shape(s: Scenario) -> None:
    """Two structs differ only in which fields are public."""
    record = Record.drawn(s.random)
    here, there = s.pick(
        *[("first", "second"), ("second", "first")] * 2, ("first",) * 2
    )
    other = bystander(s, here, record)
    tag = s.fresh("key")
    if s.chance(0.4) and here != there:
        # Tags are local to a file.
        s.add(there, f"#ifndef ONE_FILE\n#define {tag} {other.tag}\n#endif")
    public = {s.pick(*other.secrets).name.split(".")[-1]} if s.chance(0.3) else set()
    c = Context(s, there, tag, record.marked(public))
    if public or s.chance(0.4):
        c.place(CONTEXTS + 96)
        s.call(c.absorb(spelled=False), CONTEXTS + 96, IN)
        return
    start = s.pick(
        f"const {c.type} *c = (const {c.type} *)key;",
        f"{c.type} kept, *c = &kept; memcpy(c, key, sizeof kept);",
    )
    s.kernel(there, c.reads(), start)


def same_size(s: Scenario) -> None:
    """A buffer is filled or copied with the length of an unrelated struct."""
    record, file = Record.drawn(s.random), s.pick("first", "second")
    bystander(s, s.pick(file, file, "first"), record)
    size, count = record.size, min(record.size, 8)
    at = s.pick(0, 0, size - count)
    value = s.mix(f"out[{at} + i]", "in[i]")
    body = [
        f"for (int i = 0; i < {count}; ++i) out[56 + i] = {value};",
        s.pick(
            f"memset(out, 0, {size});",
            f"memset(out, 0x3c, {size});",
            f"memset(out, key[1], {size});",
            f"memmove(out, key, {size});",
        ),
    ]
    if s.chance(0.4):
        body.append(f"out[{s.random.randrange(size)}] ^= key[3];")
    s.kernel(file, body)


def first_member(s: Scenario) -> None:
    """A pointer to a member is converted back to its struct, and the reverse."""
    file, outer, base = s.pick("first", "second"), s.fresh("derived"), s.fresh("base")
    width = s.pick(1, 1, 2, 4)
    word, head, tail = f"uint{8 * width}_t", s.pick(1, 2, 3), s.pick(2, 3, 5, 8)
    s.add(file, f"struct {base} {{ {word} id[{head}], iv[{head}]; }};")
    member, path, pointee = s.pick(
        (f"struct {base} b;", "&d->b", f"struct {base}"),
        (f"struct {base} b;", "d->b.id", word),
        (f"struct {{ struct {base} b; }} m;", "&d->m.b", f"struct {base}"),
        (f"union {{ struct {base} b; {word} w; }} m;", "&d->m.b", f"struct {base}"),
        (f"{word} b[{2 * head}];", "d->b", word),
        (f"struct {base} b[1];", "d->b", f"struct {base}"),
    )
    s.add(file, f"struct {outer} {{ {member} {word} rest[{tail}]; }};")
    size = width * (2 * head + tail)
    whole = s.pick(f"((struct {outer} *)p)", f"((struct {outer} *)(void *)p)")
    argument = s.pick(path, path, path, f"({pointee} *)d")
    pointee, argument = s.hazard((pointee, argument), (f"struct {outer}", "d"))
    body = []
    for _ in range(s.random.randint(1, 2)):
        length, name = s.length(size), s.fresh("method")
        action = s.pick(
            f"memcpy({whole}, from, {length});",
            f"memcpy({whole}, from, {length});",
            f"memset({whole}, from[0], {length});",
            f"memcpy(to, {whole}, {length});",
            f"for (unsigned i = 0; i < {length}; ++i) "
            f"((uint8_t *){whole})[i] ^= from[i];",
            f"((uint8_t *){whole})[n % {size}] ^= from[1];",
            f"to[0] ^= ((uint8_t *){whole})[n % {size}];",
            f"{whole}->rest[n % {tail}] ^= from[2];",
        )
        parameters = f"{pointee} *p, uint8_t *to, const uint8_t *from, unsigned n"
        s.helper(file, f"void {name}({parameters})", [action], shareable=False)
        body.append(f"{name}({argument}, seen, kept, n);")
    start = f"uint8_t seen[{size}] = {{0}}, kept[{size}]; memcpy(kept, key, {size}); "
    local = f"struct {outer} local = {{0}}, *d = &local; "
    start += s.pick(
        local,
        f"{local}memcpy(d, in, {size});",
        f"struct {outer} *d = (struct {outer} *)out;",
    )
    body += [f"memmove(out, d, {size});"]
    body += [f"for (int i = 0; i < {size}; ++i) out[63 - i] ^= seen[i];"]
    s.kernel(file, body, start)
