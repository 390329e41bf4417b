/* Calls the entries of calls.c on a wiped state: both its shares are zero.
 * MEASURED is 1 or 2, for the call under test. */
#include "board.h"
#include <maskpass/shares.h>

void MASK_ENTRY(first)(void *s, size_t);
void MASK_ENTRY(second)(void *out, size_t, const void *s, size_t);

int main(void) {
  static uint32_t s[2][4], out[2][5];
  for (;;) {
    const uint32_t keep = 0u - board_class();
    memset(s, 0, sizeof s);
    memset(out, 0, sizeof out);
    for (unsigned i = 0; i < 2; ++i) {
      s[1][i] = board_bench_random();
      s[0][i] = (board_bench_random() & keep) ^ s[1][i];
    }
    if (MEASURED == 1) {
      BOARD_MEASURE(MASK_ENTRY(first), s, sizeof s[0]);
      continue;
    }
    MASK_ENTRY(first)(s, sizeof s[0]);
#ifdef UNDER_KEYS_MASK
    s[0][3] ^= s[1][3] ^ s[1][0];
    s[1][3] = s[1][0];
#endif
    BOARD_MEASURE(MASK_ENTRY(second), out, sizeof out[0], s, sizeof s[0]);
  }
}
