/* aead.c - ChaCha20-Poly1305 (RFC 8439).
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include <maskpass/ciphers/chacha20_poly1305.h>

#include "chacha20.h"
#include "poly1305.h"

typedef maskpass_chacha20_poly1305 context;
enum { STREAM_BYTES = 64, STREAM_START = 0 };
#define MOST_AAD_BYTES UINT64_MAX
#define MOST_TEXT_BYTES ((UINT64_C(1) << 38) - 64)
#include "../common/encrypt_then_mac.h"

static void make_block(const context *ctx, uint32_t block[static 16],
                       uint32_t counter) {
  load_words(block, (const uint8_t *)"expand 32-byte k", 4);
  copy_words(block + 4, ctx->key, 8);
  block[12] = counter;
  copy_words(block + 13, ctx->nonce, 3);
  chacha_block(block);
}

static void refill(context *ctx, uint64_t position) {
  uint32_t block[16];
  make_block(ctx, block, (uint32_t)(position / 64) + 1);
  copy_words(ctx->stream, block, 16);
}

static void remask_cipher(context *ctx) {
  remask_words(ctx->key, 8);
  remask_words(ctx->stream, 16);
}

/* The hash still lacks its last multiplication by r, which the next block or
 * the tag makes up for. */
static void hash_block(context *ctx) {
  uint32_t limbs[5];
  poly_to_limbs(limbs, ctx->block);
  limbs[4] |= 1U << 24; /* 2^128 */
  if (ctx->has_hash)
    poly_step(ctx->hash, ctx->r, limbs);
  else
    copy_words(ctx->hash, limbs, 5);
  ctx->has_hash = 1;
}

static void remask_hash_key(context *ctx) { remask_words(ctx->r, 4); }

static int is_tag_length(size_t length) { return length == 16; }

static void make_tag(context *ctx, uint32_t tag[static 4]) {
  const uint64_t aad = ctx->progress.aad_bytes, text = ctx->progress.text_bytes;
  const uint32_t lengths[4] = {(uint32_t)aad, (uint32_t)(aad >> 32),
                               (uint32_t)text, (uint32_t)(text >> 32)};
  const uint32_t nothing[5] = {0};
  hash_lengths(ctx, lengths);
  poly_step(ctx->hash, ctx->r, nothing);
  poly_finish(tag, ctx->hash, ctx->s);
}

/* A second pass needs only the key and the nonce. */
static void forget_message(context *ctx, int again) {
  (void)again;
  clear_words(ctx->r, 4);
  clear_words(ctx->s, 4);
  clear_words(ctx->hash, 5);
  clear_words(ctx->stream, 16);
}

MASKED int
maskpass_chacha20_poly1305_init(MASK_SECRET maskpass_chacha20_poly1305 *ctx,
                                MASK_SECRET const uint8_t *key,
                                size_t key_length) {
  if (!ctx || !key || key_length != 32)
    return MASKPASS_BAD_ARGUMENT;
  *ctx = (context){.progress.phase = IDLE};
  load_words(ctx->key, key, 8);
  remask_words(ctx->key, 8);
  return MASKPASS_OK;
}

MASKED int
maskpass_chacha20_poly1305_start(MASK_SECRET maskpass_chacha20_poly1305 *ctx,
                                 int action, const uint8_t *nonce,
                                 size_t nonce_length) {
  if (!ctx || !aead_is_action(action) || !nonce || nonce_length != 12)
    return MASKPASS_BAD_ARGUMENT;
  if (!has_key(ctx->progress.phase))
    return MASKPASS_BAD_STATE;
  aead_start(&ctx->progress, action, MOST_TEXT_BYTES);
  forget_message(ctx, 0);
  load_words(ctx->nonce, nonce, 3);
  clear_words(ctx->block, 4);
  ctx->used = ctx->has_hash = 0;
  uint32_t block[16];
  make_block(ctx, block, 0);
  remask_words(ctx->key, 8);
  poly_prepare(ctx->r, block);
  copy_words(ctx->s, block + 4, 4);
  return MASKPASS_OK;
}

MASKED int
maskpass_chacha20_poly1305_aad(MASK_SECRET maskpass_chacha20_poly1305 *ctx,
                               const uint8_t *aad, size_t length) {
  return take_aad(ctx, aad, length);
}

MASKED int
maskpass_chacha20_poly1305_update(MASK_SECRET maskpass_chacha20_poly1305 *ctx,
                                  uint8_t *out, const uint8_t *in,
                                  size_t length) {
  return take_text(ctx, out, in, length, UPDATE);
}

MASKED int
maskpass_chacha20_poly1305_wrap(MASK_SECRET maskpass_chacha20_poly1305 *ctx,
                                uint8_t *out, MASK_SECRET const uint8_t *in,
                                size_t length) {
  return take_text(ctx, out, in, length, WRAP);
}

MASKED int
maskpass_chacha20_poly1305_unwrap(MASK_SECRET maskpass_chacha20_poly1305 *ctx,
                                  MASK_SECRET uint8_t *out, const uint8_t *in,
                                  size_t length) {
  return take_text(ctx, out, in, length, UNWRAP);
}

MASKED int
maskpass_chacha20_poly1305_final(MASK_SECRET maskpass_chacha20_poly1305 *ctx,
                                 uint8_t *tag, size_t tag_length) {
  return give_tag(ctx, tag, tag_length);
}

MASKED int
maskpass_chacha20_poly1305_verify(MASK_SECRET maskpass_chacha20_poly1305 *ctx,
                                  const uint8_t *tag, size_t tag_length) {
  return check_tag(ctx, tag, tag_length);
}
