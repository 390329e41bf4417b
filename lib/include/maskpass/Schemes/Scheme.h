//===- Scheme.h - A scheme's limits, gadgets and composition rule ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file All that the compiler and the tools know of a value of MASK_SCHEME.
/// They ask for the property that they need, never for the scheme's name.
#ifndef MASKPASS_SCHEMES_SCHEME_H
#define MASKPASS_SCHEMES_SCHEME_H

#include "maskpass/Gadgets/Gadget.h"
#include "maskpass/Support/Settings.h"

#include "llvm/ADT/ArrayRef.h"

#include <optional>
#include <vector>

namespace maskpass {

struct Program;

/// How the shares of a secret word lie in registers. Memory is the same for
/// every scheme.
enum class ShareLayout : uint8_t {
  WordPerShare,
  /// A word holds all the shares of some bits.
  Sliced,
};

/// Why gadgets that are secure alone are secure together.
enum class CompositionRule : uint8_t {
  /// The probing checker places refreshes. Where it cannot, Pini applies.
  PlacedRefreshes,
  /// Every product is PINI, so that any circuit is secure.
  Pini,
  /// Share 1 is linear in the masks, and the ranks of those suffice.
  Ranks,
};

/// The products for secrets of one sharing domain.
struct ProductGadgets {
  /// Secure if the probing checker accepts its operands.
  GadgetKind Usual = GadgetKind::Isw;
  /// Secure on any operands.
  GadgetKind Isolating = GadgetKind::Pini;
  /// Takes a mask that is no longer needed in place of random words.
  std::optional<GadgetKind> OnPad;
};

struct MaskingScheme {
  Scheme Id = Scheme::Isw;

  /// Empty for every order.
  std::vector<unsigned> Orders;
  /// The highest order with MASK_MODEL_TRANSITION, and the highest with a proof
  /// against probes on words.
  unsigned MaxTransitionOrder = Settings::MaxOrder;
  unsigned MaxProvedOrder = Settings::MaxOrder;
  /// Whether MASK_FEWER_RANDOMS and the polynomial MASK_TABLES may bring in
  /// their gadgets.
  bool TakesOtherGadgets = true;
  /// Whether narrow products gain by sharing a word.
  bool PacksProducts = true;

  ShareLayout Layout = ShareLayout::WordPerShare;
  ProductGadgets Boolean;
  /// The gadgets that this scheme adds to those of the schemes before it.
  std::vector<Gadget> (*DescribeGadgets)(unsigned Shares) = nullptr;

  CompositionRule Rule = CompositionRule::PlacedRefreshes;

  /// Such as "MASK_SCHEME_ISW".
  std::string macro() const;
  bool isSliced() const { return Layout == ShareLayout::Sliced; }
  bool reusesMasks() const { return Boolean.OnPad.has_value(); }
  bool hasLinearMasks() const { return Rule == CompositionRule::Ranks; }
  bool isProvedAt(unsigned Order) const { return Order <= MaxProvedOrder; }
};

llvm::ArrayRef<MaskingScheme> allSchemes();
const MaskingScheme &schemeOf(const Settings &Options);

/// The descriptions of all the schemes' gadgets on this many shares.
std::vector<Gadget> gadgetsOfAllSchemes(unsigned Shares);

/// The pass `check-scheme`. Refuses settings that P's scheme does not support.
/// A model that is only the target's default gives way to the value model.
llvm::Error checkScheme(Program &P);

} // namespace maskpass

#endif
