/* csmith_entry.h - what a Csmith program with secrets needs.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKFUZZ_CSMITH_ENTRY_H
#define MASKFUZZ_CSMITH_ENTRY_H

#include <limits.h>
#include <maskpass/mask.h>

/* Csmith's own checked arithmetic, without the rest of its runtime. */
#define STATIC static
#define FUNC_NAME(name) (safe_##name)
#define UNDEFINED(value) (value)
#define LOG_INDEX
#define LOG_EXEC
#define UNSAFE_FLOAT
#include <safe_math.h>

#define ENTRY(name)                                                            \
  MASKED void name(MASK_SECRET uint64_t *out, MASK_SECRET uint64_t *kept,      \
                   MASK_SECRET const uint64_t *in)

/* Free of gates, so that those which are counted are the program's. */
#define FOLD(to, value)                                                        \
  do {                                                                         \
    const uint64_t folded = (value);                                           \
    uint64_t *const place = &(to)[folds++ % 8];                                \
    *place = (*place << 1 | *place >> 63) ^ folded;                            \
  } while (0)

/* The unmasked build counts its loops' turns, since some never end. */
#ifdef MASK_DISABLE
void step(void);
#define STEP step()
#else
#define STEP (void)0
#endif

#endif
