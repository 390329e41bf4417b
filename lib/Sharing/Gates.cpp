//===- Gates.cpp - A function with linear masks, on shares ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Every block is unrolled, and keeps its order. A gate leaves share 1 of
/// its target as it is:
///
///                              %1 = and %b1, %a0     %2 = xor %c0, %1
///   $r = gate $a, $b, $c  -->  %3 = and %b0, %a0     %4 = xor %2, %3
///                              %5 = and %a1, %b0     %6 = xor %4, %5
///                              %7 = and %b1, %a1     %r0 = xor %6, %7
///
/// Each product's second operand is one of the product before. So the first
/// port of the ALU sees a sum between any two shares, and the second port a
/// product between two of its own operands. No step needs a separator.

#include "Expansion.h"

#include "maskpass/Linear/Linear.h"

using namespace llvm;

namespace maskpass {
namespace {

class GateExpander : public Expansion {
public:
  GateExpander(Program &P, const Function &F, const FunctionPlan &Plan)
      : Expansion(P, F, Plan, 0), Plain(linear::plainValues(F)) {}

  Exposure exposureOf(ValueId V, unsigned Index) const override {
    return Plain[V] ? Exposure::share(Index)
                    : Exposure::ranked(Exposure::Whole, Index);
  }

private:
  void expandBody(BlockId B) override;
  void expandGadget(ValueId V);
  Words gate(ValueId V);

  const BitVector Plain;
  uint32_t Gates = 0;
};

Words GateExpander::gate(ValueId V) {
  const Words A = Unrolled.at(Old[V].Args[0]), B = Unrolled.at(Old[V].Args[1]);
  Words C = Unrolled.at(Old[V].Args[2]);
  const ValueId Factors[][2] = {
      {B[1], A[0]}, {B[0], A[0]}, {A[1], B[0]}, {B[1], A[1]}};
  const uint32_t Serial = ++Gates;
  for (auto [Step, Pair] : enumerate(Factors)) {
    const ValueId Product =
        W.word(Op::And, Pair, Exposure::ranked(Exposure::Cross, 0, Serial));
    C[0] = W.word(Op::Xor, {C[0], Product},
                  Step + 1 < std::size(Factors)
                      ? Exposure::ranked(Exposure::Half, 0, Serial)
                      : exposureOf(V, 0));
  }
  return C;
}

void GateExpander::expandGadget(ValueId V) {
  const Inst &I = Old[V];
  W.Loc = I.Loc;
  Words Result;
  if (I.Code == Op::Gate) {
    Result = gate(V);
  } else if (I.Code == Op::MaskOf) {
    Result.assign(2, Unrolled.at(I.Args[0])[1]);
  } else if (I.Code == Op::Draw) {
    Result.assign(2, W.word(Op::Random, {}, exposureOf(V, 1)));
  } else {
    const GadgetKind Kind = *gadgetFor(Old, V);
    Result = W.inlineGadget(describe(Kind, Shares), Kind,
                            [&](unsigned Operand, unsigned Index) {
                              return Unrolled.at(I.Args[Operand])[Index];
                            });
  }
  if (I.isSecret())
    Unrolled[V] = Result;
  else
    Public[V] = Result[0];
}

void GateExpander::expandBody(BlockId B) {
  for (ValueId V : Old.Blocks[B].Insts) {
    if (needsLinearMasks(Old[V].Code) || gadgetFor(Old, V)) {
      expandGadget(V);
    } else if (isSharewise(Old, V)) {
      Group Alone;
      Alone.Insts = {V};
      copy_if(Old[V].Args, std::back_inserter(Alone.Reads),
              [&](ValueId Arg) { return Old[Arg].isSecret(); });
      expandRegion(*this, Alone, true);
    } else {
      copyPublic(V);
    }
  }
}

} // namespace

Function expandGates(Program &P, const Function &F) {
  FunctionPlan Plan;
  Plan.ArrayOf.assign(F.Values.size(), NoArray);
  return GateExpander(P, F, Plan).run();
}

} // namespace maskpass
