//===- Orders.h - Gadgets on 3 and 4 shares that need few separators ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file From three shares, whether two wires may follow each other depends on
/// what the other probes can see. So each gadget has one list of pairs, any of
/// which pass ProbeSets together, and an order of terms that keeps to the list
/// as far as it can. mask-orders searches for both.
#ifndef MASKPASS_GADGETS_ORDERS_H
#define MASKPASS_GADGETS_ORDERS_H

#include "maskpass/Gadgets/Gadget.h"

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/StringRef.h"

namespace maskpass {

/// GadgetKind::IswBalanced or GadgetKind::Pini, or with no Terms any gadget as
/// describe() has it. In Terms, such as "00 01 +0 10 11 +1", "ij" computes the
/// term of share i with a_i b_j, and "+i" adds the oldest two words that share
/// i has.
Gadget describeInOrder(GadgetKind Product, unsigned Shares,
                       llvm::StringRef Terms);

/// What the wires of one description may meet in a leakage source.
class Neighbours {
public:
  /// Null if they may meet only public words.
  static const Neighbours *of(GadgetKind Kind, unsigned Shares);

  /// A bit for each share index. The wire may meet any share with that index,
  /// and any wire that has the bit too, of this gadget or of another.
  unsigned rowsOf(WireId W) const { return Rows[W]; }
  /// The other pairs within the gadget. One of the two may be an input.
  bool isListed(WireId A, WireId B) const {
    return Earlier[std::max(A, B)][std::min(A, B)];
  }

  /// In the transition model, inline gadgets are written from this one.
  const Gadget Description;

  /// Text has for each wire its rows, a colon, and the earlier wires that it
  /// may meet, both as hexadecimal sets.
  Neighbours(Gadget Description, llvm::StringRef Text);

private:
  std::vector<uint8_t> Rows;
  std::vector<llvm::APInt> Earlier;
};

} // namespace maskpass

#endif
