//===- Schemes.cpp - What each scheme supports ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Schemes.h"
#include "maskpass/Sharing/Sharing.h"

using namespace llvm;

namespace maskpass {

void useToffoliGates(Program &P) {
  unsigned Gates = 0, Others = 0;
  for (Function &F : P.Functions) {
    ToffoliGates Used = useToffoliGates(P, F);
    Gates += Used.Gates;
    Others += Used.OtherProducts;
  }
  P.Remarks.push_back({0, std::to_string(Gates) + " of the " +
                              std::to_string(Gates + Others) +
                              " products in the code are Toffoli gates"});
  if (Gates && P.Options.Order == 2)
    P.Remarks.push_back({0, "Toffoli gates on three shares are heuristic: they "
                            "have no proof beyond one S-box"});
}

} // namespace maskpass
