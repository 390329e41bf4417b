"""The ports, the result bus and whole words, each beside code that avoids them."""

import pytest

CLEAR = "cmp sp, sp"


@pytest.mark.parametrize(
    ("first", "second", "between", "kinds"),
    [
        ("str r0, [sp, r3]", "and r2, r1, r3", CLEAR, {"port_a"}),
        (
            "and r2, r3, r0\nmov r2, #0\nadd sp, #0",
            "str r1, [sp]",
            CLEAR,
            {"port_b", "old_destination"},
        ),
        ("mvn r2, r0", "movw r1, #0x1234", CLEAR, {"old_destination"}),
        ("mvn r2, r0", "ldr.w r1, [sp]", CLEAR, {"old_destination"}),
        ("eor r2, r0, #1", "str r1, [sp]", CLEAR, {"result_bus"}),
        (
            f"strb r0, [sp, #3000]\nbic r1, r1, #0xff\n{CLEAR}",
            "strb r1, [sp]",
            "str r3, [sp]",
            {"store_word"},
        ),
    ],
)
def test_two_shares_in_a_row(function, verify, first, second, between, kinds):
    def outcome(*lines):
        f = function(2, separated=True)
        a = f.input("a")
        f.output(f.refresh(a))
        f.emit(f"ldr r0, [sp, #{a[0]}]", f"ldr r1, [sp, #{a[1]}]")
        f.lines += ["mov r3, #0", *lines, CLEAR, "str sp, [sp]", "str sp, [sp, #3000]"]
        return verify(f)

    status, found = outcome(first, second)
    assert status == 1 and kinds <= found
    assert not kinds & outcome(first, between, second)[1]


def test_a_narrow_load_moves_its_whole_word(function, verify):
    def outcome(*between):
        f = function(2, separated=True)
        a = f.input("a")
        f.output(f.refresh(a))
        f.emit(f"strb r3, [sp, #{a[0]}]")
        f.lines += [f"ldrb r0, [sp, #{a[0]}]", *between, f"ldr r1, [sp, #{a[1]}]"]
        return verify(f)

    assert outcome() == (1, {"load_word"})
    assert outcome("ldr r3, [sp]") == (0, set())
