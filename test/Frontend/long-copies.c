// Long fills and copies are loops, also where public fields lie among the bytes.
// RUN: %mask_m4 -O2 -c %s -o %t.o
// RUN: llvm-nm -S -t d %t.o | awk '/\.body$/ { bodies++; large += $2 > 2000 } END { exit bodies != 4 || large }'
// RUN: mask-sim --compare 2 %t.o --source %s
// RUN: mask-verify %t.o
#include <maskpass/mask.h>

struct buffer {
  MASK_PUBLIC uint32_t used;
  uint8_t data[2001];
  MASK_PUBLIC uint16_t flags;
};

struct slot {
  MASK_PUBLIC uint32_t number;
  uint32_t key[2];
};

MASKED void clear(MASK_SECRET struct buffer *b) { __builtin_memset(b, 0, sizeof *b); }

MASKED void assign(MASK_SECRET struct buffer *to, MASK_SECRET const struct buffer *from) {
  *to = *from;
}

MASKED void clear_slots(MASK_SECRET struct slot slots[static 200]) {
  __builtin_memset(slots, 0, 200 * sizeof *slots);
}

// The fields of the local are still known to be public, and zero.
MASKED unsigned through_local(MASK_SECRET struct buffer *b, uint8_t at) {
  struct buffer own = {0};
  own.data[at] = b->data[0];
  own.flags = 3;
  *b = own;
  return own.used + own.flags;
}
