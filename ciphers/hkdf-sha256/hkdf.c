/* hkdf.c - HKDF with SHA-256 (RFC 5869).
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include <maskpass/ciphers/hkdf_sha256.h>

#include "../hmac-sha256/keyed.h"

MASKED int maskpass_hkdf_sha256_extract(MASK_SECRET uint8_t *prk,
                                        const uint8_t *salt, size_t salt_length,
                                        MASK_SECRET const uint8_t *ikm,
                                        size_t ikm_length) {
  if (!prk || is_missing(salt, salt_length) || is_missing(ikm, ikm_length))
    return MASKPASS_BAD_ARGUMENT;
  maskpass_hmac_sha256 mac = {0};
  uint32_t tag[8];
  hmac_set_key(&mac, salt, salt_length);
  hmac_start(&mac);
  sha256_absorb(&mac.hash, ikm, ikm_length, ANY_DATA);
  hmac_finish(&mac, tag);
  store_words(prk, tag, 32, IN_SHARES);
  return MASKPASS_OK;
}

MASKED int maskpass_hkdf_sha256_expand(MASK_SECRET uint8_t *okm,
                                       size_t okm_length,
                                       MASK_SECRET const uint8_t *prk,
                                       size_t prk_length, const uint8_t *info,
                                       size_t info_length) {
  if (is_missing(okm, okm_length) || !prk || prk_length < 32 ||
      is_missing(info, info_length))
    return MASKPASS_BAD_ARGUMENT;
  if (okm_length > 255 * 32)
    return MASKPASS_TOO_LONG;
  maskpass_hmac_sha256 mac = {0};
  uint32_t tag[8] = {0};
  hmac_set_key(&mac, prk, prk_length);
  for (size_t at = 0; at < okm_length; at += 32) {
    const uint8_t number = (uint8_t)(at / 32 + 1);
    hmac_start(&mac);
    if (at > 0)
      hmac_add_digest(&mac, tag);
    sha256_absorb(&mac.hash, info, info_length, ANY_DATA);
    sha256_absorb(&mac.hash, &number, 1, ANY_DATA);
    hmac_finish(&mac, tag);
    store_words(okm + at, tag, okm_length - at < 32 ? okm_length - at : 32,
                IN_SHARES);
  }
  return MASKPASS_OK;
}
