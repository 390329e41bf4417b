/* aead.h - the order of an AEAD's calls, and their checks.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_AEAD_H
#define MASKPASS_CIPHERS_AEAD_H

#include "streams.h"

/* The entry that takes the text. Always a constant. */
enum door { UPDATE, WRAP, UNWRAP };

static inline int aead_is_action(int action) {
  return action == MASKPASS_ENCRYPT || action == MASKPASS_DECRYPT_THEN_VERIFY ||
         action == MASKPASS_VERIFY_THEN_DECRYPT;
}

static inline void aead_start(maskpass_aead_progress *p, int action,
                              uint64_t most_text_bytes) {
  *p = (maskpass_aead_progress){.most_text_bytes = most_text_bytes,
                                .phase = ABSORBING,
                                .action = (uint32_t)action};
}

static inline int aead_is_open(const maskpass_aead_progress *p) {
  return p->phase == ABSORBING || p->phase == IN_TEXT;
}

/* Whether this is the pass that writes nothing. */
static inline int aead_only_checks(const maskpass_aead_progress *p) {
  return p->action == MASKPASS_VERIFY_THEN_DECRYPT && p->phase != RELEASING;
}

static inline int aead_check_aad(const maskpass_aead_progress *p,
                                 const uint8_t *aad, size_t length,
                                 uint64_t most) {
  if (is_missing(aad, length))
    return MASKPASS_BAD_ARGUMENT;
  if (p->phase != ABSORBING)
    return MASKPASS_BAD_STATE;
  return length > most - p->aad_bytes ? MASKPASS_TOO_LONG : MASKPASS_OK;
}

ALWAYS_INLINE int aead_check_text(const maskpass_aead_progress *p,
                                  const uint8_t *out, const uint8_t *in,
                                  size_t length, enum door door) {
  const int encrypts = p->action == MASKPASS_ENCRYPT;
  if (!aead_is_open(p) && p->phase != RELEASING)
    return MASKPASS_BAD_STATE;
  if ((door == WRAP && !encrypts) || (door == UNWRAP && encrypts))
    return MASKPASS_BAD_STATE;
  if (is_missing(in, length) ||
      (aead_only_checks(p) ? out != NULL : is_missing(out, length)))
    return MASKPASS_BAD_ARGUMENT;
  return length > p->most_text_bytes - p->text_bytes ? MASKPASS_TOO_LONG
                                                     : MASKPASS_OK;
}

/* Only an encryption may reveal its tag. */
static inline int aead_may_end(const maskpass_aead_progress *p,
                               int reveals_tag) {
  return aead_is_open(p) && reveals_tag == (p->action == MASKPASS_ENCRYPT);
}

/* Ends the message, or opens its second pass. Returns whether that follows. */
static inline int aead_end(maskpass_aead_progress *p, int status) {
  const int again = status == MASKPASS_OK && aead_only_checks(p);
  p->most_text_bytes = p->text_bytes;
  p->text_bytes = 0;
  p->phase = again ? RELEASING : IDLE;
  return again;
}

#endif
