/* ccm.c - CCM with AES (NIST SP 800-38C).
 *
 * Each run of AES takes two blocks: the MAC's chain, with the data that was
 * last added to it, and the counter block for the data that comes next. So a
 * block of text costs one run, and the tag's mask comes with the last.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include <maskpass/ciphers/aes_ccm.h>

#include "../common/aead.h"
#include "../common/aes_core.h"

/* The halves of ctx->blocks. In a second pass both are key stream. */
enum { CHAIN = 0, STREAM = 4 };

/* ctx->counter has zeros where the number goes, and the number fits there. */
static void put_number(uint32_t block[static 4], const maskpass_aes_ccm *ctx,
                       uint64_t number) {
  copy_words(block, ctx->counter, 2);
  block[2] = ctx->counter[2] ^ swap_bytes((uint32_t)(number >> 32));
  block[3] = ctx->counter[3] ^ swap_bytes((uint32_t)number);
}

/* In line, so that the entries share only AES, which works on a local. */
ALWAYS_INLINE void advance(maskpass_aes_ccm *ctx, uint64_t number) {
  uint32_t blocks[8];
  if (ctx->progress.phase == RELEASING)
    put_number(blocks + CHAIN, ctx, number++);
  else
    copy_words(blocks + CHAIN, ctx->blocks + CHAIN, 4);
  put_number(blocks + STREAM, ctx, number);
  aes_encrypt_two(blocks, &ctx->key);
  copy_words(ctx->blocks, blocks, 8);
}

/* Adds the length that precedes the associated data, and gives its size. */
static unsigned add_aad_length(uint32_t chain[static 4], uint64_t length) {
  const unsigned size = length < 0xFF00 ? 2 : length >> 32 ? 10 : 6;
  const uint64_t rest = size == 6 ? length << 32 : size == 10 ? length : 0;
  const uint32_t first = size == 2   ? (uint32_t)length
                         : size == 6 ? 0xFFFE
                                     : 0xFFFF;
  chain[0] ^= swap_bytes(first << 16 | (uint32_t)(rest >> 48));
  chain[1] ^= swap_bytes((uint32_t)(rest >> 16));
  chain[2] ^= swap_bytes((uint32_t)rest << 16);
  return size;
}

ALWAYS_INLINE int take_text(maskpass_aes_ccm *ctx, uint8_t *out,
                            const uint8_t *in, size_t length, enum door door) {
  if (!ctx)
    return MASKPASS_BAD_ARGUMENT;
  maskpass_aead_progress *const progress = &ctx->progress;
  const int status = aead_check_text(progress, out, in, length, door);
  if (status != MASKPASS_OK || length == 0)
    return status;
  if (progress->aad_bytes != ctx->aad_total)
    return MASKPASS_BAD_STATE;
  if (progress->phase == ABSORBING)
    progress->phase = IN_TEXT;
  const int encrypts = progress->action == MASKPASS_ENCRYPT;
  const int chains = progress->phase == IN_TEXT;
  const uint64_t before = progress->text_bytes;
  for (size_t at = 0; at < length;) {
    const unsigned offset = (unsigned)(before + at) & (chains ? 15 : 31);
    if (offset == 0)
      advance(ctx, (before + at) / 16 + 1);
    const piece p = piece_at(offset, length - at);
    const uint32_t taken = load_piece(in + at, p);
    const uint32_t made = taken ^ ctx->blocks[p.word | (chains ? STREAM : 0)];
    if (chains)
      ctx->blocks[p.word % 4] ^= encrypts ? taken : only_piece(made, p);
    if (out)
      store_piece(out + at, made, p, door == UNWRAP ? IN_SHARES : REVEALED);
    at += p.bytes;
  }
  progress->text_bytes = before + length;
  remask_words(ctx->blocks, 8);
  aes_remask_key(&ctx->key);
  return MASKPASS_OK;
}

/* Checks the caller's buffer, and gives the whole tag. */
ALWAYS_INLINE int finish(maskpass_aes_ccm *ctx, uint32_t right[static 4],
                         const uint8_t *tag, size_t tag_length,
                         int reveals_tag) {
  if (!ctx || !tag || tag_length > 16)
    return MASKPASS_BAD_ARGUMENT;
  const maskpass_aead_progress *const progress = &ctx->progress;
  if (!aead_may_end(progress, reveals_tag) ||
      progress->aad_bytes != ctx->aad_total ||
      progress->text_bytes != progress->most_text_bytes)
    return MASKPASS_BAD_STATE;
  if (tag_length != ctx->tag_bytes)
    return MASKPASS_BAD_ARGUMENT;
  advance(ctx, 0);
  for (int i = 0; i < 4; ++i)
    right[i] = ctx->blocks[CHAIN + i] ^ ctx->blocks[STREAM + i];
  clear_words(ctx->blocks, 8);
  aes_remask_key(&ctx->key);
  return MASKPASS_OK;
}

MASKED int maskpass_aes_ccm_init(MASK_SECRET maskpass_aes_ccm *ctx,
                                 MASK_SECRET const uint8_t *key,
                                 size_t key_length) {
  if (!ctx || !key || !aes_is_key_length(key_length))
    return MASKPASS_BAD_ARGUMENT;
  *ctx = (maskpass_aes_ccm){.progress.phase = IDLE};
  aes_expand_key(&ctx->key, key, key_length);
  return MASKPASS_OK;
}

MASKED int maskpass_aes_ccm_start(MASK_SECRET maskpass_aes_ccm *ctx, int action,
                                  const uint8_t *nonce, size_t nonce_length,
                                  size_t aad_length, size_t text_length,
                                  size_t tag_length) {
  if (!ctx || !aead_is_action(action) || !nonce || nonce_length < 7 ||
      nonce_length > 13 || tag_length < 4 || tag_length > 16 || tag_length % 2)
    return MASKPASS_BAD_ARGUMENT;
  if (!has_key(ctx->progress.phase))
    return MASKPASS_BAD_STATE;
  const unsigned number_bytes = 15 - (unsigned)nonce_length;
  if (number_bytes < sizeof text_length && text_length >> 8 * number_bytes)
    return MASKPASS_TOO_LONG;
  aead_start(&ctx->progress, action, text_length);
  ctx->aad_total = aad_length;
  ctx->tag_bytes = (uint32_t)tag_length;
  ctx->used = 16;

  uint8_t counter[16] = {(uint8_t)(number_bytes - 1)};
  for (size_t i = 0; i < nonce_length; ++i)
    counter[1 + i] = nonce[i];
  load_words(ctx->counter, counter, 4);
  uint32_t first[8] = {0};
  put_number(first, ctx, text_length);
  first[0] |= (aad_length ? 0x40 : 0) | ((uint32_t)tag_length - 2) / 2 << 3;
  copy_words(ctx->blocks, first, 8);
  return MASKPASS_OK;
}

MASKED int maskpass_aes_ccm_aad(MASK_SECRET maskpass_aes_ccm *ctx,
                                const uint8_t *aad, size_t length) {
  if (!ctx)
    return MASKPASS_BAD_ARGUMENT;
  const int status =
      aead_check_aad(&ctx->progress, aad, length, ctx->aad_total);
  if (status != MASKPASS_OK || length == 0)
    return status;
  unsigned used = ctx->used;
  for (size_t at = 0; at < length;) {
    if (used >= 16) {
      advance(ctx, 0);
      const int is_first = at == 0 && ctx->progress.aad_bytes == 0;
      used = is_first ? add_aad_length(ctx->blocks + CHAIN, ctx->aad_total) : 0;
    }
    const piece p = piece_at(used % 16, length - at);
    ctx->blocks[CHAIN + p.word] ^= load_piece(aad + at, p);
    at += p.bytes;
    used += p.bytes;
  }
  ctx->used = used;
  ctx->progress.aad_bytes += length;
  aes_remask_key(&ctx->key);
  return MASKPASS_OK;
}

MASKED int maskpass_aes_ccm_update(MASK_SECRET maskpass_aes_ccm *ctx,
                                   uint8_t *out, const uint8_t *in,
                                   size_t length) {
  return take_text(ctx, out, in, length, UPDATE);
}

MASKED int maskpass_aes_ccm_wrap(MASK_SECRET maskpass_aes_ccm *ctx,
                                 uint8_t *out, MASK_SECRET const uint8_t *in,
                                 size_t length) {
  return take_text(ctx, out, in, length, WRAP);
}

MASKED int maskpass_aes_ccm_unwrap(MASK_SECRET maskpass_aes_ccm *ctx,
                                   MASK_SECRET uint8_t *out, const uint8_t *in,
                                   size_t length) {
  return take_text(ctx, out, in, length, UNWRAP);
}

MASKED int maskpass_aes_ccm_final(MASK_SECRET maskpass_aes_ccm *ctx,
                                  uint8_t *tag, size_t tag_length) {
  uint32_t right[4];
  const int status = finish(ctx, right, tag, tag_length, 1);
  if (status != MASKPASS_OK)
    return status;
  store_words(tag, right, tag_length, REVEALED);
  aead_end(&ctx->progress, MASKPASS_OK);
  return MASKPASS_OK;
}

MASKED int maskpass_aes_ccm_verify(MASK_SECRET maskpass_aes_ccm *ctx,
                                   const uint8_t *tag, size_t tag_length) {
  uint32_t right[4];
  const int status = finish(ctx, right, tag, tag_length, 0);
  if (status != MASKPASS_OK)
    return status;
  const int verdict = verdict_on(difference_from(right, tag, tag_length));
  aead_end(&ctx->progress, verdict);
  return verdict;
}
