// Secret exits, scans and filled tables are proved secure and are clean in simulation, where they
// leak with the masks off.
// RUN: %mask_m4 -Os -c %s -o %t.o
// RUN: mask-verify %t.o
// RUN: %firmware -O1 -DLENGTH=5 -DDIFFER=1 %S/Inputs/leak.c %t.o -o %t.elf
// RUN: mask-sim --leak 300 %t.elf
// RUN: mask-sim --leak 100 --rng zero %t.elf; test $? = 1
#include "Inputs/kernel.h"

static uint8_t cubes[8];

KERNEL {
  for (unsigned i = 0; i < 8; i++)
    cubes[i] = (uint8_t)(i * i * i);
  uint8_t few[4] = {key[0], key[1], key[2], key[3]};
  unsigned i = 0;
  while (i < n && (in[i] & few[i]))
    i++;
  few[key[4] & 3] = cubes[key[5] & 7];
  out[0] = in[key[6] & 63] ^ few[i & 3];
}
