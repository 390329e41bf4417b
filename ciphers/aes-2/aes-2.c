/* aes-2.c - AES-128 encryption (FIPS 197) of two blocks.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include <maskpass/ciphers/aes_2.h>
#include <maskpass/mask.h>

#include "planes.h"

static void add_key(uint32_t s[static 8], const uint32_t key[static 8]) {
  for (int i = 0; i < 8; ++i)
    s[i] ^= key[i];
}

MASKED void
maskpass_aes128x2_encrypt(MASK_SECRET uint8_t blocks[static 32],
                          MASK_SECRET const uint32_t round_keys[static 88]) {
  uint32_t s[8];
  for (int i = 0; i < 8; ++i)
    s[i] = load_le32(blocks + 16 * (i % 2) + 4 * (i / 2));
  aes2_transpose(s);
  for (int round = 1;; ++round) {
    add_key(s, round_keys + 8 * (round - 1));
    aes_sbox(s);
    if (round == 10)
      break;
    /* With a constant lag, the masks and rotations are constants too. */
    if (round % 4 == 1)
      aes2_mix_columns(s, 1);
    else if (round % 4 == 2)
      aes2_mix_columns(s, 2);
    else if (round % 4 == 3)
      aes2_mix_columns(s, 3);
    else
      aes2_mix_columns(s, 0);
  }
  add_key(s, round_keys + 80);
  aes2_transpose(s);
  /* Rows 1 and 3 still lag by two columns. */
  for (int i = 0; i < 4; ++i)
    swap_between(&s[i], &s[i + 4], 0xFF00FF00, 0);
  for (int i = 0; i < 8; ++i)
    store_le32(blocks + 16 * (i % 2) + 4 * (i / 2), s[i]);
}
