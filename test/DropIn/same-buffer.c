// Entries that read an input after writing an output, which may be the same buffer.
// RUN: %S/Inputs/check.sh %build %s %t host:-O2:1 m4:-Os:2
#include "kernels.h"

ENTRY reread(SECRET *out, const SECRET *in, const SECRET *key, unsigned n) {
  out[0] = in[1] ^ key[0];
  out[1] = in[0] & key[1];
  out[2] = in[1];
  return 0;
}

ENTRY two_outputs(SECRET *first, SECRET *second, const SECRET *key, unsigned n) {
  first[0] = key[0];
  second[0] ^= key[1];
  first[1] = first[0];
  return 0;
}

ENTRY moved_up(SECRET out[static 12], const SECRET in[static 12], SECRET *unused, unsigned n) {
  MOVE(out + 3, in, n);
  return 0;
}

// Constants bound its reach, on more paths than can be followed one by one.
ENTRY many_paths(SECRET *out, const SECRET *in, const SECRET *key, unsigned n) {
  for (unsigned i = 0; i < 16; i++)
    if (i < n)
      out[i] ^= in[i] & key[i % 3];
  return 0;
}

KERNELS = {
    KERNEL(reread, 1, 1, 0),
    KERNEL(two_outputs, 1, 1, 0),
    KERNEL(moved_up, 9, 9, 0),
    KERNEL(many_paths, 18, 18, 0),
    {0},
};
