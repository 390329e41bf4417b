//===- Inversion.cpp - Inversion in GF(256) with 32 products --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Any table that is an inversion between two affine maps takes the same
/// products. Only the XORs before and after them depend on the table:
///
///   S[x]   -->   e = Into(x);  p1 ... p32 from the bits of e;
///                each bit of S[x] = its bit of Offset ^ some of the p

#include "Decomposition.h"

#include "maskpass/Tables/Field.h"

using namespace llvm;

namespace maskpass {

/// The products of the AES S-box of Boyar and Peralta (SEA 2010), on the bits X
/// of a field element. The bits of its inverse are XORs of the last eighteen.
/// It is a fixed netlist, one gate a line: runs that look alike are unrelated.
static void addProducts(Decomposition &D, ArrayRef<TruthTable> X) {
  TruthTable A[24], B[31], M[15];
  A[1] = X[4] ^ X[2];
  A[2] = X[7] ^ X[1];
  A[3] = X[7] ^ X[4];
  A[4] = X[7] ^ X[2];
  A[5] = X[6] ^ X[5];
  A[6] = A[5] ^ X[0];
  A[7] = A[6] ^ X[4];
  A[8] = A[2] ^ A[1];
  A[9] = A[6] ^ X[7];
  A[10] = A[6] ^ X[1];
  A[11] = A[10] ^ A[4];
  A[12] = X[3] ^ A[8];
  A[13] = A[12] ^ X[2];
  A[14] = A[12] ^ X[6];
  A[15] = A[13] ^ X[0];
  A[16] = A[13] ^ A[5];
  A[17] = A[14] ^ A[3];
  A[18] = X[0] ^ A[17];
  A[19] = A[16] ^ A[17];
  A[20] = A[16] ^ A[4];
  A[21] = A[5] ^ A[17];
  A[22] = A[2] ^ A[21];
  A[23] = X[7] ^ A[21];
  M[1] = D.multiply(A[8], A[13]);
  M[2] = D.multiply(A[11], A[15]);
  B[1] = M[2] ^ M[1];
  M[3] = D.multiply(A[7], X[0]);
  B[2] = M[3] ^ M[1];
  M[4] = D.multiply(A[2], A[21]);
  M[5] = D.multiply(A[10], A[6]);
  B[3] = M[5] ^ M[4];
  M[6] = D.multiply(A[9], A[18]);
  B[4] = M[6] ^ M[4];
  M[7] = D.multiply(A[3], A[17]);
  M[8] = D.multiply(A[1], A[19]);
  B[5] = M[8] ^ M[7];
  M[9] = D.multiply(A[4], A[16]);
  B[6] = M[9] ^ M[7];
  B[7] = B[1] ^ A[14];
  B[8] = B[2] ^ B[6];
  B[9] = B[3] ^ B[5];
  B[10] = B[4] ^ B[6];
  B[11] = B[7] ^ B[5];
  B[12] = B[8] ^ A[20];
  B[13] = B[9] ^ A[22];
  B[14] = B[10] ^ A[23];
  B[15] = B[11] ^ B[12];
  M[10] = D.multiply(B[11], B[13]);
  B[16] = B[14] ^ M[10];
  M[11] = D.multiply(B[15], B[16]);
  B[17] = M[11] ^ B[12];
  B[18] = B[13] ^ B[14];
  B[19] = B[12] ^ M[10];
  M[12] = D.multiply(B[19], B[18]);
  B[20] = M[12] ^ B[14];
  B[21] = B[13] ^ B[20];
  B[22] = B[16] ^ B[20];
  M[13] = D.multiply(B[14], B[22]);
  B[23] = M[13] ^ B[21];
  B[24] = B[16] ^ M[13];
  M[14] = D.multiply(B[17], B[24]);
  B[25] = B[15] ^ M[14];
  B[26] = B[25] ^ B[23];
  B[27] = B[17] ^ B[20];
  B[28] = B[17] ^ B[25];
  B[29] = B[20] ^ B[23];
  B[30] = B[27] ^ B[26];
  // Each of these meets two forms of the input.
  static constexpr unsigned Last[][3] = {
      {20, 0, 7},  {23, 15, 11}, {29, 13, 8}, {17, 18, 9}, {25, 6, 10},
      {28, 21, 2}, {27, 17, 3},  {30, 19, 1}, {26, 16, 4}};
  A[0] = X[0];
  for (auto [Inverse, First, Second] : Last) {
    D.multiply(B[Inverse], A[First]);
    D.multiply(B[Inverse], A[Second]);
  }
}

std::vector<Decomposition> asInversion(ArrayRef<TruthTable> Functions,
                                       unsigned Limit) {
  std::vector<Decomposition> All;
  for (const InversionForm &Form : recogniseInversion(Functions, Limit)) {
    std::vector<TruthTable> Element;
    Element.reserve(8);
    for (unsigned Bit = 0; Bit < 8; ++Bit)
      Element.push_back(coordinate(Form.Into, Bit));
    addProducts(All.emplace_back(8, Functions, Form.Offset), Element);
  }
  return All;
}

} // namespace maskpass
