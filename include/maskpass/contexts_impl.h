/* contexts_impl.h - the bodies of the mask_context_ functions in shares.h.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CONTEXTS_IMPL_H
#define MASKPASS_CONTEXTS_IMPL_H

#include <maskpass/shares.h>

/* A layout is the size of its type, and then a word for each run of bytes:
 * 4 * where the run ends + its kind. */
enum { MASK_SECRET_RUN_, MASK_PUBLIC_RUN_, MASK_POINTER_RUN_ };

/* Stops if the masked file saw another struct than the caller does, as other
 * configuration macros or -fshort-enums would make it. */
static inline const uint32_t *mask_checked_layout_(const uint32_t *layout,
                                                   size_t size) {
  while (*MASK_CAST_(const volatile uint32_t *, MASK_ADDRESS_(layout)) !=
         size) {
#ifdef __GNUC__
    __builtin_trap();
#endif
  }
  return layout;
}

static inline void mask_context_share(const uint32_t *layout, void *shares,
                                      size_t stride, const void *value) {
  const uint32_t *run = layout + 1;
  size_t at, i;
  for (at = 0; at < *layout; at = *run++ / 4) {
    unsigned char *to = MASK_BYTES_(shares) + at;
    const size_t size = *run / 4 - at;
    if (*run % 4 == MASK_SECRET_RUN_) {
      mask_share(to, stride, MASK_CONST_BYTES_(value) + at, size);
    } else if (*run % 4 == MASK_PUBLIC_RUN_) {
      mask_move_(to, MASK_CONST_BYTES_(value) + at, size);
      for (i = 1; i != MASK_SHARES; ++i)
        mask_zero_(to + i * stride, size);
    }
  }
}

static inline void mask_context_unshare(const uint32_t *layout, void *value,
                                        const void *shares, size_t stride) {
  const uint32_t *run = layout + 1;
  size_t at;
  for (at = 0; at < *layout; at = *run++ / 4) {
    const unsigned char *from = MASK_CONST_BYTES_(shares) + at;
    if (*run % 4 == MASK_SECRET_RUN_)
      mask_unshare(MASK_BYTES_(value) + at, from, stride, *run / 4 - at);
    else if (*run % 4 == MASK_PUBLIC_RUN_)
      mask_move_(MASK_BYTES_(value) + at, from, *run / 4 - at);
  }
}

static inline void mask_context_remask(const uint32_t *layout, void *shares,
                                       size_t stride) {
  const uint32_t *run = layout + 1;
  size_t at;
  for (at = 0; at < *layout; at = *run++ / 4)
    if (*run % 4 == MASK_SECRET_RUN_)
      mask_remask(MASK_BYTES_(shares) + at, stride, *run / 4 - at);
}

static inline void mask_context_copy(const uint32_t *layout, void *to,
                                     size_t to_stride, const void *from,
                                     size_t from_stride) {
  mask_copy(to, to_stride, from, from_stride, *layout);
  mask_context_remask(layout, to, to_stride);
}

static inline void mask_context_wipe(const uint32_t *layout, void *shares,
                                     size_t stride) {
  mask_wipe(shares, stride, *layout);
}

#endif
