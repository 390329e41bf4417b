/* encrypt_then_mac.h - the frame of GCM and of ChaCha20-Poly1305.
 *
 * Both add a key stream to the text, and hash the associated data and the
 * ciphertext, each padded with zeros to blocks of 16 bytes. The including file
 * defines `context`, STREAM_BYTES, STREAM_START (where in ctx->stream the text
 * begins) and MOST_AAD_BYTES, and then the functions declared here.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_ENCRYPT_THEN_MAC_H
#define MASKPASS_CIPHERS_ENCRYPT_THEN_MAC_H

#include "aead.h"

/* Makes the key stream that begins at this byte of the text. */
static void refill(context *ctx, uint64_t position);
static void remask_cipher(context *ctx);
/* Takes in ctx->block. */
static void hash_block(context *ctx);
static void remask_hash_key(context *ctx);
static int is_tag_length(size_t length);
static void make_tag(context *ctx, uint32_t tag[static 4]);
/* Erases the message's secrets, but for those of a second pass if that follows.
 */
static void forget_message(context *ctx, int again);

ALWAYS_INLINE void flush(context *ctx) {
  hash_block(ctx);
  clear_words(ctx->block, 4);
  ctx->used = 0;
}

/* A full block waits until more data comes, so that to pad one is only to call
 * it full. */
static inline void pad(context *ctx) {
  if (ctx->used > 0)
    ctx->used = 16;
}

ALWAYS_INLINE void hash_piece(context *ctx, uint32_t word, piece p) {
  if (ctx->used >= 16)
    flush(ctx);
  ctx->block[p.word % 4] |= word;
  ctx->used += p.bytes;
}

static inline void hash_bytes(context *ctx, const uint8_t *bytes,
                              size_t length) {
  for (size_t at = 0; at < length;) {
    const piece p = piece_at(ctx->used % 16, length - at);
    hash_piece(ctx, load_piece(bytes + at, p), p);
    at += p.bytes;
  }
}

/* Pads what has come so far, and follows it with the block of lengths. */
static inline void hash_lengths(context *ctx,
                                const uint32_t lengths[static 4]) {
  for (int left = ctx->used > 0 ? 2 : 1; left > 0; --left) {
    if (left == 1)
      copy_words(ctx->block, lengths, 4);
    flush(ctx);
  }
}

ALWAYS_INLINE int take_aad(context *ctx, const uint8_t *aad, size_t length) {
  if (!ctx)
    return MASKPASS_BAD_ARGUMENT;
  const int status =
      aead_check_aad(&ctx->progress, aad, length, MOST_AAD_BYTES);
  if (status != MASKPASS_OK || length == 0)
    return status;
  hash_bytes(ctx, aad, length);
  ctx->progress.aad_bytes += length;
  remask_hash_key(ctx);
  return MASKPASS_OK;
}

ALWAYS_INLINE int take_text(context *ctx, uint8_t *out, const uint8_t *in,
                            size_t length, enum door door) {
  if (!ctx)
    return MASKPASS_BAD_ARGUMENT;
  maskpass_aead_progress *const progress = &ctx->progress;
  const int status = aead_check_text(progress, out, in, length, door);
  if (status != MASKPASS_OK || length == 0)
    return status;
  if (progress->phase == ABSORBING) {
    pad(ctx);
    progress->phase = IN_TEXT;
  }
  const int encrypts = progress->action == MASKPASS_ENCRYPT;
  const int hashes = progress->phase == IN_TEXT;
  const uint64_t before = progress->text_bytes;
  for (size_t at = 0; at < length;) {
    const unsigned offset =
        ((unsigned)(before + at) + STREAM_START) % STREAM_BYTES;
    const piece p = piece_at(offset, length - at);
    const uint32_t taken = load_piece(in + at, p);
    uint32_t revealed = 0;
    if (out) {
      if (offset == 0)
        refill(ctx, before + at);
      revealed = store_piece(out + at, taken ^ ctx->stream[p.word], p,
                             door == UNWRAP ? IN_SHARES : REVEALED);
    }
    if (hashes)
      hash_piece(ctx, door == WRAP || encrypts ? revealed : taken, p);
    at += p.bytes;
  }
  progress->text_bytes = before + length;
  if (out)
    remask_cipher(ctx);
  if (hashes)
    remask_hash_key(ctx);
  return MASKPASS_OK;
}

/* Checks the caller's buffer, and gives the whole tag. */
ALWAYS_INLINE int finish(context *ctx, uint32_t right[static 4],
                         const uint8_t *tag, size_t tag_length,
                         int reveals_tag) {
  if (!ctx || !tag || !is_tag_length(tag_length))
    return MASKPASS_BAD_ARGUMENT;
  if (!aead_may_end(&ctx->progress, reveals_tag))
    return MASKPASS_BAD_STATE;
  make_tag(ctx, right);
  return MASKPASS_OK;
}

ALWAYS_INLINE int give_tag(context *ctx, uint8_t *tag, size_t tag_length) {
  uint32_t right[4];
  const int status = finish(ctx, right, tag, tag_length, 1);
  if (status != MASKPASS_OK)
    return status;
  store_words(tag, right, tag_length, REVEALED);
  forget_message(ctx, aead_end(&ctx->progress, MASKPASS_OK));
  return MASKPASS_OK;
}

ALWAYS_INLINE int check_tag(context *ctx, const uint8_t *tag,
                            size_t tag_length) {
  uint32_t right[4];
  const int status = finish(ctx, right, tag, tag_length, 0);
  if (status != MASKPASS_OK)
    return status;
  const int verdict = verdict_on(difference_from(right, tag, tag_length));
  forget_message(ctx, aead_end(&ctx->progress, verdict));
  return verdict;
}

#endif
