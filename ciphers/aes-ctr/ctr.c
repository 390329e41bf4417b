/* ctr.c - AES in counter mode (NIST SP 800-38A).
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include <maskpass/ciphers/aes_ctr.h>

#include "../common/aes_core.h"

enum { STREAM_BYTES = 32 };

static void refill(maskpass_aes_ctr *ctx) {
  for (int i = 0; i < 8; i += 4) {
    copy_words(ctx->stream + i, ctx->counter, 4);
    for (int word = 3; word >= 0; --word) {
      ctx->counter[word] = swap_bytes(swap_bytes(ctx->counter[word]) + 1);
      if (ctx->counter[word] != 0)
        break;
    }
  }
  aes_encrypt_two(ctx->stream, &ctx->key);
}

ALWAYS_INLINE int update(maskpass_aes_ctr *ctx, uint8_t *out, const uint8_t *in,
                         size_t length, enum output output) {
  if (!ctx || is_missing(out, length) || is_missing(in, length))
    return MASKPASS_BAD_ARGUMENT;
  if (ctx->phase != IN_TEXT)
    return MASKPASS_BAD_STATE;
  unsigned used = ctx->used;
  int used_key = 0;
  for (size_t at = 0; at < length;) {
    if (used >= STREAM_BYTES) {
      refill(ctx);
      used = 0;
      used_key = 1;
    }
    const piece p = piece_at(used % STREAM_BYTES, length - at);
    store_piece(out + at, load_piece(in + at, p) ^ ctx->stream[p.word], p,
                output);
    at += p.bytes;
    used += p.bytes;
  }
  ctx->used = used;
  remask_words(ctx->stream, 8);
  if (used_key)
    aes_remask_key(&ctx->key);
  return MASKPASS_OK;
}

MASKED int maskpass_aes_ctr_init(MASK_SECRET maskpass_aes_ctr *ctx,
                                 MASK_SECRET const uint8_t *key,
                                 size_t key_length) {
  if (!ctx || !key || !aes_is_key_length(key_length))
    return MASKPASS_BAD_ARGUMENT;
  *ctx = (maskpass_aes_ctr){.phase = IDLE};
  aes_expand_key(&ctx->key, key, key_length);
  return MASKPASS_OK;
}

MASKED int maskpass_aes_ctr_start(MASK_SECRET maskpass_aes_ctr *ctx,
                                  const uint8_t *counter) {
  if (!ctx || !counter)
    return MASKPASS_BAD_ARGUMENT;
  if (!has_key(ctx->phase))
    return MASKPASS_BAD_STATE;
  load_words(ctx->counter, counter, 4);
  clear_words(ctx->stream, 8);
  ctx->used = STREAM_BYTES;
  ctx->phase = IN_TEXT;
  return MASKPASS_OK;
}

MASKED int maskpass_aes_ctr_update(MASK_SECRET maskpass_aes_ctr *ctx,
                                   uint8_t *out, const uint8_t *in,
                                   size_t length) {
  return update(ctx, out, in, length, REVEALED);
}

MASKED int maskpass_aes_ctr_wrap(MASK_SECRET maskpass_aes_ctr *ctx,
                                 uint8_t *out, MASK_SECRET const uint8_t *in,
                                 size_t length) {
  return update(ctx, out, in, length, REVEALED);
}

MASKED int maskpass_aes_ctr_unwrap(MASK_SECRET maskpass_aes_ctr *ctx,
                                   MASK_SECRET uint8_t *out, const uint8_t *in,
                                   size_t length) {
  return update(ctx, out, in, length, IN_SHARES);
}
