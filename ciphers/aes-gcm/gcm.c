/* gcm.c - GCM with AES (NIST SP 800-38D).
 *
 * The counter is in shares too: unless the nonce has 12 bytes, it comes from
 * GHASH and would give away the hash key.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include <maskpass/ciphers/aes_gcm.h>

#include "../common/aes_core.h"
#include "field.h"

typedef maskpass_aes_gcm context;
/* The first block of the stream masks the tag. */
enum { STREAM_BYTES = 32, STREAM_START = 16 };
#define MOST_AAD_BYTES ((UINT64_C(1) << 61) - 1)
#define MOST_TEXT_BYTES ((UINT64_C(1) << 36) - 32)
#include "../common/encrypt_then_mac.h"

/* Between a block and an element of the field, either way. */
static void reverse_block(uint32_t to[static 4],
                          const uint32_t from[static 4]) {
  for (int i = 0; i < 4; ++i)
    to[i] = swap_bytes(from[3 - i]);
}

static void make_stream(context *ctx, uint32_t first_block) {
  uint32_t blocks[8];
  for (uint32_t i = 0; i < 2; ++i) {
    copy_words(blocks + 4 * i, ctx->counter, 3);
    blocks[4 * i + 3] =
        swap_bytes(swap_bytes(ctx->counter[3]) + (first_block + i));
  }
  aes_encrypt_two(blocks, &ctx->key);
  copy_words(ctx->stream, blocks, 8);
}

static void refill(context *ctx, uint64_t position) {
  make_stream(ctx, (uint32_t)(position / 16) + 1);
}

static void remask_cipher(context *ctx) {
  aes_remask_key(&ctx->key);
  remask_words(ctx->counter, 4);
  remask_words(ctx->stream, 8);
}

static void hash_block(context *ctx) {
  uint32_t element[4];
  reverse_block(element, ctx->block);
  for (int i = 0; i < 4; ++i)
    element[i] ^= ctx->hash[i];
  ghash_multiply(element, ctx->hash_key);
  copy_words(ctx->hash, element, 4);
}

static void remask_hash_key(context *ctx) { remask_words(ctx->hash_key, 16); }

static void finish_hash(context *ctx, uint32_t result[static 4],
                        uint64_t first_bytes, uint64_t second_bytes) {
  const uint32_t lengths[4] = {swap_bytes((uint32_t)(first_bytes >> 29)),
                               swap_bytes((uint32_t)first_bytes << 3),
                               swap_bytes((uint32_t)(second_bytes >> 29)),
                               swap_bytes((uint32_t)second_bytes << 3)};
  hash_lengths(ctx, lengths);
  reverse_block(result, ctx->hash);
  clear_words(ctx->hash, 4);
  remask_hash_key(ctx);
}

static int is_tag_length(size_t length) {
  return length <= 16 && (length >= 12 || length == 8 || length == 4);
}

static void make_tag(context *ctx, uint32_t tag[static 4]) {
  finish_hash(ctx, tag, ctx->progress.aad_bytes, ctx->progress.text_bytes);
  for (int i = 0; i < 4; ++i)
    tag[i] ^= ctx->tag_mask[i];
}

static void forget_message(context *ctx, int again) {
  clear_words(ctx->tag_mask, 4);
  if (!again) {
    clear_words(ctx->counter, 4);
    clear_words(ctx->stream, 8);
  }
}

MASKED int maskpass_aes_gcm_init(MASK_SECRET maskpass_aes_gcm *ctx,
                                 MASK_SECRET const uint8_t *key,
                                 size_t key_length) {
  if (!ctx || !key || !aes_is_key_length(key_length))
    return MASKPASS_BAD_ARGUMENT;
  *ctx = (context){.progress.phase = IDLE};
  aes_expand_key(&ctx->key, key, key_length);
  uint32_t zeros[8] = {0}, element[4], planes[16];
  aes_encrypt_two(zeros, &ctx->key);
  aes_remask_key(&ctx->key);
  reverse_block(element, zeros);
  ghash_to_planes(planes, element);
  copy_words(ctx->hash_key, planes, 16);
  return MASKPASS_OK;
}

MASKED int maskpass_aes_gcm_start(MASK_SECRET maskpass_aes_gcm *ctx, int action,
                                  const uint8_t *nonce, size_t nonce_length) {
  if (!ctx || !aead_is_action(action) || !nonce || nonce_length == 0)
    return MASKPASS_BAD_ARGUMENT;
  if (!has_key(ctx->progress.phase))
    return MASKPASS_BAD_STATE;
  aead_start(&ctx->progress, action, MOST_TEXT_BYTES);
  clear_words(ctx->hash, 4);
  clear_words(ctx->block, 4);
  ctx->used = 0;
  if (nonce_length == 12) {
    load_words(ctx->counter, nonce, 3);
    ctx->counter[3] = swap_bytes(1);
  } else {
    hash_bytes(ctx, nonce, nonce_length);
    finish_hash(ctx, ctx->counter, 0, nonce_length);
  }
  make_stream(ctx, 0);
  copy_words(ctx->tag_mask, ctx->stream, 4);
  clear_words(ctx->stream, 4);
  remask_cipher(ctx);
  return MASKPASS_OK;
}

MASKED int maskpass_aes_gcm_aad(MASK_SECRET maskpass_aes_gcm *ctx,
                                const uint8_t *aad, size_t length) {
  return take_aad(ctx, aad, length);
}

MASKED int maskpass_aes_gcm_update(MASK_SECRET maskpass_aes_gcm *ctx,
                                   uint8_t *out, const uint8_t *in,
                                   size_t length) {
  return take_text(ctx, out, in, length, UPDATE);
}

MASKED int maskpass_aes_gcm_wrap(MASK_SECRET maskpass_aes_gcm *ctx,
                                 uint8_t *out, MASK_SECRET const uint8_t *in,
                                 size_t length) {
  return take_text(ctx, out, in, length, WRAP);
}

MASKED int maskpass_aes_gcm_unwrap(MASK_SECRET maskpass_aes_gcm *ctx,
                                   MASK_SECRET uint8_t *out, const uint8_t *in,
                                   size_t length) {
  return take_text(ctx, out, in, length, UNWRAP);
}

MASKED int maskpass_aes_gcm_final(MASK_SECRET maskpass_aes_gcm *ctx,
                                  uint8_t *tag, size_t tag_length) {
  return give_tag(ctx, tag, tag_length);
}

MASKED int maskpass_aes_gcm_verify(MASK_SECRET maskpass_aes_gcm *ctx,
                                   const uint8_t *tag, size_t tag_length) {
  return check_tag(ctx, tag, tag_length);
}
