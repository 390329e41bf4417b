/* keyed.h - the steps of HMAC (RFC 2104), for HMAC itself and for HKDF.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_HMAC_SHA256_KEYED_H
#define MASKPASS_CIPHERS_HMAC_SHA256_KEYED_H

#include <maskpass/ciphers/hmac_sha256.h>

#include "../sha256/hash.h"

/* Keeps the two states that follow the padded key, and not the key itself. */
ALWAYS_INLINE void hmac_set_key(maskpass_hmac_sha256 *ctx, const uint8_t *key,
                                size_t length) {
  uint32_t padded[16] = {0};
  if (length > 64) {
    sha256_resume(&ctx->hash, sha256_first_state, 0);
    sha256_absorb(&ctx->hash, key, length, ANY_DATA);
    sha256_finish(&ctx->hash, padded);
  } else {
    for (size_t at = 0; at < length;) {
      const piece p = piece_at((unsigned)at, length - at);
      padded[p.word] ^= load_piece(key + at, p);
      at += p.bytes;
    }
  }
  for (int is_outer = 0; is_outer < 2; ++is_outer) {
    sha256_resume(&ctx->hash, sha256_first_state, 0);
    for (int i = 0; i < 16; ++i)
      ctx->hash.block[i] = padded[i] ^ (is_outer ? 0x5C5C5C5C : 0x36363636);
    sha256_flush(&ctx->hash);
    if (is_outer)
      copy_words(ctx->outer, ctx->hash.state, 8);
    else
      copy_words(ctx->inner, ctx->hash.state, 8);
  }
}

ALWAYS_INLINE void hmac_start(maskpass_hmac_sha256 *ctx) {
  sha256_resume(&ctx->hash, ctx->inner, 64);
  remask_words(ctx->inner, 8);
}

/* Adds a digest to a message that has only whole blocks so far. */
ALWAYS_INLINE void hmac_add_digest(maskpass_hmac_sha256 *ctx,
                                   const uint32_t digest[static 8]) {
  copy_words(ctx->hash.block, digest, 8);
  ctx->hash.length += 32;
}

ALWAYS_INLINE void hmac_finish(maskpass_hmac_sha256 *ctx,
                               uint32_t tag[static 8]) {
  sha256_finish(&ctx->hash, tag);
  sha256_resume(&ctx->hash, ctx->outer, 64);
  remask_words(ctx->outer, 8);
  hmac_add_digest(ctx, tag);
  sha256_finish(&ctx->hash, tag);
}

#endif
