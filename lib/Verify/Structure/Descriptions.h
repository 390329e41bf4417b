//===- Descriptions.h - The gadgets that are found by their wires ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A gadget with one fixed wiring needs no code of its own in the
/// verifier: an entry in this list is enough.
#ifndef MASKPASS_LIB_VERIFY_STRUCTURE_DESCRIPTIONS_H
#define MASKPASS_LIB_VERIFY_STRUCTURE_DESCRIPTIONS_H

#include "maskpass/Circuit/Circuit.h"
#include "maskpass/Gadgets/Gadget.h"
#include "maskpass/Support/Settings.h"

#include "llvm/ADT/ArrayRef.h"

namespace maskpass::verify {

struct Description {
  /// Each output is a tree of XORs over random words and products.
  Gadget Wiring;
  /// What it is to the probing check.
  Gate::Kind InCircuit = Gate::Product;
  /// It is SNI, but not free SNI as that check assumes.
  bool OnlySni = false;
  /// The sums that lead to an output count as its share from this wire on.
  std::vector<WireId> RowStarts = {};
};

/// Those that code with these settings may have, besides the basic gadgets.
/// One that looks like the start of another comes after it.
llvm::ArrayRef<Description> descriptionsFor(const Settings &Options);

} // namespace maskpass::verify

#endif
