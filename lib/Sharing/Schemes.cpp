//===- Schemes.cpp - What each scheme supports ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Schemes.h"
#include "maskpass/Sharing/Sharing.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace maskpass {

Error checkScheme(Program &P) {
  Settings &S = P.Options;
  auto Refuse = [](const Twine &Why) { return make_error<MaskError>(0, Why); };
  const bool Sliced = S.Masking == Scheme::Sliced;
  const bool Toffoli = S.Masking == Scheme::Toffoli;
  if (Sliced && (S.Order < 1 || S.Order > 31 || !isPowerOf2_32(S.shares())))
    return Refuse(
        "MASK_SCHEME_SLICED needs MASK_ORDER 1, 3, 7, 15 or 31, not " +
        Twine(S.Order));
  if (Toffoli && S.Order != 1 && S.Order != 2)
    return Refuse("MASK_SCHEME_TOFFOLI needs MASK_ORDER 1 or 2, not " +
                  Twine(S.Order) + "; MASK_SCHEME_ISW has every order");
  if (S.FewerRandoms && (Sliced || Toffoli))
    return Refuse(
        "MASK_FEWER_RANDOMS needs MASK_SCHEME_ISW or MASK_SCHEME_PINI");
  if (S.RotateShares) {
    if (!P.Machine.Thumb2)
      return Refuse("MASK_ROTATE_SHARES needs a Thumb-2 target");
    if (S.Order < 1 || S.Order > 3)
      return Refuse("MASK_ROTATE_SHARES needs MASK_ORDER 1, 2 or 3, not " +
                    Twine(S.Order));
    if (Sliced || S.Tables != TableMethod::Bitslice)
      return Refuse(
          Twine("MASK_ROTATE_SHARES does not go with ") +
          (Sliced ? "MASK_SCHEME_SLICED" : "a polynomial MASK_TABLES"));
  }
  if (S.Tables != TableMethod::Bitslice) {
    const std::string Macro = "MASK_TABLES_" + nameOf(S.Tables).upper();
    if (Sliced || Toffoli)
      return Refuse(Macro + " needs MASK_SCHEME_ISW or MASK_SCHEME_PINI");
    if (S.Leakage == Model::Transition && S.ModelChosen)
      return Refuse(Macro + " has no MASK_MODEL_TRANSITION; use "
                            "MASK_MODEL_VALUE or MASK_TABLES_BITSLICE");
    S.Leakage = Model::Value;
  }
  if (S.Leakage != Model::Transition || !(Sliced || (Toffoli && S.Order == 2)))
    return Error::success();
  if (S.ModelChosen)
    return Refuse(Twine(Sliced ? "MASK_SCHEME_SLICED"
                               : "MASK_SCHEME_TOFFOLI at order 2") +
                  " has no MASK_MODEL_TRANSITION; use MASK_MODEL_VALUE or "
                  "MASK_SCHEME_ISW");
  S.Leakage = Model::Value;
  return Error::success();
}

void useToffoliGates(Program &P, std::vector<FunctionPlan> &Plans) {
  unsigned Gates = 0, Others = 0;
  for (auto [F, Plan] : zip_equal(P.Functions, Plans)) {
    ToffoliGates Used = useToffoliGates(P, F);
    Gates += Used.Gates;
    Others += Used.OtherProducts;
    Plan.Ages = std::move(Used.Ages);
  }
  P.Remarks.push_back({0, std::to_string(Gates) + " of the " +
                              std::to_string(Gates + Others) +
                              " products in the code are Toffoli gates"});
  if (Gates && P.Options.Order == 2)
    P.Remarks.push_back({0, "Toffoli gates on three shares are heuristic: they "
                            "have no proof beyond one S-box"});
}

} // namespace maskpass
