//===- Check.h - The exact check of a gadget's claims ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Decides each Property for probes on single wires, without glitches or
/// transitions. Most gadgets are bitwise, so that one bit stands for the word.
#ifndef MASKPASS_GADGETS_CHECK_H
#define MASKPASS_GADGETS_CHECK_H

#include "maskpass/Gadgets/Gadget.h"

#include "llvm/Support/raw_ostream.h"

namespace maskpass {

struct GadgetVerdict {
  /// Undecided, past the solver's limit or where randoms are multiplied with
  /// each other, proves nothing.
  enum Kind : uint8_t { Holds, Fails, Undecided };
  Kind What = Undecided;
  /// If it fails: probes, and inputs that no simulation of them can do without.
  std::vector<WireId> Probes, Needed;
};

/// For a public output, NI is taken as given that output.
GadgetVerdict checkGadget(const Gadget &G, Property Claim);

/// A well-known mistake, which the check must reject.
struct FlawedGadget {
  Gadget Description;
  Property Lacks;
};
/// Those that show at this many shares: in bitwise gadgets, and in those that
/// rotate or work in a field.
std::vector<FlawedGadget> flawedGadgets(unsigned Shares);
std::vector<FlawedGadget> flawedWordGadgets(unsigned Shares);

/// Checks every claim of every gadget, and each flawed one as a control, at 2
/// to MaxShares shares, with a line for each. Holds if all came out right.
GadgetVerdict::Kind checkAllGadgets(llvm::raw_ostream &OS,
                                    unsigned MaxShares = 4);

} // namespace maskpass

#endif
