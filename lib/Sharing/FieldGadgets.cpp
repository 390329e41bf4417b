//===- FieldGadgets.cpp - Code for the gadgets over a field ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file One loop for describeFieldDiagonal(), and two round
/// describeFieldPair(). One random word serves all the lanes.

#include "FieldGadgets.h"

#include "FieldWords.h"

#include "maskpass/Gadgets/FieldGadgets.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass {
namespace {

class GadgetWriter {
public:
  GadgetWriter(Program &P, const FieldOperation &Operation, uint32_t Region)
      : W(P, F), Lanes(W, Operation),
        Which(Operation.Quadratic.empty() ? FieldGadget::Product
                                          : FieldGadget::Quadratic),
        Shares(P.shares()), Mem(wordAccess(Region)) {}
  Function run();

private:
  void apply(const Gadget &Part, ArrayRef<ValueId> At);

  Function F;
  Writer W;
  FieldWords Lanes;
  const FieldGadget Which;
  const unsigned Shares;
  const Access Mem;
};

} // namespace

/// At points into the result, for each of Part's shares. Words are loaded when
/// they are first needed and stored at once, which keeps few of them live.
void GadgetWriter::apply(const Gadget &Part, ArrayRef<ValueId> At) {
  const unsigned Operands = Which == FieldGadget::Product ? 2 : 1;
  const Exposure Unknown = Exposure::opaque();
  std::vector<ValueId> Values(Part.Wires.size(), NoValue);
  auto ValueOf = [&](WireId Id) {
    const Wire &Input = Part.Wires[Id];
    // An input after the operands is the result so far.
    if (Values[Id] == NoValue)
      Values[Id] = W.loadWord(
          At[Input.B], Input.A < Operands ? 4 * Shares * (Input.A + 1) : 0, Mem,
          Unknown);
    return Values[Id];
  };
  for (auto [Id, Gate] : enumerate(Part.Wires)) {
    if (Gate.Code == Wire::Input)
      continue;
    const ValueId A = Gate.arity() >= 1 ? ValueOf(Gate.A) : NoValue;
    const ValueId B = Gate.arity() == 2 ? ValueOf(Gate.B) : NoValue;
    if (Gate.Code == Wire::Random) {
      Values[Id] = W.word(Op::Random, {}, Unknown);
    } else if (Gate.Code == Wire::Xor) {
      Values[Id] = W.word(Op::Xor, {A, B}, Unknown);
    } else {
      assert(Gate.isOverAField() && "a bitwise gate in a field gadget");
      Values[Id] =
          Gate.Code == Wire::Times ? Lanes.product(A, B) : Lanes.quadratic(A);
    }
    if (auto Output = find(Part.Outputs, Id); Output != Part.Outputs.end())
      W.storeWord(Values[Id], At[Output - Part.Outputs.begin()], 0, Mem,
                  Unknown);
  }
}

Function GadgetWriter::run() {
  const ValueId First = W.addressParam(W.addBlock()), Four = W.constant(4);
  CountedLoop Diagonal(W, W.constant(Shares), Shares);
  apply(describeFieldDiagonal(Which), Diagonal.advance(First, Four));
  Diagonal.close();
  if (Shares > 1)
    forEachRisingRow(W, First, [&](ValueId Row, ValueId Columns) {
      CountedLoop Inner(W, Columns, Shares / 2.0);
      apply(describeFieldPair(Which), {Inner.advance(First, Four), Row});
      Inner.close();
    });
  W.block().Ends = Block::Return;
  removeDeadCode(F);
  return std::move(F);
}

Function writeFieldGadget(Program &P, const FieldOperation &Operation,
                          uint32_t Region) {
  return GadgetWriter(P, Operation, Region).run();
}

} // namespace maskpass
