/* keys.c - the key schedule of AES-128, for the rounds of aes-2.c.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include <maskpass/ciphers/aes_2.h>
#include <maskpass/mask.h>

#include "planes.h"

MASKED void
maskpass_aes128x2_expand_key(MASK_SECRET uint32_t round_keys[static 88],
                             MASK_SECRET const uint8_t key[static 16]) {
  uint32_t k[8];
  for (int i = 0; i < 8; ++i)
    k[i] = load_le32(key + 4 * (i / 2));
  aes2_transpose(k);
  for (int i = 0; i < 8; ++i)
    round_keys[i] = k[i];

  for (unsigned round = 1; round <= 10; ++round) {
    uint32_t last[8]; /* The last column, moved up one row. */
    for (int i = 0; i < 8; ++i)
      last[i] = rotr(k[i], 14) & 0x03030303;
    aes_sbox(last);
    for (int i = 0; i < 8; ++i) {
      k[i] ^= (last[i] & 0x03030303) ^ 3 * (aes_constants[round - 1] >> i & 1);
      /* Each column takes in all those before it. */
      k[i] ^= k[i] << 2 & 0xFCFCFCFC;
      k[i] ^= k[i] << 4 & 0xF0F0F0F0;
    }
    for (int i = 0; i < 8; ++i)
      round_keys[8 * round + i] = aes2_shift_rows(k[i], -round % 4);
  }
}
