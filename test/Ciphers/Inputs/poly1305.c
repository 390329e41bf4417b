/* poly1305.c - the library's arithmetic for Poly1305, by itself.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include "../../../ciphers/chacha20-poly1305/poly1305.h"

void step(uint32_t h[5], const uint32_t key[4], const uint32_t m[5]) {
  uint32_t twice_r[4];
  poly_prepare(twice_r, key);
  poly_step(h, twice_r, m);
}

void finish(uint32_t tag[4], const uint32_t h[5], const uint32_t s[4]) {
  poly_finish(tag, h, s);
}
