/* keys.c - the key schedule of AES-128, for encryption and decryption.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include <maskpass/ciphers/aes.h>
#include <maskpass/mask.h>

#include "planes.h"
#include "sbox.h"

MASKED void
maskpass_aes128_expand_key(MASK_SECRET uint16_t round_keys[static 88],
                           MASK_SECRET const uint8_t key[static 16]) {
  uint16_t k[8];
  aes_load(k, key);
  for (int i = 0; i < 8; ++i)
    round_keys[i] = k[i];

  for (unsigned round = 1; round <= 10; ++round) {
    uint16_t last[8]; /* The last column, moved up one row. */
    for (int i = 0; i < 8; ++i)
      last[i] = (k[i] >> 7 | k[i] << 9) & 0x1111;
    aes_sbox(last);
    for (int i = 0; i < 8; ++i) {
      k[i] ^= (last[i] & 0x1111) ^ (aes_constants[round - 1] >> i & 1);
      /* Each column takes in all those before it. */
      k[i] ^= k[i] << 1 & 0xEEEE;
      k[i] ^= k[i] << 2 & 0xCCCC;
    }
    for (int i = 0; i < 8; ++i)
      round_keys[8 * round + i] = aes_shift_rows(k[i], -round % 4);
  }
}
