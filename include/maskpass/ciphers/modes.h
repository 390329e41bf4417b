/* modes.h - what the streaming modes have in common. See docs/modes.md.
 *
 * A context is an array of MASK_SHARES structs, whose fields are the library's.
 * Its init needs no earlier contents. Call the functions through MASK_ENTRY;
 * the plain names are for other masked code, and for MASK_DISABLE.
 *
 * Secret: each argument that is followed by a stride. It is in shares, which
 *   are aligned to 4 bytes and lie apart from the context.
 * Public: all others, with every length, nonce, ciphertext and result.
 *
 * A context remasks its own secrets whenever a call uses them. A secret input
 * is only read: call mask_remask on it before you pass it again.
 *
 * Data may be split between calls at any byte. A public output may lie exactly
 * over a public input, and an empty buffer may be null.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_MODES_H
#define MASKPASS_CIPHERS_MODES_H

#include <maskpass/marks.h>
#include <maskpass/shares.h>

/* The results. After the last three, the call has changed nothing. */
enum {
  MASKPASS_OK = 0,
  MASKPASS_BAD_TAG = -1,      /* The message is not authentic. */
  MASKPASS_BAD_ARGUMENT = -2, /* A null pointer, or a size that is not taken. */
  MASKPASS_BAD_STATE = -3,    /* No key, or a call out of order. */
  MASKPASS_TOO_LONG = -4      /* More data than the mode allows. */
};

/* What an AEAD does with a message. */
enum {
  MASKPASS_ENCRYPT = 1,
  /* One pass. The plaintext is written before the tag is checked: do not act on
   * it until then, and erase it if the tag is wrong. */
  MASKPASS_DECRYPT_THEN_VERIFY = 2,
  /* Two passes. The first writes nothing. Once the tag has been accepted, pass
   * the same ciphertext again, from memory that nobody else can change. */
  MASKPASS_VERIFY_THEN_DECRYPT = 3
};

/* Parts of contexts. */
typedef struct {
  uint32_t round_keys[60];
  MASK_PUBLIC uint32_t bytes;
} maskpass_aes_key;

typedef struct {
  uint64_t aad_bytes, text_bytes, most_text_bytes;
  uint32_t phase, action;
} maskpass_aead_progress;

#endif
