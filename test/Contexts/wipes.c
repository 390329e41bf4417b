// A wipe of run-time length may cover public fields, pointers and secrets alike. The secrets keep masks.
// RUN: %S/Inputs/run.sh %build %s %t
#include <maskpass/marks.h>
#include <stddef.h>

struct session {
  uint32_t key;
  MASK_PUBLIC uint16_t used;
  uint8_t spare[2];
  struct session *next;
};
MASK_SECRET_POINTER(struct session, next);

#ifndef CALLER
#include <maskpass/mask.h>

static void erase(void *p, size_t size) {
  for (volatile uint8_t *byte = p; size--;)
    *byte++ = 0;
}
MASKED void wipe_bytes(MASK_SECRET struct session *s, size_t size) { erase(s, size); }
MASKED void wipe_many(MASK_SECRET struct session *s, size_t count) { __builtin_memset(s, 0, count * sizeof *s); }
MASKED void wipe_part(MASK_SECRET struct session s[static 1], size_t size) { erase(s, size < sizeof *s ? size : sizeof *s); }
#else
#include "Inputs/caller.h"

void MASK_ENTRY(wipe_bytes)(SECRET, size_t), MASK_ENTRY(wipe_many)(SECRET, size_t), MASK_ENTRY(wipe_part)(SECRET, size_t);

static struct session s[MASK_SHARES][3];

static void set_up(void) {
  for (int i = 0; i < 3; i++) {
    const uint32_t key = 0x1234;
    mask_share(&s[0][i].key, sizeof s[0], &key, 4);
    s[0][i].used = 0x105;
    for (int share = 0; share < MASK_SHARES; share++)
      s[share][i].next = &s[share][2];
  }
}

static int is_wiped(int i) {
  return SECRET_IS(s, s[0][i].key, 0) && PUBLIC_IS(s, s[0][i].used, 0) && PUBLIC_IS(s, s[0][i].next, NULL);
}

int main(void) {
  set_up();
  MASK_ENTRY(wipe_bytes)(SHARES(s), 5);
  CHECK(word_at(&s[0][0].key, sizeof s[0]) == 0 && PUBLIC_IS(s, s[0][0].used, 0x100) && s[1][0].next);
  MASK_ENTRY(wipe_many)(SHARES(s), 2);
  CHECK(is_wiped(0) && is_wiped(1) && SECRET_IS(s, s[0][2].key, 0x1234));
  set_up();
  MASK_ENTRY(wipe_part)(SHARES(s), 1000);
  CHECK(is_wiped(0) && !is_wiped(1));
  return 0;
}
#endif
