# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Runs Csmith, and turns its program into an entry with secrets.

The globals become locals of the entry, which the functions reach through a
struct of pointers. So the compiler infers where the secrets go, and no mark
has to be guessed. The functions keep every statement that Csmith wrote:

    static int32_t g_2 = 7;         struct world5 { ...; int32_t (*g_2); };
    static void func_1(void) {      static void func_1_5(const struct world5 *w) {
      int8_t l_3 = 1;        -->      int8_t l_3 = w->in[4];
      g_2 ^= l_3;                     (*w->g_2) ^= l_3;
    }                               }
"""

import re
import subprocess
from pathlib import Path
from random import Random

from .toolchain import CheckFailed

INPUTS = 8  # As in csmith_driver.c.
INTEGER = r"u?int\d+_t"

# Each switch, and the share of programs that have it. Those that mostly end in
# a refusal are rare.
SWITCHES = {
    "pointers": 0.35,
    "structs": 0.7,
    "unions": 0.5,
    "bitfields": 0.6,
    "packed-struct": 0.3,
    "arrays": 0.8,
    "math64": 0.25,
    "muls": 0.15,
    "divs": 0.05,
    "jumps": 0.15,
    "volatiles": 0.08,
    "comma-operators": 0.3,
}

STATEMENTS = {"ifelse": 12, "for": 24, "return": 25, "continue": 27, "break": 29}
STATEMENTS |= {"goto": 31, "arrayop": 38, "assign": 100, "block": 0}
OPERATORS = (
    "add sub gt lt ge le eq ne and or bit_xor bit_and bit_or bit_rshift bit_lshift"
)


def probabilities(on: set[str]) -> str:
    """More assignments and aggregates than by default, and fewer early exits.

    A statement's figure is cumulative. The file overrides the switches.
    """
    statements = STATEMENTS | {"goto": STATEMENTS["goto"] * ("jumps" in on)}
    statements["arrayop"] *= "arrays" in on
    operators = dict.fromkeys(OPERATORS.split(), True)
    operators |= {"mul": "muls" in on, "div": "divs" in on, "mod": "divs" in on}
    lines = [
        "more_struct_union_type_prob=75",
        "bitfield_in_normal_struct_prob=30",
        "pointer_as_ltype_prob=20",
        "struct_as_ltype_prob=40",
        "[statement_prob,"
        + ",".join(f"statement_{name}_prob={p}" for name, p in statements.items())
        + "]",
        "(assign_binary_ops_prob,"
        + ",".join(f"binary_{name}_prob={p:d}" for name, p in operators.items())
        + ")",
    ]
    return "\n\n".join(lines) + "\n"


def csmith(seed: int, folder: Path) -> str:
    random = Random(f"options {seed}")
    on = {switch for switch, share in SWITCHES.items() if random.random() < share}
    options = [f"--{'no-' * (switch not in on)}{switch}" for switch in SWITCHES]
    (folder / "probabilities").write_text(probabilities(on))
    options += ["--probability-configuration", "probabilities"]
    limits = {
        "funcs": random.randint(1, 3),
        "block-depth": random.choice([1, 2, 2, 3]),
        "block-size": random.randint(3, 6),
        "expr-complexity": random.randint(3, 6),
        "array-dim": 2,
        "array-len-per-dim": 4,
        "struct-fields": 5,
        "union-fields": 3,
    }
    for limit, most in limits.items():
        options += [f"--max-{limit}", str(most)]
    options += ["--concise", "--no-argc", "--no-hash-value-printf"]
    options += ["--no-const-struct-union-fields", "--no-vol-struct-union-fields"]
    # It leaves a file in the folder where it runs.
    done = subprocess.run(
        ["csmith", "--seed", str(seed), *options],
        cwd=folder,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise CheckFailed("csmith", done.stderr + done.stdout, done.returncode)
    return done.stdout


def with_secrets(text: str, seed: int) -> str | None:
    """The entry `csmith<seed>`, or None if the program is trivial or huge."""
    random, world = Random(f"secrets {seed}"), f"struct world{seed}"
    text = re.sub(r"\b(func_\d+|[SU]\d+)\b", rf"\1_{seed}", text)
    text = re.sub(r'(?m)^(#include "csmith.h"|static long __undefined;)', "", text)
    text, main = text.split("int main (void)")
    declaration = r"(?m)^static ([^=(\n]*?)\b(g_\d+)((?:\[\d+\])*)( = .*;)"
    variables = re.findall(declaration, text)
    text = re.sub(declaration, "", text)
    first = re.search(r"(?m)^static (.*?) *func_1_", text)
    if first is None:
        raise CheckFailed("csmith", "its output has no func_1")
    types, code = text[: first.start()], text[first.start() :]

    # A secret loop counter would only be refused.
    counters = re.findall(r"for \(([glp]_\d+)", code)
    if code.count("safe_") not in range(3, 40) or len(counters) > 5 or len(code) > 9000:
        return None
    share, chosen = random.choice([0.3, 0.6, 0.9]), set()

    def secret_for(name: str) -> str | None:
        used = len(re.findall(rf"\b{name}\b", code)) > name.startswith("l_")
        if name in counters or not used or random.random() >= share:
            return None
        chosen.add(name)
        return f"w->in[{random.randrange(INPUTS)}]"

    def start_local(local: re.Match[str]) -> str:
        return f"{local[1]}{secret_for(local[2]) or local[3]};"

    writable = {name for of, name, _, _ in variables if "const" not in of}
    inputs, outputs = [], []
    # The checksum names every integer that is safe to read, inside its loops.
    checksum = main[main.index("();", main.index("func_1_")) + 3 :]
    for line in checksum[: checksum.index("platform_main_end")].splitlines():
        if summed := re.search(r"transparent_crc\(((g_\d+)[^,]*),", line):
            place, name = summed.groups()
            if name in writable and (secret := secret_for(name)):
                inputs.append(f"{place} = {secret};")
            # What began as a secret is no evidence that a secret flowed.
            outputs.append(f"FOLD({'kept' if name in chosen else 'out'}, {place});")
        elif line.strip():
            inputs.append(line)
            outputs.append(line)
    code = re.sub(rf"(?m)^( +(?:const )?{INTEGER} (l_\d+) = )(.*);", start_local, code)
    if not chosen:
        return None

    code = re.sub(r"\bg_\d+\b", r"(*w->\g<0>)", code)
    code = re.sub(r"\b(func_\d+_\d+)\((?:void(?=\)))?", r"\1(w, ", code)
    code = re.sub(r"(?m)^(static .*?func_\d+_\d+\()w", rf"\1const {world} *w", code)
    code = code.replace("w, )", "w)")
    code = re.sub(r"(for \((?![ijk] )[^;]*; )([^;]*);", r"\1(STEP, \2);", code)
    code = re.sub(r"goto lbl_\d+;", r"{ STEP; \g<0> }", code)
    call = f"func_1_{seed}(w)"
    if re.fullmatch(rf"(const )?{INTEGER}", first[1]):
        call = f"FOLD(out, {call})"
    lines = [
        types,
        f"{world} {{ const uint64_t *in;",
        *(f"{of}(*{name}){bounds};" for of, name, bounds, _ in variables),
        "};",
        code,
        f"ENTRY(csmith{seed}) {{ int i, j, k; unsigned folds = 0;",
        *("".join(variable) for variable in variables),
        f"const {world} all = {{in, {', '.join(f'&{v[1]}' for v in variables)}}};",
        f"const {world} *w = &all;",
        *inputs,
        f"{call};",
        *outputs,
        "}",
    ]
    return re.sub(r"\n\s*\n", "\n", "\n".join(lines)) + "\n"
