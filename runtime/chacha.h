/* chacha.h - one block of ChaCha under a zero nonce, for prng.c.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_RUNTIME_CHACHA_H
#define MASKPASS_RUNTIME_CHACHA_H

#include <stdint.h>

#ifndef MASK_PRNG_ROUNDS
#define MASK_PRNG_ROUNDS 8
#endif
#if MASK_PRNG_ROUNDS != 8 && MASK_PRNG_ROUNDS != 12 && MASK_PRNG_ROUNDS != 20
#error "MASK_PRNG_ROUNDS must be 8, 12 or 20"
#endif

/* Writes 16 words to `out`, which may be `key`. */
static void chacha_block(uint32_t *out, const uint32_t *key, uint32_t counter);

/* The assembly borrows r9, which position-independent code may keep its base
 * in. Define MASK_PRNG_PORTABLE if it is reserved for anything else. */
#if defined(__thumb2__) && defined(__ARMEL__) && !defined(__ARM_RWPI) &&       \
    !defined(__PIC__) && !defined(MASK_PRNG_PORTABLE)

#define TEXT_NOW(x) #x
#define TEXT(x) TEXT_NOW(x)
#define UNUSED __attribute__((unused))

/* clang-format off */

/* Rotations wait for the barrel shifter of the next user. Between quarter
 * rounds, b is yet to be rotated left by 7, and d by 8. */
#define QUARTER(a, b, c, d)                                                    \
  "add " #a ", " #a ", " #b ", ror #25\n"                                      \
  "eor " #d ", " #a ", " #d ", ror #24\n"                                      \
  "add " #c ", " #c ", " #d ", ror #16\n"                                      \
  "eor " #b ", " #c ", " #b ", ror #25\n"                                      \
  "add " #a ", " #a ", " #b ", ror #20\n"                                      \
  "eor " #d ", " #a ", " #d ", ror #16\n"                                      \
  "add " #c ", " #c ", " #d ", ror #24\n"                                      \
  "eor " #b ", " #c ", " #b ", ror #20\n"
/* "expand 32-byte k", with no data among the code: that may be execute-only. */
#define CONSTANTS(a, b, c, d)                                                  \
  "movw " #a ", #0x7865; movt " #a ", #0x6170\n"                               \
  "movw " #b ", #0x646e; movt " #b ", #0x3320\n"                               \
  "movw " #c ", #0x2d32; movt " #c ", #0x7962\n"                               \
  "movw " #d ", #0x6574; movt " #d ", #0x6b20\n"
/* Words 8 to 11 live at sp, and two at a time in r8 and r9. */
#define SWAP(out, in)                                                          \
  "str r8, [sp, #" #out "]\n"                                                  \
  "str r9, [sp, #" #out " + 4]\n"                                              \
  "ldr r8, [sp, #" #in "]\n"                                                   \
  "ldr r9, [sp, #" #in " + 4]\n"
#define DOUBLE_ROUND                                                           \
  QUARTER(r0, r4, r8, r10) QUARTER(r1, r5, r9, r11) SWAP(0, 8)                 \
  QUARTER(r2, r6, r8, r12) QUARTER(r3, r7, r9, lr)                             \
  QUARTER(r0, r5, r8, lr) QUARTER(r1, r6, r9, r10) SWAP(8, 0)                  \
  QUARTER(r2, r7, r8, r11) QUARTER(r3, r4, r9, r12)

__attribute__((naked, noinline)) static void
chacha_block(UNUSED uint32_t *out, UNUSED const uint32_t *key,
             UNUSED uint32_t counter) {
  __asm__("push {r0-r2, r4-r11, lr}\n"
          "ldm r1, {r4-r11}\n"
          "push {r8-r11}\n"
          "ror r4, r4, #7; ror r5, r5, #7; ror r6, r6, #7; ror r7, r7, #7\n"
          "ror r10, r2, #8; mov r11, #0; mov r12, #0; mov lr, #0\n"
          CONSTANTS(r0, r1, r2, r3)
          ".rept " TEXT(MASK_PRNG_ROUNDS) " / 2\n"
          DOUBLE_ROUND
          ".endr\n"
          "str r8, [sp]; str r9, [sp, #4]\n"
          "ldrd r8, r9, [sp, #16]\n"
          /* Words 12 to 15. */
          "ror r11, r11, #24; ror r12, r12, #24; ror lr, lr, #24\n"
          "str r11, [r8, #52]; str r12, [r8, #56]; str lr, [r8, #60]\n"
          "ldr r11, [sp, #24]\n"
          "add r10, r11, r10, ror #24\n"
          "str r10, [r8, #48]\n"
          /* Words 0 to 7, once all of the key has been read. */
          CONSTANTS(r10, r11, r12, lr)
          "add r0, r10; add r1, r11; add r2, r12; add r3, lr\n"
          "ldm r9!, {r10-r12, lr}\n"
          "add r4, r10, r4, ror #25; add r5, r11, r5, ror #25\n"
          "add r6, r12, r6, ror #25; add r7, lr, r7, ror #25\n"
          "ldm r9, {r9-r12}\n"
          "stm r8!, {r0-r7}\n"
          /* Words 8 to 11, whose place on the stack is then overwritten. */
          "ldm sp, {r4-r7}\n"
          "add r4, r9; add r5, r10; add r6, r11; add r7, r12\n"
          "stm r8, {r4-r7}\n"
          "movs r0, #0; movs r1, #0; movs r2, #0; movs r3, #0; mov r12, r0\n"
          "stm sp, {r0-r3}\n"
          "add sp, #28\n"
          "pop {r4-r11, pc}\n");
}

/* clang-format on */

#else

#define ROTATE(x, n) ((x) << (n) | (x) >> (32 - (n)))
#define HALF_QUARTER(a, b, c, d, first, second)                                \
  x[a] += x[b], x[d] ^= x[a], x[d] = ROTATE(x[d], first), x[c] += x[d],        \
                              x[b] ^= x[c], x[b] = ROTATE(x[b], second)
#define QUARTER(a, b, c, d)                                                    \
  HALF_QUARTER(a, b, c, d, 16, 12), HALF_QUARTER(a, b, c, d, 8, 7)
#define EACH_WORD(f)                                                           \
  f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11),    \
      f(12), f(13), f(14), f(15)
#define INPUT(i)                                                               \
  ((i) < 4     ? constants[(i) & 3]                                            \
   : (i) < 12  ? key[((i) - 4) & 7]                                            \
   : (i) == 12 ? counter                                                       \
               : 0)
#define LOAD(i) x[i] = INPUT(i)
#define ADD_INPUT(i) x[i] += INPUT(i)
#define STORE(i) out[i] = x[i]

/* Constant indices keep x in registers. */
static void chacha_block(uint32_t *out, const uint32_t *key, uint32_t counter) {
  static const uint32_t constants[4] = {0x61707865, 0x3320646e, 0x79622d32,
                                        0x6b206574};
  uint32_t x[16];
  EACH_WORD(LOAD);
  for (int round = 0; round < MASK_PRNG_ROUNDS; round += 2) {
    QUARTER(0, 4, 8, 12), QUARTER(1, 5, 9, 13);
    QUARTER(2, 6, 10, 14), QUARTER(3, 7, 11, 15);
    QUARTER(0, 5, 10, 15), QUARTER(1, 6, 11, 12);
    QUARTER(2, 7, 8, 13), QUARTER(3, 4, 9, 14);
  }
  EACH_WORD(ADD_INPUT);
  EACH_WORD(STORE);
}

#endif
#endif
