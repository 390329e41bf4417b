/* atomic.h - words that tasks and interrupt handlers share, for pool.c.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_RUNTIME_ATOMIC_H
#define MASKPASS_RUNTIME_ATOMIC_H

#include "fault.h"

#if defined(__riscv) && !defined(__riscv_atomic)

/* By number, since an assembler may know these only with Zicsr: csrrci and
 * csrrs on mstatus. Outside machine mode they trap. */
static inline unsigned long interrupts_off(void) {
  unsigned long status;
  __asm__ volatile(".insn i 0x73, 7, %0, x8, 0x300" : "=r"(status)::"memory");
  return status & 8;
}
static inline void interrupts_back(unsigned long status) {
  __asm__ volatile(".insn i 0x73, 2, x0, %0, 0x300" ::"r"(status) : "memory");
}
#define MASKS_INTERRUPTS

#elif defined(__ARM_ARCH_6M__)

static inline unsigned long interrupts_off(void) {
  unsigned long before, now;
  __asm__ volatile("mrs %0, primask\ncpsid i\nmrs %1, primask"
                   : "=r"(before), "=r"(now)::"memory");
  /* Unprivileged code cannot, and the core does not say so. */
  if (!now)
    mask_rng_fail_(MASK_RNG_FAULT_BUSY);
  return before;
}
static inline void interrupts_back(unsigned long status) {
  __asm__ volatile("msr primask, %0" ::"r"(status) : "memory");
}
#define MASKS_INTERRUPTS

#endif

#ifdef MASKS_INTERRUPTS /* One core, with no exclusive access. */

static inline void fence(void) { __asm__ volatile("" ::: "memory"); }

static inline uint32_t load_acquire(const volatile uint32_t *word) {
  const uint32_t value = *word;
  fence();
  return value;
}

static inline void store_release(volatile uint32_t *word, uint32_t value) {
  fence();
  *word = value;
}

static inline int replace(volatile uint32_t *word, uint32_t old,
                          uint32_t value) {
  const unsigned long status = interrupts_off();
  const int same = *word == old;
  if (same)
    *word = value;
  interrupts_back(status);
  return same;
}

#else

static inline void fence(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

static inline uint32_t load_acquire(const volatile uint32_t *word) {
  return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

static inline void store_release(volatile uint32_t *word, uint32_t value) {
  __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

/* Returns whether the word was `old`, and so is now `value`. */
static inline int replace(volatile uint32_t *word, uint32_t old,
                          uint32_t value) {
  return __atomic_compare_exchange_n(word, &old, value, 0, __ATOMIC_ACQUIRE,
                                     __ATOMIC_ACQUIRE);
}

#endif
#endif
