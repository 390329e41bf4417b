// A table that code out of sight may write is read from memory, and not compiled in.
// RUN: %mask_m4 -O1 -gline-tables-only -Rpass-analysis=mask -c %s -o %t.o 2>&1 | FileCheck %s
#include <maskpass/mask.h>

// A pure function may return the pointer that it was given.
__attribute__((pure)) uint8_t *find(const uint8_t *);
static uint8_t found[4] = {1, 2, 3, 4};
void change(void) { *find(found) = 0; }

uint8_t exported[4];
void fill_exported(void) { exported[1] = 3; }

// The call in the middle may come back to the entry.
void elsewhere(void);
static uint8_t interrupted[4];
void fill_interrupted(void) {
  interrupted[1] = 3;
  elsewhere();
  interrupted[2] = 3;
}

// Other files may call this with any number.
static uint8_t scaled[4];
void fill_scaled(uint8_t factor) { scaled[3] = 3 * factor; }
void set_up(void) { fill_scaled(2); }

MASKED void read_all(MASK_SECRET uint8_t x[static 4]) {
  // CHECK: reads all 4 entries of 'found'
  x[0] = found[x[0] & 3];
  // CHECK: reads all 4 entries of 'exported'
  x[1] = exported[x[1] & 3];
  // CHECK: reads all 4 entries of 'interrupted'
  x[2] = interrupted[x[2] & 3];
  // CHECK: reads all 4 entries of 'scaled'
  x[3] = scaled[x[3] & 3];
}
