# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""A user's function that is named like one of the C library's, and differs."""

from .scenarios import Scenario

COPIES = ["memcpy_chk", "memmove_chk", "__memcpy_chk", "__memmove_chk"]
COPIES += ["memcpy_s", "mempcpy", "bcopy"]
FILLS = ["memset_chk", "__memset_chk", "memset_explicit", "memset_explicit_chk"]
FILLS += ["memset_s"]
WIPES = ["bzero", "explicit_bzero", "bzero_chk", "__explicit_bzero_chk"]
WIPES += ["explicit_bzero_chk", "__bzero"]


def library_names(s: Scenario) -> None:
    claimed = s.pick(*sorted({*COPIES, *FILLS, *WIPES} - s.claims))
    s.claims.add(claimed)
    file, name = s.pick("first", "second"), s.hazard(claimed, s.fresh("own"))
    if claimed in COPIES:
        parameter, argument = "const uint8_t *from, ", s.pick("in, ", "key + 3, ")
        value = s.pick("from[i]", "from[i]", "from[size - 1 - i]", "~from[i]")
    elif claimed in FILLS:
        parameter, argument = "int byte, ", s.pick("0, ", "0x36, ", "key[0], ")
        value = s.pick("byte", "byte ^ i", "byte ^ 0xff")
    else:
        parameter, argument, value = "", "", s.pick("0", "0xff", "i")
    bound = s.pick("size", "size && i < room", "size && i < room", "size / 2")
    loop = (
        f"for (size_t i = 0; i < {bound}; ++i) to[i] {s.pick('=', '=', '^=')} {value};"
    )
    returns, result, use = s.pick(
        ("void", "", "{};"),
        ("int", "return size > room;", "out[63] ^= {};"),
        ("uint8_t *", "return to + size;", "*{} ^= key[5];"),
    )
    head = f"{returns} {name}(uint8_t *to, {parameter}size_t size, size_t room)"
    # Were it not static, a name that the library has would be reserved.
    free = claimed.endswith("_chk") and not claimed.startswith("_")
    s.helper(file, head, [f"{loop} {result}"], shareable=free)
    to, room = s.pick(0, 1, 4), s.pick(3, 8, 16)
    call = f"{name}(out + {to}, {argument}{s.length(24)}, {room})"
    s.kernel(file, [use.format(call)])
