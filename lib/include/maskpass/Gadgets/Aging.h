//===- Aging.h - Shares whose masks a Toffoli gate uses up ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file After c ^= a & b, share i of the old c and of the new one differ by
/// a_i & b, which leaks. So among Toffoli gates an index says too little, and a
/// word also has a span of time in which its mask is sound.
#ifndef MASKPASS_GADGETS_AGING_H
#define MASKPASS_GADGETS_AGING_H

#include "maskpass/Gadgets/Gadget.h"
#include "maskpass/Program/Program.h"

namespace maskpass {

/// Time counts the pads that a block has used. From First to Last, a value's
/// mask is independent of each.
struct Age {
  static constexpr uint32_t Forever = UINT32_MAX;

  /// Tells the blocks of a function apart.
  uint32_t Island = 0;
  uint32_t First = 0, Last = Forever;
  /// It is the result of the gate before First.
  bool IsResult = false;
  /// It gives the pad of the gate after Last: both shares, or share 1 twice.
  enum Pad : uint8_t { NoPad, OwnPad, RecycledPad } Gives = NoPad;
};

struct AgedWord {
  /// A Half is c_i ^ a_i b_j, and a Cross is a_i b_j.
  enum Role : uint8_t { Share, Half, Cross };
  Role What = Share;
  unsigned Index = 0;
  Age When;

  /// A wire of GadgetKind::Aging, or an opaque one if the numbers are too big.
  Exposure encode() const;
  static AgedWord decode(Exposure E);
};

/// Of wire W of the two-share gate whose result has this age.
AgedWord wireOfToffoli(const Gadget &G, WireId W, Age Result);

/// Whether the two words, of one run of their block, may meet.
bool mayMeet(const AgedWord &A, const AgedWord &B);

} // namespace maskpass

#endif
