/* image.h - a firmware image, and the check of its CMAC.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef EXAMPLE_IMAGE_H
#define EXAMPLE_IMAGE_H

#include <maskpass/shares.h>

enum { IMAGE_MAGIC = 0x544F4F42, IMAGE_KEY_BYTES = 32, IMAGE_TAG_BYTES = 16 };

/* The code follows it, and then the tag of both. */
struct image_header {
  uint32_t magic, code_bytes;
};

/* Whether the slot begins with an image that was signed under this key. */
int image_is_authentic(const uint8_t *slot, size_t slot_bytes,
                       uint8_t key[MASK_SHARES][IMAGE_KEY_BYTES]);

#endif
