// A key that an entry fetches from unmasked code or memory stays unmasked, whatever its mark.
// RUN: %mask_m4 -gline-tables-only -fno-caret-diagnostics -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not warning:
#include <maskpass/mask.h>

// CHECK: warning: {{.*}}fetched-keys.c:[[@LINE+1]]: MASK_SECRET on this declaration of 'get_key' cannot mask what it gives
MASK_SECRET uint32_t get_key(void);
// CHECK: warning: {{.*}}fetched-keys.c:[[@LINE+1]]: MASK_SECRET on this declaration of 'load_key' cannot mask what it gives
void load_key(MASK_SECRET uint32_t *key);
MASK_SECRET uint32_t never_called(void);

static MASK_SECRET uint32_t read_key(void) { return *(volatile uint32_t *)0x40001000; }
static MASK_SECRET uint32_t twice(uint32_t x) { return 2 * x; }

MASKED void fetch(MASK_SECRET uint32_t *o, uint32_t n) {
  uint32_t key;
  load_key(&key);
  *o &= key ^ get_key() ^ twice(n);
  // CHECK: fetched-keys.c:[[@LINE+1]]:{{.*}} warning: the result of 'read_key' is marked but comes from public memory
  *o &= read_key();
}
