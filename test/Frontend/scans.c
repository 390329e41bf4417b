// Memory that is not constant is read and written at a secret index by touching every entry.
// RUN: env STEP=13 %compare %s %t host:-O0:2 m4:-Os:1
// RUN: %mask_host -O2 -gline-tables-only -Rpass-analysis=mask -S %s -o %t.s 2>&1 | FileCheck %s
#include "Inputs/kernel.h"

static uint16_t in_ram[300];

struct record {
  uint8_t tag;
  uint16_t values[3];
};

static uint64_t row(const uint64_t (*rows)[2], unsigned number, unsigned half) {
  const uint64_t *chosen = rows[number];
  return chosen[half];
}

KERNEL {
  uint32_t words[11];
  uint64_t rows[4][2];
  struct record records[3];
  uint8_t bytes[64], results[32] = {0};
  memcpy(words, in, sizeof words);
  memcpy(rows, in, sizeof rows);
  memcpy(records, in + 8, sizeof records);
  memcpy(bytes, in, sizeof bytes);
  for (unsigned i = 0; i < 300; i++)
    in_ram[i] = (uint16_t)(i * (n + 77));

  // CHECK: scans.c:[[@LINE+1]]:{{.*}} reads all 64 entries of 'in', which takes about 17 ANDs
  results[0] = in[key[0] & 63];
  put32(results + 1, words[(key[1] & 7) + (key[2] & 3)]);
  put64(results + 5, row(rows, key[3] & 3, n & 1));
  results[13] = (uint8_t)records[key[4] & 2].values[(key[5] & 1) + (n & 1)];
  results[14] = (bytes + 40)[(int8_t)key[6] >> 3];
  results[15] = (bytes + (n & 31))[2 * (key[7] & 15) + 1];
  // CHECK: scans.c:[[@LINE+1]]:{{.*}} reads all {{.*}} entries of 'in_ram'
  results[16] = (uint8_t)(in_ram[key[8] + (key[9] & 31) + 3] >> 3);
  results[17] = *(key[10] & 1 ? bytes + 3 : bytes + 9);

  // CHECK: scans.c:[[@LINE+1]]:{{.*}} rewrites all 64 entries
  bytes[key[11] & 63] = key[12];
  if (key[13] & 1)
    words[key[14] & 7] ^= get32(key + 16);
  records[key[15] & 1].values[key[20] & 1] = 0x1234;
  for (unsigned i = 0; i < 32; i++)
    results[i] ^= ((uint8_t *)words)[i] ^ ((uint8_t *)records[i & 1].values)[i % 6];
  for (unsigned i = 0; i < 64; i++)
    out[i] = bytes[i] ^ results[i & 31];
}
