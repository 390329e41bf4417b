//===- Limits.cpp - The pass check-scheme ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Holds the settings against the scheme's limits. What the user chose
/// and cannot have is an error. A model that the target chose is replaced:
///
///   scheme=sliced order=2                   error: needs MASK_ORDER 1, 3, ...
///   scheme=sliced, transitions by choice    error: has no MASK_MODEL_...
///   scheme=sliced, transitions by default   the value model

#include "maskpass/Program/Program.h"
#include "maskpass/Schemes/Scheme.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace maskpass {

static Error refuse(const Twine &Why) { return make_error<MaskError>(0, Why); }

/// As in "1, 3 or 7".
static std::string oneOf(ArrayRef<std::string> Items) {
  return join(Items.drop_back(), ", ") + (Items.size() > 1 ? " or " : "") +
         Items.back();
}

static Error checkOrder(const MaskingScheme &S, unsigned Order) {
  if (S.Orders.empty() || is_contained(S.Orders, Order))
    return Error::success();
  std::vector<std::string> Orders;
  Orders.reserve(S.Orders.size());
  for (unsigned Each : S.Orders)
    Orders.push_back(utostr(Each));
  return refuse(S.macro() + " needs MASK_ORDER " + oneOf(Orders) + ", not " +
                Twine(Order) + "; MASK_SCHEME_ISW has every order");
}

/// Macro is a setting that brings in gadgets of its own.
static Error checkOtherGadgets(const MaskingScheme &S, const Twine &Macro) {
  if (S.TakesOtherGadgets)
    return Error::success();
  std::vector<std::string> Macros;
  for (const MaskingScheme &Other : allSchemes())
    if (Other.TakesOtherGadgets)
      Macros.push_back(Other.macro());
  return refuse(Macro + " needs " + oneOf(Macros));
}

static Error checkRotatedShares(const MaskingScheme &S, const Program &P) {
  if (!P.Machine.Thumb2)
    return refuse("MASK_ROTATE_SHARES needs a Thumb-2 target");
  if (P.Options.Order < 1 || P.Options.Order > 3)
    return refuse("MASK_ROTATE_SHARES needs MASK_ORDER 1, 2 or 3, not " +
                  Twine(P.Options.Order));
  const bool ByScheme = S.isSliced() || S.hasLinearMasks();
  if (ByScheme || P.Options.Tables != TableMethod::Bitslice)
    return refuse("MASK_ROTATE_SHARES does not go with " +
                  (ByScheme ? S.macro() : "a polynomial MASK_TABLES"));
  return Error::success();
}

/// What has no transition model, and Instead would have one.
static Error useValueModel(Settings &Options, const Twine &What,
                           StringRef Instead) {
  if (Options.Leakage == Model::Transition && Options.ModelChosen)
    return refuse(What + " has no MASK_MODEL_TRANSITION; use " +
                  "MASK_MODEL_VALUE or " + Instead);
  Options.Leakage = Model::Value;
  return Error::success();
}

Error checkScheme(Program &P) {
  Settings &Options = P.Options;
  const MaskingScheme &S = schemeOf(Options);
  if (Error E = checkOrder(S, Options.Order))
    return E;
  if (Options.FewerRandoms)
    if (Error E = checkOtherGadgets(S, "MASK_FEWER_RANDOMS"))
      return E;
  if (Options.RotateShares)
    if (Error E = checkRotatedShares(S, P))
      return E;
  if (Options.Tables != TableMethod::Bitslice) {
    const std::string Macro = "MASK_TABLES_" + nameOf(Options.Tables).upper();
    if (Error E = checkOtherGadgets(S, Macro))
      return E;
    return useValueModel(Options, Macro, "MASK_TABLES_BITSLICE");
  }
  if (Options.Order <= S.MaxTransitionOrder)
    return Error::success();
  const std::string AtOrder =
      S.MaxTransitionOrder ? " at order " + utostr(Options.Order) : "";
  return useValueModel(Options, S.macro() + AtOrder, "MASK_SCHEME_ISW");
}

} // namespace maskpass
