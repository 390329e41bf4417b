// Calls the library masked and plain. It expects the ordinary build that BUILD names.
#include "vendor.h"
#include <maskpass/shares.h>

uint32_t wrapped_encrypt(uint32_t block, uint32_t key);

__attribute__((weak)) int own_hook(void) { return 0; }

int main(void) {
  if (wrapped_encrypt(5, 0x1234567) != vendor_encrypt(5, 0x1234567))
    return 1;
  if (vendor_blocks != 2)
    return 2;
  if (vendor_build() != BUILD)
    return 3;
  return own_hook() == 1 ? 0 : 4;
}
