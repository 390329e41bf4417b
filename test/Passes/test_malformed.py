"""mask-opt names the file, the line and the cause of bad input, and exits with 2."""

import subprocess

import pytest

HEAD = "function f\nb0(%p, %s):\n$x = load32 %p, %s\n"


def body(lines):
    return f"{HEAD}{lines}\nreturn"


# The line at fault starts with ">".
SYNTAX = [
    ("", "the program has no function"),
    (">\0\1\xff", "expected one of program, level"),
    (">level lawful", "'lawful' is none of source, legal, shared"),
    ("level legal\n>level legal", "already has a line 'level'"),
    (">level legal now", "expected the end of the line, not 'now'"),
    (">settings order=128", "invalid order '128'"),
    (">settings colour=red", "unknown setting 'colour'"),
    (">target thumb3", "there is no attribute 'thumb3' here"),
    (">target fpu fpu", "'fpu' is given twice"),
    (">target fpu=1", "'fpu' takes no value"),
    ('>program "f', "the closing quote is missing"),
    ('>program "C:\\users"', "expected two hexadecimal digits"),
    (">table t [entry-bytes] = 1", "'entry-bytes' needs a value"),
    (">table t = 4294967296", "expected a number from 0 to 4294967295"),
    (">symbol @s = 256", "expected a number from 0 to 255"),
    ("table t = 1\n>table t = 2", "'t' is declared twice"),
    (">location !2", "the next is !1"),
    (">function f", "expected a block"),
    ("function f\nb0:\n>b1:", "has no jump, branch, return or trap"),
    ("function f\nb0:\n>jump b7", "there is no block 'b7'"),
    (body(">$y = nand $x, $x"), "there is no instruction 'nand'"),
    (body(">$y = load64 %p, %s"), "write load8, load16 or load32"),
    (body(">$y = not $z"), "'$z' is not defined before this use"),
    (body(">$x = not $x"), "'$x' is defined twice"),
    (body(">not $x"), "needs a name for its result"),
    (body(">%y = store32 0, %p"), "'store' has no result"),
    (body(">$y = xor $x, 0x100000000"), "expected a number of 32 bits"),
    (body(">$y = not $x [volatile]"), "no attribute 'volatile' here"),
    (body(">call g"), "there is no function 'g'"),
    (
        "symbol @a\nsymbol @a\n" + HEAD + ">call.plain @a\nreturn",
        "more than one symbol is called 'a'",
    ),
]
RULES = [
    (
        ">table t [entry-bytes=3] = 1\n" + HEAD + "\nreturn",
        "an entry takes 1, 2 or 4 bytes",
    ),
    (
        ">field g [bits=4 modulus=0x11b]\n" + HEAD + "\nreturn",
        "the degree of the modulus",
    ),
    (
        ">field g [bits=1 modulus=3] = 0, 2\n" + HEAD + "\nreturn",
        "a quadratic function gives an element",
    ),
    (">parameter secret x [position=1]\n" + HEAD + "\nreturn", "too few parameters"),
    (">parameter global x\n" + HEAD + "\nreturn", "the number of a symbol"),
    (
        ">parameter secret x\npointer-field p [target=0]\n" + HEAD + "\nreturn",
        "a parameter of the kind 'target'",
    ),
    (">composed pini\n" + HEAD + "\nreturn", "cannot be composed"),
    (
        ">location !1 [called-from=1]\n" + HEAD + "\nreturn",
        "must come before its callee's",
    ),
    (body(">$y = not $x !3"), "there is no such location"),
    ("function f\n>b0($x):\nreturn", "a function's parameters are public"),
    ("function f\n>b0: [weight=-1]\nreturn", "a weight is finite"),
    ("function f\nb0:\n>jump b0", "no edge may enter the first block"),
    ("function f\nb0:\nreturn\n>b1:\nreturn", "no earlier block leads to this one"),
    (body(">jump b1\nb1($y):"), "takes 1 arguments, not 0"),
    (body(">jump b1($x)\nb1(%y):"), "secret exactly where its parameter is"),
    (body(">branch $x b1 b1\nb1:"), "a test or a result is a public word"),
    (
        body("branch %s b1 b2\nb1:\n$y = not $x\njump b2\nb2:\n>$z = not $y"),
        "not defined on every path",
    ),
    (
        HEAD + "branch %s b1 b2\nb1:\njump b2\nb2:\n>jump b1",
        "an edge may go back only to",
    ),
    (HEAD + "call g\nreturn\nfunction g\nb0:\n>call g\nreturn", "may not recurse"),
    (
        HEAD + ">call g %p\nreturn\nfunction g\nb0:\nreturn",
        "'call' takes 0 operands, not 1",
    ),
    (
        HEAD + ">call g $x\nreturn\nfunction g\nb0(%a):\nreturn",
        "takes only public operands",
    ),
    (body(">$y = xor $x"), "'xor' takes 2 operands, not 1"),
    (body(">%y = xor $x, 1"), "gives a secret here"),
    (body(">$y = xor %s, 1"), "gives a public value here"),
    (body(">$y = refresh %s"), "takes only secrets"),
    (body(">store32 $x, %p"), "of a secret needs a stride"),
    (body(">%y = load32 $x"), "takes a public address"),
    (body(">%y = load32 %p [align=3]"), "a power of two"),
    (
        "target aligned-only\n" + HEAD + ">%y = load32 %p [align=2]\nreturn",
        "no unaligned accesses",
    ),
    (
        "table t = 1, 2, 3\n" + HEAD + ">$y = lookup t $x\nreturn",
        "a table of 2^k entries",
    ),
    (body(">%y = lowword %p"), "no wide addresses"),
    (
        "target wide-addresses\nfunction f\nb0(%p):\n>%x = load8 %p\nreturn",
        "takes a wide address as operand 1",
    ),
    (body(">$y = and.pini $x, 1"), "cannot be the gadget 'pini'"),
    (body(">$y = and.frugal $x, $x"), "no gadget 'frugal' at order 1"),
    (body(">$y = toffoli $x, $x, $x"), "does not exist at the source level"),
    (body(">$y = not $x [group]"), "only the legal level has ages and groups"),
    (
        "level legal\n" + HEAD + ">$y = add $x, $x\nreturn",
        "'add' on this secret is not legal",
    ),
    (
        "level legal\n" + HEAD + ">%y = random\nreturn",
        "does not exist at the legal level",
    ),
    (
        "level legal\n" + HEAD + ">%y = not %s [share=0]\nreturn",
        "only a word of the shared level",
    ),
    (
        "level shared\nfunction f\nb0(%p):\n>$x = load32 %p, 4\nreturn",
        "no value is secret",
    ),
    (
        "level shared\nfunction f\nb0(%p):\n>%x = load32 %p [share=2]\nreturn",
        "no share 2 at order 1",
    ),
    (
        "level shared\nfunction f\nb0(%p):\n%x = load32 %p [share=0]\n"
        ">branch %x b1 b1\nb1:\nreturn",
        "a share decides a branch",
    ),
]


def mask_opt(*arguments, **options):
    return subprocess.run(
        ["mask-opt", *arguments], capture_output=True, text=True, timeout=600, **options
    )


@pytest.mark.parametrize(
    ("text", "cause"), SYNTAX + RULES, ids=[cause for _, cause in SYNTAX + RULES]
)
def test_the_line_and_the_cause(tmp_path, text, cause):
    line = text[: max(text.find(">"), 0)].count("\n") + 1
    file = tmp_path / "bad file.mask"
    file.write_bytes(text.replace(">", "").replace("\n", "\r\n").encode("latin-1"))
    done = mask_opt(file)
    assert done.stderr.startswith(f"mask-opt: error: {file}:{line}: "), done.stderr
    assert cause in done.stderr
    assert (done.returncode, done.stdout) == (2, "")


def test_the_frame_of_those_cases_is_well_formed():
    assert mask_opt("-", input=body("")).returncode == 0


def test_calls_nest_to_a_limit():
    def chain(length):
        calls = (
            f"function f{i}\nb0:\ncall f{i + 1}\nreturn\n" for i in range(length - 1)
        )
        return "".join(calls) + f"function f{length - 1}\nb0:\nreturn"

    assert mask_opt("-", "--passes=all", input=chain(256)).returncode == 0
    assert "nest more than 256 deep" in mask_opt("-", input=chain(257)).stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no input file"),
        (["missing.mask"], "missing.mask: No such file"),
        (["."], ".: Is a directory"),
        (["utf-16.mask"], "utf-16.mask:1: the file is in UTF-16"),
        (["huge.mask"], "huge.mask: the file is larger than 256 MiB"),
        (
            ["f.mask", "--passes=fold"],
            "there is no pass 'fold'; use one of check-scheme",
        ),
        (["f.mask", "--trace=fold"], "there is no pass 'fold'"),
        (
            ["f.mask", "--passes=share"],
            "'share' takes the legal level, but would get the source level",
        ),
        (["f.mask", "--passes=legalize,legalize"], "takes the source level"),
        (["f.mask", "--set", "order=many"], "--set: invalid order 'many'"),
        (["f.mask", "-o", "missing/out.mask"], "missing/out.mask"),
        (["f.mask", "--colour"], "Unknown command line argument"),
    ],
)
def test_bad_commands(tmp_path, arguments, cause):
    (tmp_path / "f.mask").write_text(body(""))
    (tmp_path / "utf-16.mask").write_text(body(""), encoding="utf-16")
    with (tmp_path / "huge.mask").open("wb") as sparse:
        sparse.truncate(257 << 20)
    done = mask_opt(*arguments, cwd=tmp_path)
    assert cause in done.stderr
    assert done.returncode == 2
