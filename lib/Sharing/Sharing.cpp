//===- Sharing.cpp - From secrets to shares -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Sharing/Sharing.h"
#include "FieldGadgets.h"
#include "Plan.h"
#include "Schemes.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass {

/// Whether treating each share alike computes I.
static bool isLegal(const Function &F, const Inst &I) {
  auto IsSecret = [&](ValueId V) { return F[V].isSecret(); };
  const ArrayRef<ValueId> Args = I.Args;
  switch (I.Code) {
  case Op::Xor:
  case Op::And:
  case Op::Not:
  case Op::ByteSwap:
    return I.isSecret() == any_of(Args, IsSecret);
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
  case Op::RotR:
    return I.isSecret() == IsSecret(Args[0]) && !IsSecret(Args[1]);
  case Op::Select:
    return !IsSecret(Args[0]) && (I.isSecret() || none_of(Args, IsSecret));
  case Op::Refresh:
  case Op::Declassify:
    return IsSecret(Args[0]);
  case Op::Share:
  case Op::Load:
    return none_of(Args, IsSecret);
  case Op::Store:
    return none_of(Args.drop_front(Args.size() == 3), IsSecret);
  default:
    return !I.isSecret() && none_of(Args, IsSecret);
  }
}

static Error checkLegal(const Function &F) {
  for (const Block &B : F.Blocks)
    for (ValueId V : B.Insts)
      if (!isLegal(F, F[V]))
        return make_error<MaskError>(
            F[V].Loc, "internal error: '" + nameOf(F[V].Code) +
                          "' on a secret was not rewritten as XOR and AND");
  return Error::success();
}

Error share(Program &P) {
  if (Error Refused = checkScheme(P))
    return Refused;
  FieldGadgets Fields(P);
  for (Function &F : P.Functions) {
    removeDeadCode(F);
    if (Error Illegal = checkLegal(F))
      return Illegal;
    for (const Block &B : F.Blocks)
      for (ValueId V : B.Insts)
        P.Interface.Declassifies |= F[V].Code == Op::Declassify;
  }
  if (P.Options.Masking == Scheme::Sliced)
    return slice(P);
  if (P.Options.FewerRandoms)
    useFewerRandoms(P);
  const uint32_t FirstRegion = unusedRegion(P);
  std::vector<FunctionPlan> Plans(P.Functions.size());
  if (P.Options.Masking == Scheme::Toffoli)
    useToffoliGates(P);
  planProgram(P, Plans);
  for (auto [F, Plan] : zip_equal(P.Functions, Plans)) {
    assignArrays(F, Plan);
    F = expand(P, F, Plan, FirstRegion);
  }
  Fields.write();
  return Error::success();
}

} // namespace maskpass
