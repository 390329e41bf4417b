//===- Aging.cpp - Shares whose masks a Toffoli gate uses up --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Gadgets/Aging.h"

namespace maskpass {

Exposure wireOfToffoli(const Gadget &G, WireId W, Age Result) {
  const Wire &Gate = G.Wires[W];
  const uint32_t After = Result.First;
  if (Gate.Code == Wire::Xor)
    return Exposure::aged(Exposure::Half, G.Wires[Gate.A].B,
                          {Result.Island, After, After, true});
  const unsigned I = G.Wires[Gate.A].B, J = G.Wires[Gate.B].B;
  return Exposure::aged(I == J ? Exposure::Whole : Exposure::Cross, I,
                        {Result.Island, After - 1, After});
}

/// Whether A is uniform and independent of B, or adds to it only a Cross.
static bool isFreeBeside(const Exposure &A, const Exposure &B) {
  auto Outlives = [&](uint32_t Gate) {
    return B.When.First <= Gate && Gate < B.When.Last;
  };
  if (A.When.IsResult && Outlives(A.When.First - 1))
    return true;
  if (A.When.Gives == Age::NoPad)
    return false;
  if (B.Part == Exposure::Half && B.When.First == A.When.Last + 1)
    return A.Index == (A.When.Gives == Age::OwnPad ? B.Index : 1);
  return Outlives(A.When.Last);
}

bool mayMeet(const Exposure &A, const Exposure &B) {
  if (A.When.Island != B.When.Island)
    return false;
  if (isFreeBeside(A, B) || isFreeBeside(B, A))
    return true;
  // A Half is a function of one index: the result's share, less a_i b_i.
  return A.Part != Exposure::Cross && B.Part != Exposure::Cross &&
         A.Index == B.Index && A.When.First <= B.When.Last &&
         B.When.First <= A.When.Last;
}

} // namespace maskpass
