// A table's address may be made of several secret and public parts, of either sign.
// RUN: %compare %s %t
#include "Inputs/kernel.h"

static const uint8_t T[16] = {3, 14, 15, 92, 65, 35, 89, 79, 32, 38, 46, 26, 43, 33, 83, 27};
static const uint16_t rows[3][5] = {{1, 2, 3, 4, 5}, {60, 70, 80, 90, 100}, {1100, 1200, 1300, 1400, 1500}};

KERNEL {
  const unsigned a = in[0] & 7, b = key[0] & 7, k = (in[1] & 15) + 1;
  const int8_t sign = (int8_t)(in[2] | 0xf0);
  out[0] = *(T + 8 + a - b);
  out[1] = (&T[k])[-1];
  out[2] = (T + 16)[sign];
  out[3] = *(T + 15 - a - b);
  out[4] = *(T + k - 1 - (n & 1) * 0);
  out[5] = *(T + (a + 8) - (n & 7));
  out[6] = (T + 9 + (n & 7))[-1 - (int)b];
  out[7] = n < 9 ? *(T + n + a) : *(T + (k + 6) / 2 - n % 4);
  out[8] = (uint8_t)rows[n % 3][b & 3];
  out[9] = (uint8_t)(&rows[a & 1][4])[-(int)(b & 3)];
  out[10] = (uint8_t)(*(rows + 2 - (a & 1)))[1 + (b & 3)];
  out[11] = *((const uint8_t *)rows + 29 - 2 * a);
}
