/* arena.h - how a scenario calls its entries, masked or not.
 *
 * Every secret argument is an offset into one arena, so a call can lay its
 * buffers apart, side by side or on top of each other.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKFUZZ_ARENA_H
#define MASKFUZZ_ARENA_H

#include <maskpass/shares.h>

enum { ARENA = 384 };
enum role { SECRET, PUBLIC, PADDING };

extern uint8_t arena[ARENA], shares[MASK_SHARES][ARENA];
/* The public argument of this round's calls, and the result of the last. */
extern unsigned n;
extern uint32_t result;

void play_all(void);
void play(const char *name, void (*scenario)(void));
/* Fresh contents, all of them secret. */
void refill(void);
void declare(enum role role, unsigned at, unsigned size);
void begin(const char *call, int on_shares);
void end(void);
void right_or_trap(const char *call, void (*drop_in)(void));

#ifdef MASK_DISABLE
#define ENTRY(name) name
#define BUFFER void *
#define AT(offset) arena + (offset)
#define ON_SHARES 0
#else
#define ENTRY(name) MASK_ENTRY(name)
#define BUFFER void *, size_t
#define AT(offset) shares[0] + (offset), ARENA
#define ON_SHARES 1
#endif

#define CALL(name, ...)                                                        \
  (begin(#name "(" #__VA_ARGS__ ")", ON_SHARES), ENTRY(name)(__VA_ARGS__),     \
   end())
#define DROP_IN(call) (begin(#call, 0), call, end())

#endif
