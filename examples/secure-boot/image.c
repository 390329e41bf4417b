/* image.c - checks an image's CMAC, with the key and the right tag in shares.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include "image.h"

#include <maskpass/ciphers/aes_cmac.h>

enum { PAGE_BYTES = 1024 };

int image_is_authentic(const uint8_t *slot, size_t slot_bytes,
                       uint8_t key[MASK_SHARES][IMAGE_KEY_BYTES]) {
  /* Nothing in the header can be trusted yet. */
  struct image_header header;
  const size_t frame = sizeof header + IMAGE_TAG_BYTES;
  if (slot_bytes < frame)
    return 0;
  __builtin_memcpy(&header, slot, sizeof header);
  if (header.magic != IMAGE_MAGIC || header.code_bytes > slot_bytes - frame)
    return 0;
  const size_t length = sizeof header + header.code_bytes;

  maskpass_aes_cmac mac[MASK_SHARES];
  mask_remask(key, sizeof key[0], sizeof key[0]);
  int status = MASK_ENTRY(maskpass_aes_cmac_init)(mac, sizeof *mac, key[0],
                                                  sizeof key[0], sizeof key[0]);
  /* Page by page, which leaves room to serve a watchdog. */
  for (size_t at = 0; at < length && status == MASKPASS_OK; at += PAGE_BYTES) {
    const size_t count = length - at < PAGE_BYTES ? length - at : PAGE_BYTES;
    status = MASK_ENTRY(maskpass_aes_cmac_update)(mac, sizeof *mac, slot + at,
                                                  count);
  }
  if (status == MASKPASS_OK)
    status = MASK_ENTRY(maskpass_aes_cmac_verify)(
        mac, sizeof *mac, slot + length, IMAGE_TAG_BYTES);
  mask_context_wipe(MASK_LAYOUT(maskpass_aes_cmac), mac, sizeof *mac);
  return status == MASKPASS_OK;
}
