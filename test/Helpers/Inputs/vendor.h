// The header of a library that knows nothing of masking.
#include <stdint.h>

struct vendor_method {
  uint32_t (*round)(uint32_t);
};

extern unsigned vendor_blocks;
extern const uint8_t vendor_steps[4];
extern const struct vendor_method vendor_method;

uint32_t vendor_encrypt(uint32_t block, uint32_t key);
unsigned vendor_build(void);
void vendor_set_rounds(unsigned count);
