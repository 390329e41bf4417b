"""Pointer fields of secrets, in code and signatures that the compiler did not make."""

import json
import subprocess

import pytest

SECRET = {"kind": "secret", "bytes": 4, "read": True, "written": True}
TARGET = {**SECRET, "kind": "target", "name": "keys"}


def pointing(name, offset=4, target=3, field="keys", **more):
    """A secret word, and a pointer field behind it."""
    pointer = {"offset": offset, "name": field}
    if target is not None:
        pointer["target"] = target
    layout = {"bytes": offset + 4, "public": [[offset, offset + 4]]}
    return {**SECRET, "name": name, **layout, "pointers": [pointer], **more}


def sign(f, a=None, c=None, targets=(TARGET,)):
    b, plain = {**SECRET, "name": "b"}, {**SECRET, "name": "c"}
    f.record["parameters"] = [a or pointing("a"), b, c or plain, *targets]
    return f


def follow(f, offset=4):
    """Makes the sharing `a` stand for what its pointer field leads to."""
    f.emit(f"add r4, #{offset}", "ldr r5, [r4, r5]", "ldr r4, [r4]", "sub r5, r4")


@pytest.fixture
def report(assemble):
    def report(f, *options):
        command = ["mask-verify", "--json", assemble(f.assembly()), *options]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)["entries"][0]

    return report


@pytest.mark.parametrize("shares", [2, 3, 5])
@pytest.mark.parametrize("offset", [4, 5], ids=["aligned", "packed"])
def test_a_target_is_a_sharing(function, report, shares, offset):
    f = sign(function(shares, separated=True), pointing("a", offset))
    own = f.input("a")
    follow(f, offset)
    f.output(f.refresh(f.product(own, f.input("a"), "pini")))
    found = report(f)
    assert found["verdict"] == "secure" and not found["taken_as_public"]
    assert any("a sharing of its own" in each for each in found["assumptions"])


@pytest.mark.parametrize("shares", [2, 3])
@pytest.mark.parametrize("size", [4, 0], ids=["sized", "unsized"])
def test_recombining_a_target_is_a_flaw(function, report, shares, size):
    f = sign(function(shares), targets=[{**TARGET, "bytes": size}])
    follow(f)
    f.xor(*f.input("a"))
    found = report(f)
    assert found["verdict"] == "flawed"
    assert "share 1 of a->keys[0..3]" in json.dumps(found["findings"])


def test_behind_a_public_pointer_the_same_code_passes_and_is_listed(function, report):
    f = sign(function(2), pointing("a", target=None), targets=[])
    f.emit("ldr r4, [r4, #4]", "mov r5, #4")
    f.xor(*f.input("a"))
    f.output(f.refresh(f.input("b")))
    found = report(f)
    assert found["verdict"] == "secure"
    assert found["taken_as_public"] == [
        {
            "kind": "behind_field",
            "name": "a->keys",
            "description": "what a->keys points to",
        }
    ]


def test_shares_of_a_target_must_not_follow_each_other(function, verify):
    f = sign(function(2))
    follow(f)
    f.output(f.refresh(f.input("a")))
    assert verify(f) == (0, set())
    status, kinds = verify(f, "--model", "transition")
    assert status == 1 and "load_load" in kinds


def test_the_stride_of_the_context_is_not_that_of_the_target(function, verify):
    f = sign(function(3), targets=[{**TARGET, "bytes": 8}])
    f.emit("ldr r4, [r4, #4]")
    f.output(f.refresh(f.input("a")))
    assert verify(f) == (3, {"unsupported"})


def test_a_pointer_into_another_secret(function, report):
    """Share 0 of one sharing may follow share 1 of another, but not its own."""
    f = sign(function(2, separated=True))
    f.output(f.refresh(f.input("b")))
    follow(f)
    f.emit("add r4, r5")
    f.lines.append("ldr r0, [r6]\nldr r1, [r4]\nldr r3, [sp]")
    assert report(f)["verdict"] == "secure"
    assert report(f, "--arg", "a.keys=@b+4")["verdict"] == "secure"
    joined = report(f, "--arg", "a->keys=@b")
    assert joined["verdict"] == "flawed"
    assert "a->keys points at byte 0 of b" in joined["runs"][0]


@pytest.mark.parametrize("leaks", [False, True])
def test_both_sides_of_a_test_for_null_run(function, report, leaks):
    f = sign(function(2))
    follow(f)
    f.emit("cmp r4, #0", "beq.w 1f")
    f.output(f.refresh(f.input("a")))
    f.emit("b.w 2f", "1:")
    shares = f.input("b")
    f.output([f.xor(*shares)] * 2 if leaks else f.refresh(shares))
    f.emit("2:")
    found = report(f)
    assert found["verdict"] == ("flawed" if leaks else "secure")
    assert leaks or not found["one_way_branches"]
    assert report(f, "--arg", "a.keys=0")["verdict"] == found["verdict"]


def test_following_a_null_pointer_is_undecided(function, report):
    f = sign(function(2))
    follow(f)
    f.output(f.refresh(f.input("a")))
    found = report(f, "--arg", "a.keys=0")
    assert found["verdict"] == "undecided"
    assert found["findings"][0]["message"] == "it follows a null pointer"


def linked_list(function):
    node = pointing("node", field="next", kind="target")
    return sign(function(2), pointing("a", field="next"), targets=[node])


def test_each_element_of_a_list_is_a_sharing_of_its_own(function, report):
    f = linked_list(function)
    follow(f)
    first = f.input("a")
    follow(f)
    # Were these one sharing, the product would lack a refresh.
    f.output(f.product(first, f.input("a")))
    assert report(f)["verdict"] == "secure"
    f.xor(*f.input("a"))
    assert "a->next->next[0..3]" in json.dumps(report(f)["findings"])


@pytest.mark.parametrize("leaks", [False, True])
def test_a_list_may_have_any_length(function, report, leaks):
    """The control recombines the hundredth element."""
    f = linked_list(function)
    f.output(f.refresh(f.input("b")))
    follow(f)
    f.emit("cmp r4, #0", "beq.w 2f", "mov r6, #0", "1:")
    shares = f.input("a")
    f.emit("add r6, #1", "cmp r6, #100", "bne.w 3f")
    if leaks:
        f.xor(*shares)
    else:
        f.refresh(shares)
    f.emit("3:")
    follow(f)
    f.emit("cmp r4, #0", "bne.w 1b", "2:")
    assert report(f)["verdict"] == ("flawed" if leaks else "secure")


@pytest.mark.parametrize(
    ("first", "second", "status"),
    [
        ("mov r0, r6", "add r0, r7", 0),
        ("add r0, r6, #4", "add r0, r7", 0),
        ("mov r0, #0", "nop", 0),
        ("ldr r0, [r4, #4]", "add r4, r5\nldr r0, [r4, #4]", 0),
        ("mov r0, r6", "nop", 3),
        ("mov r0, r6", "mov r0, #0", 3),
        ("mov r0, #0", "mov r0, r7", 3),
        ("add r0, r6, r7", "add r0, r7", 3),
        ("mov r0, r6", "add r0, r7\nadd r0, #4", 3),
        ("mov r0, #0x20000000", "add r0, #4", 3),
    ],
)
def test_a_stored_pointer_must_lead_to_shares(function, verify, first, second, status):
    f = sign(function(2), c=pointing("c", target=4), targets=[TARGET, TARGET])
    f.emit(first, "str r0, [r8, #4]", second, "add r1, r8, r9", "str r0, [r1, #4]")
    f.output(f.refresh(f.input("b")))
    assert verify(f)[0] == status


def test_a_share_in_a_pointer_field_is_a_flaw(function, verify):
    f = sign(function(2))
    f.emit("ldr r0, [r6]", "str r0, [r4, #4]")
    assert verify(f) == (1, {"residue"})


@pytest.mark.parametrize("element", [0, 5, -2])
def test_fields_repeat_in_an_array_of_unknown_length(function, report, element):
    """Each element is a secret word, a public count and a secret pointer."""
    layout = {"bytes": 0, "public": [[4, 12]], "repeated": [0, 12]}

    def branching_on(offset, **changes):
        f = sign(function(2), pointing("a", 8, **{**layout, **changes}))
        f.emit(f"add r4, #{12 * element}", f"ldr r0, [r4, #{offset}]")
        f.emit("cbz r0, 1f", "nop", "1:")
        follow(f, 8)
        f.output(f.refresh(f.input("a")))
        return report(f)

    found = branching_on(4)
    assert found["verdict"] == "secure"
    assert found["taken_as_public"][0]["bytes"] == [
        [12 * element + 4, 12 * element + 8]
    ]
    assert branching_on(0)["verdict"] == "flawed"
    assert branching_on(4, repeated=[0, 0])["verdict"] == (
        "undecided" if element else "secure"
    )


def test_a_target_may_have_any_size(function, report):
    f = sign(function(2), targets=[{**TARGET, "bytes": 2**32 - 1}])
    follow(f)
    f.output(f.refresh(f.input("b")))
    assert report(f)["verdict"] == "secure"
    f.xor(*f.input("a"))
    assert report(f)["verdict"] == "flawed"


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("a.keys=4", "takes 0, @SECRET or @SECRET+OFFSET"),
        ("a.keys=@z", "'z' is not a secret parameter"),
        ("a.keys=@keys", "'keys' is not a secret parameter"),
        ("a.keys=@b+5", "'5' is not an offset in 'b'"),
        ("a.keys=@b+", "'' is not an offset in 'b'"),
        ("a[5]=1", "in a secret pointer: write a.keys=0"),
        ("a.other=0", "no entry has such a parameter"),
    ],
)
def test_bad_arguments(function, assemble, argument, message):
    command = ["mask-verify", assemble(sign(function(2)).assembly()), "--arg", argument]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 2 and message in done.stderr
