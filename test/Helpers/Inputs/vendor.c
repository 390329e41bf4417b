#include "vendor.h"

unsigned vendor_blocks;
const uint8_t vendor_steps[4] = {3, 7, 11, 19};

static uint32_t one_round(uint32_t x) { return x ^ (x << 1 & x >> 3); }
const struct vendor_method vendor_method = {one_round};

static const struct vendor_method spare = {one_round};
const struct vendor_method *const vendor_methods[] = {&spare};

#ifdef TUNABLE
static unsigned rounds = 4;
void vendor_set_rounds(unsigned count) { rounds = count; }
#else
enum { rounds = 4 };
#endif

uint32_t vendor_encrypt(uint32_t block, uint32_t key) {
  vendor_blocks++;
  for (unsigned i = 0; i < rounds; i++)
    block = vendor_method.round(block ^ key) ^ vendor_steps[i & 3];
  return block;
}

#ifndef BUILD
#define BUILD 0
#endif
unsigned vendor_build(void) { return BUILD; }

void SysTick_Handler(void);
#ifdef HANDLER
void SysTick_Handler(void) {}
#endif
