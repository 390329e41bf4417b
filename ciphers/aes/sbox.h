/* sbox.h - the AES S-box on one byte for each bit of a plane.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_AES_SBOX_H
#define MASKPASS_CIPHERS_AES_SBOX_H

#include <stdint.h>

#ifndef AES_PLANE
#define AES_PLANE uint16_t
#endif
typedef AES_PLANE aes_plane;

/* x[i] holds bit i of every byte. The circuit is Boyar and Peralta's, in its
 * form with 32 ANDs and 81 linear gates. */
static inline void aes_sbox(aes_plane x[static 8]) {
  /* The linear layer at the input. */
  const aes_plane a1 = x[4] ^ x[2], a2 = x[7] ^ x[1], a3 = x[7] ^ x[4];
  const aes_plane a4 = x[7] ^ x[2], a5 = x[6] ^ x[5], a6 = a5 ^ x[0];
  const aes_plane a7 = a6 ^ x[4], a8 = a2 ^ a1, a9 = a6 ^ x[7], a10 = a6 ^ x[1];
  const aes_plane a11 = a10 ^ a4, a12 = x[3] ^ a8, a13 = a12 ^ x[2];
  const aes_plane a14 = a12 ^ x[6], a15 = a13 ^ x[0], a16 = a13 ^ a5;
  const aes_plane a17 = a14 ^ a3, a18 = x[0] ^ a17, a19 = a16 ^ a17;
  const aes_plane a20 = a16 ^ a4, a21 = a5 ^ a17, a22 = a2 ^ a21;
  const aes_plane a23 = x[7] ^ a21;

  /* The inversion in GF(256), as a tower of fields. */
  const aes_plane m1 = a8 & a13, m2 = a11 & a15, b1 = m2 ^ m1, m3 = a7 & x[0];
  const aes_plane b2 = m3 ^ m1, m4 = a2 & a21, m5 = a10 & a6, b3 = m5 ^ m4;
  const aes_plane m6 = a9 & a18, b4 = m6 ^ m4, m7 = a3 & a17, m8 = a1 & a19;
  const aes_plane b5 = m8 ^ m7, m9 = a4 & a16, b6 = m9 ^ m7, b7 = b1 ^ a14;
  const aes_plane b8 = b2 ^ b6, b9 = b3 ^ b5, b10 = b4 ^ b6, b11 = b7 ^ b5;
  const aes_plane b12 = b8 ^ a20, b13 = b9 ^ a22, b14 = b10 ^ a23;
  const aes_plane b15 = b11 ^ b12, m10 = b11 & b13, b16 = b14 ^ m10;
  const aes_plane m11 = b15 & b16, b17 = m11 ^ b12, b18 = b13 ^ b14;
  const aes_plane b19 = b12 ^ m10, m12 = b19 & b18, b20 = m12 ^ b14;
  const aes_plane b21 = b13 ^ b20, b22 = b16 ^ b20, m13 = b14 & b22;
  const aes_plane b23 = m13 ^ b21, b24 = b16 ^ m13, m14 = b17 & b24;
  const aes_plane b25 = b15 ^ m14, b26 = b25 ^ b23, b27 = b17 ^ b20;
  const aes_plane b28 = b17 ^ b25, b29 = b20 ^ b23, b30 = b27 ^ b26;
  const aes_plane m15 = b29 & a13, m16 = b23 & a15, m17 = b20 & x[0];
  const aes_plane m18 = b28 & a21, m19 = b25 & a6, m20 = b17 & a18;
  const aes_plane m21 = b27 & a17, m22 = b30 & a19, m23 = b26 & a16;
  const aes_plane m24 = b29 & a8, m25 = b23 & a11, m26 = b20 & a7;
  const aes_plane m27 = b28 & a2, m28 = b25 & a10, m29 = b17 & a9;
  const aes_plane m30 = b27 & a3, m31 = b30 & a1, m32 = b26 & a4;

  /* The linear layer at the output. */
  const aes_plane c1 = m30 ^ m31, c2 = m25 ^ c1, c3 = m24 ^ c2, c4 = m15 ^ m17;
  const aes_plane c5 = m16 ^ m15, c6 = m18 ^ m19, c7 = m27 ^ c4, c8 = m22 ^ c6;
  const aes_plane c9 = m23 ^ c7, c10 = c8 ^ c9, c11 = c6 ^ c5, c12 = m18 ^ m20;
  const aes_plane c13 = m28 ^ c1, c14 = c4 ^ c12, y4 = c3 ^ c11, c15 = m21 ^ c8;
  const aes_plane c16 = m29 ^ c10, c17 = c13 ^ c14, y0 = ~(m27 ^ c17);
  const aes_plane c18 = m30 ^ c15, c19 = c2 ^ m26, y7 = c3 ^ c15;
  const aes_plane y1 = ~(c10 ^ c17), y3 = c14 ^ y4, y6 = ~(y4 ^ c15);
  const aes_plane c20 = c16 ^ c18, y5 = ~(c20 ^ m32), y2 = c19 ^ c16;

  x[0] = y0;
  x[1] = y1;
  x[2] = y2;
  x[3] = y3;
  x[4] = y4;
  x[5] = y5;
  x[6] = y6;
  x[7] = y7;
}

#endif
