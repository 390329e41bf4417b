/* main.c - a target for capturing power traces of masked AES-128.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include "platform.h"
#include "simpleserial.h"

#include <maskpass/ciphers/aes.h>
#include <maskpass/rng.h>

enum { NO_SEED = SERIAL_FIRST_USER_STATUS, NO_KEY };
enum { BLOCK = 16 };

static _Alignas(4) uint16_t round_keys[MASK_SHARES][88];
static _Alignas(4) uint8_t block[MASK_SHARES][BLOCK];
static int seeded, keyed;

/* All ones, or zero for the control that must leak. Only a laboratory target
 * may have such a switch. */
static uint32_t masks_on = UINT32_MAX;

uint32_t mask_random(void) { return mask_prng_random() & masks_on; }

static uint8_t set_seed(const uint8_t *seed) {
  mask_prng_seed(seed);
  seeded = 1;
  return SERIAL_OK;
}

static uint8_t set_masks(const uint8_t *on) {
  masks_on = *on ? UINT32_MAX : 0;
  keyed = 0; /* Its shares are from the other mode. */
  return SERIAL_OK;
}

static uint8_t set_key(const uint8_t *key) {
  if (!seeded)
    return NO_SEED;
  mask_share(block, BLOCK, key, BLOCK);
  MASK_ENTRY(maskpass_aes128_expand_key)
  (round_keys[0], sizeof round_keys[0], block[0], BLOCK);
  keyed = 1;
  return SERIAL_OK;
}

static uint8_t encrypt(const uint8_t *plaintext) {
  if (!keyed)
    return NO_KEY;
  mask_share(block, BLOCK, plaintext, BLOCK);
  mask_remask(round_keys, sizeof round_keys[0], sizeof round_keys[0]);
  mask_prng_refill(); /* So that every trace has the same timing. */

  platform_trigger(1);
  MASK_ENTRY(maskpass_aes128_encrypt)
  (block[0], BLOCK, round_keys[0], sizeof round_keys[0]);
  platform_trigger(0);

  uint8_t ciphertext[BLOCK];
  mask_unshare(ciphertext, block, BLOCK, BLOCK);
  serial_send('r', ciphertext, BLOCK);
  return SERIAL_OK;
}

static const struct serial_command commands[] = {
    {'s', MASK_PRNG_SEED_BYTES, set_seed},
    {'m', 1, set_masks},
    {'k', BLOCK, set_key},
    {'p', BLOCK, encrypt}};

int main(void) {
  platform_start(serial_baud);
  serial_serve(commands, sizeof commands / sizeof *commands);
}
