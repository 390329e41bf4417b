/* hkdf_sha256.h - HKDF with SHA-256 (RFC 5869). All keys stay in shares.
 *
 * modes.h has the rules that all modes share.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_HKDF_SHA256_H
#define MASKPASS_CIPHERS_HKDF_SHA256_H

#include <maskpass/ciphers/modes.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes the 32 bytes of `prk`, which may lie over `ikm`. The salt is public
 * and may be empty. For a secret salt, take the HMAC of `ikm` under it. */
int maskpass_hkdf_sha256_extract(uint8_t *prk, const uint8_t *salt,
                                 size_t salt_length, const uint8_t *ikm,
                                 size_t ikm_length);
int MASK_ENTRY(maskpass_hkdf_sha256_extract)(
    uint8_t *prk, size_t prk_stride, const uint8_t *salt, size_t salt_length,
    const uint8_t *ikm, size_t ikm_stride, size_t ikm_length);

/* Writes up to 8,160 bytes to `okm`, which may lie over `prk`. That has 32
 * bytes or more: call mask_remask on it between two calls. */
int maskpass_hkdf_sha256_expand(uint8_t *okm, size_t okm_length,
                                const uint8_t *prk, size_t prk_length,
                                const uint8_t *info, size_t info_length);
int MASK_ENTRY(maskpass_hkdf_sha256_expand)(
    uint8_t *okm, size_t okm_stride, size_t okm_length, const uint8_t *prk,
    size_t prk_stride, size_t prk_length, const uint8_t *info,
    size_t info_length);

#ifdef __cplusplus
}
#endif

#endif
