"""A loop over many shares is proved for two passes, and repeated for the rest.
A pass that differs from those must still be seen."""

import re
import subprocess

import pytest

SHARES = 16
SEPARATE = "ldr r3, [sp]\n str r3, [sp]\n sub r3, r3, r3"
# t = a ^ (b & r7) share by share. Nothing is returned, so no refresh is needed.
LOOP = """
  .syntax unified
  .global f
  .type f, %function
f:
  push {{r4-r8, lr}}
  sub sp, #{frame}
  mov r2, #0
  mov r3, #0
  mov r7, #0xff
  add r8, sp, #4
1:
  mov r6, r2
  {late}
  ldr r4, [r0, r2, lsl #2]
  ldr r5, [r1, r6, lsl #2]
  and r5, r5, r7
  eor r4, r4, r5
  str r4, [r8, r2, lsl #2]
  mov r4, #0
  mov r5, #0
  {separate}
  add r2, r2, #1
  cmp r2, #{shares}
  bne 1b
{wipe}
  add sp, #{frame}
  pop {{r4-r8, pc}}
"""


def check(run, folder, late, model):
    wipe = "\n".join(f"  str r3, [r8, #{4 * i}]" for i in range(SHARES))
    text = LOOP.format(
        frame=4 * SHARES + 8, late=late, separate=SEPARATE, shares=SHARES, wipe=wipe
    )
    (folder / "f.S").write_text(text)
    m4 = ["--target=thumbv7em-none-eabi", "-mcpu=cortex-m4"]
    run("clang", *m4, "-c", folder / "f.S", "-o", folder / "f.o")
    signature = ["--signature", "f(packed a[4], packed b[4])"]
    options = ["--order", str(SHARES - 1), "--model", model, *signature]
    done = subprocess.run(
        ["mask-verify", folder / "f.o", *options], capture_output=True, text=True
    )
    return done.returncode, done.stdout


@pytest.mark.parametrize("model", ["value", "transition"])
def test_passes_are_repeated(run, tmp_path, model):
    status, report = check(run, tmp_path, "", model)
    assert status == 0, report
    followed = int(re.search(r"(\d+) instructions run", report)[1])
    assert followed < 10 * SHARES


@pytest.mark.parametrize("model", ["value", "transition"])
def test_a_late_pass_that_mixes_two_shares(run, tmp_path, model):
    status, report = check(run, tmp_path, "eor r6, r2, r2, lsr #3", model)
    assert status == 1 and "two share indices meet" in report, report


def test_a_late_pass_that_overwrites_another_share(run, tmp_path):
    # From pass 8 on, the results go where the earlier ones lie.
    late = "and r3, r2, #8\n add r8, sp, #4\n sub r8, r8, r3, lsl #2"
    assert check(run, tmp_path, late, "value")[0] == 0
    status, report = check(run, tmp_path, late, "transition")
    assert status == 1 and "memory" in report, report
