// Runs each kernel as a drop-in and plain, over many lengths and places of its three buffers.
//
// The plain kernel reports its loads and stores through clang's coverage hooks. Where the buffers are
// the same or the bytes touched are apart, the drop-in must give the same memory and result. Elsewhere
// it may also trap. Traps and protected pages are tried only under an operating system.
#include "kernels.h"

#if __STDC_HOSTED__
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

extern const kernel plain_kernels[], masked_kernels[];

enum { SPAN = 64,
       BYTES = 5 * SPAN,
       READ = 1,
       WRITTEN = 2,
       UNSURE_BYTES = 40 };
static const int apart[3] = {SPAN, 2 * SPAN + 16, 3 * SPAN + 32};
static _Alignas(64) uint8_t start[BYTES], memory[BYTES], expected[BYTES], touched[BYTES];
// What the call does through each argument, from SPAN / 4 bytes before it.
static uint8_t uses[3][SPAN];

static uint32_t next(void) {
  static uint32_t state = 1;
  state ^= state << 13;
  state ^= state >> 17;
  return state ^= state << 5;
}

static void note(const void *address, size_t bytes, uint8_t how) {
  for (uintptr_t at = (uintptr_t)address - (uintptr_t)memory; bytes-- && at < BYTES; at++)
    touched[at] |= how;
}
#define HOOKS(bytes)                                                    \
  void __sanitizer_cov_load##bytes(void *at) { note(at, bytes, READ); } \
  void __sanitizer_cov_store##bytes(void *at) { note(at, bytes, WRITTEN); }
HOOKS(1)
HOOKS(2)
HOOKS(4)
HOOKS(8)
HOOKS(16)

void *traced_move(void *to, const void *from, size_t n) {
  note(from, n, READ);
  note(to, n, WRITTEN);
  return __builtin_memmove(to, from, n);
}
void *traced_fill(void *to, int value, size_t n) {
  note(to, n, WRITTEN);
  return __builtin_memset(to, value, n);
}
unsigned opaque(unsigned n) { return n; }

#if __STDC_HOSTED__
uint32_t mask_random(void) { return next(); }

static sigjmp_buf escape;
static void caught(int signal) { siglongjmp(escape, signal); }
#endif

enum outcome { RIGHT,
               TRAPPED,
               WRONG,
               FAULTED };

static enum outcome call(const kernel *k, uint8_t *const at[3], unsigned n, int result) {
#if __STDC_HOSTED__
  const int signal = sigsetjmp(escape, 0);
  if (signal)
    return signal == SIGILL || signal == SIGTRAP ? TRAPPED : FAULTED;
#endif
  return k->run(at[0], at[1], at[2], n) == result ? RIGHT : WRONG;
}

static int failures;

static void fail(const kernel *k, const char *why, const int at[3], unsigned n) {
#if __STDC_HOSTED__
  static const kernel *last;
  if (k != last)
    printf("%s: %s with n = %u at %d, %d, %d\n", k->name, why, n, at[0], at[1], at[2]);
  last = k;
#endif
  failures = (int)(k - masked_kernels) + 1;
}

static int run_plain(const kernel *k, const int at[3], unsigned n) {
  __builtin_memcpy(memory, start, BYTES);
  const int result = plain_kernels[k - masked_kernels].run(memory + at[0], memory + at[1], memory + at[2], n);
  __builtin_memcpy(expected, memory, BYTES);
  return result;
}

static int used(const kernel *k, int argument, int offset) {
  if (k->traits & UNSURE)
    return offset >= 0 && offset < UNSURE_BYTES;
  return offset >= -SPAN / 4 && offset < SPAN - SPAN / 4 && uses[argument][offset + SPAN / 4];
}

static int must_be_right(const kernel *k, const int at[3], unsigned n) {
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < i; j++) {
      if (at[i] == at[j] && !(k->traits & NOT_IN_PLACE))
        continue;
      for (int offset = -SPAN / 4; offset < SPAN; offset++)
        if (used(k, i, offset) && used(k, j, at[i] + offset - at[j]))
          return 0;
      if ((k->traits & NOT_ADJACENT) && (at[i] + (int)n == at[j] || at[j] + (int)n == at[i]))
        return 0;
    }
  return n <= k->fits;
}

static void try_places(const kernel *k, const int at[3], unsigned n) {
  const int result = run_plain(k, at, n);
  const int strict = must_be_right(k, at, n);
  if (!strict && !__STDC_HOSTED__)
    return;
  __builtin_memcpy(memory, start, BYTES);
  enum outcome got = call(k, (uint8_t *[]){memory + at[0], memory + at[1], memory + at[2]}, n, result);
  for (int i = 0; i < BYTES && got == RIGHT; i++)
    if (memory[i] != expected[i])
      got = WRONG;
  if (got != RIGHT && (got != TRAPPED || strict))
    fail(k, got == TRAPPED ? "traps" : got == WRONG ? "wrong"
                                                    : "faults",
         at, n);
}

#if __STDC_HOSTED__
// Puts a page with this protection right after, or before, what is done through one argument.
static void try_page(const kernel *k, unsigned n, int argument, int after, int protection) {
  static uint8_t *pages;
  const long size = sysconf(_SC_PAGESIZE);
  if (!pages)
    pages = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const uint8_t needs = protection == PROT_READ ? WRITTEN : READ | WRITTEN;
  int edge = after ? 0 : SPAN;
  for (int i = 0; i < SPAN; i++)
    if ((uses[argument][i] & needs) && (after || edge == SPAN))
      edge = i + after;
  uint8_t *copy = pages + size - edge, *at[3] = {memory + apart[0], memory + apart[1], memory + apart[2]};
  const int from = apart[argument] - SPAN / 4;
  at[argument] = copy + SPAN / 4;

  __builtin_memcpy(memory, start, BYTES);
  __builtin_memcpy(copy, start + from, SPAN);
  const int result = plain_kernels[k - masked_kernels].run(at[0], at[1], at[2], n);
  __builtin_memcpy(memory, start, BYTES);
  __builtin_memcpy(copy, start + from, SPAN);
  mprotect(pages + after * size, size, protection);
  if (call(k, at, n, result) != RIGHT)
    fail(k, protection == PROT_READ ? "fails beside a read-only page" : "fails beside an unmapped page",
         (int[]){argument, after, edge}, n);
  mprotect(pages, 2 * size, PROT_READ | PROT_WRITE);
}
#endif

static void try_length(const kernel *k, unsigned n) {
  for (int i = 0; i < BYTES; i++) {
    start[i] = (uint8_t)next();
    touched[i] = 0;
  }
  run_plain(k, apart, n);
  for (int i = 0; i < 3; i++)
    __builtin_memcpy(uses[i], touched + apart[i] - SPAN / 4, SPAN);

  const int a = apart[0], b = apart[1], c = apart[2], length = (int)n;
  const int usual[][3] = {{a, b, c}, {c, b, a}, {a, a, c}, {a, b, a}, {a, b, b}, {a, a, a}, {a + length, a, c}, {a, a + length, c}, {a, a + 1, c}};
  for (unsigned i = 0; i < sizeof usual / sizeof usual[0]; i++)
    try_places(k, usual[i], n);
#if __STDC_HOSTED__
  for (int distance = -36; distance <= 36; distance++) {
    const int near = b + distance, places[][3] = {{b, near, c}, {b, a, near}, {c, b, near}, {b, b, near}};
    for (int i = 0; i < 4; i++)
      try_places(k, places[i], n);
  }
  for (int i = 0; i < 6 && n <= k->fits; i++) {
    try_page(k, n, i / 2, i % 2, PROT_READ);
    if (!(k->traits & UNSURE))
      try_page(k, n, i / 2, i % 2, PROT_NONE);
  }
#endif
}

int main(void) {
#if __STDC_HOSTED__
  const int signals[] = {SIGILL, SIGTRAP, SIGSEGV, SIGBUS};
  for (int i = 0; i < 4; i++)
    sigaction(signals[i], &(struct sigaction){.sa_handler = caught, .sa_flags = SA_NODEFER}, NULL);
  setvbuf(stdout, NULL, _IONBF, 0);
#endif
  for (const kernel *k = masked_kernels; k->name; k++)
    for (unsigned n = 0; n <= k->most; n += __STDC_HOSTED__ ? 1 : n + 1)
      try_length(k, n);
  return failures;
}
