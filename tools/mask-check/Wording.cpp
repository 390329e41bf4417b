//===- Wording.cpp - What every form of report says alike -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Wording.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace maskpass;
using namespace maskpass::tool;

std::string Place::text() const {
  return File + (Line ? ":" + utostr(Line) : "") +
         (Column ? ":" + utostr(Column) : "");
}

StringRef tool::wordFor(Verdict V) {
  return V == Verdict::Secure   ? "secure"
         : V == Verdict::Attack ? "attack"
                                : "unknown";
}

StringRef tool::wordFor(ProbeModel M) {
  return M == ProbeModel::Bit ? "bit" : "register";
}

uint64_t tool::productsOf(const Circuit &C) {
  return C.count(Gate::Product) + C.count(Gate::PiniProduct);
}

std::vector<unsigned> tool::positionsOf(uint64_t Bits) {
  std::vector<unsigned> Result;
  for (; Bits; Bits &= Bits - 1)
    Result.push_back(countr_zero(Bits));
  return Result;
}

std::string tool::termText(const Subject &S, OperandBits Term) {
  std::string Name = S.operandName(Term.Product, Term.Side);
  if (S.circuit().width() == 1)
    return Name;
  std::vector<std::string> Bits;
  for (uint64_t Rest = Term.Bits; Rest;) {
    unsigned First = countr_zero(Rest), Run = countr_one(Rest >> First);
    unsigned Last = Run > 2 ? First + Run - 1 : First;
    Bits.push_back(utostr(First) + (Last > First ? ".." + utostr(Last) : ""));
    Rest &= ~maskTrailingOnes<uint64_t>(Last + 1);
  }
  return Name + "{" + join(Bits, ",") + "}";
}

std::string tool::equationText(const Subject &S, ArrayRef<OperandBits> Terms) {
  std::vector<std::string> Others;
  for (OperandBits Term : Terms.drop_front())
    Others.push_back(termText(S, Term));
  return termText(S, Terms[0]) + " = " + join(Others, " ^ ");
}

std::string tool::suggestion(const Subject &S, const Attack &A) {
  return "refresh " + S.operandName(A.Leak.Product, A.Leak.Side) +
         " for the product at " + S.placeOf(A.Leak.Product).text() + " alone";
}
