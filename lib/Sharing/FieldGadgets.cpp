//===- FieldGadgets.cpp - ISW over a field, and CPRR ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Both are SNI, and loop over the pairs i < j with a fresh r:
///
///   ISW   c_i ^= r;  c_j ^= (r ^ a_i b_j) ^ a_j b_i
///   CPRR  c_i ^= r;  c_j ^= r ^ f(a_i ^ s) ^ f(a_j ^ s)
///                             ^ f(a_i ^ s ^ a_j) ^ f(s)
///
/// CPRR (Coron, Prouff, Rivain and Roche, FSE 2013) draws s as well, and goes
/// from left to right. One random word serves all the lanes.

#include "FieldGadgets.h"

#include "FieldWords.h"

using namespace llvm;

namespace maskpass {

FieldGadgets::FieldGadgets(Program &P)
    : P(P), Region(unusedRegion(P)), FirstCallee(P.Functions.size()) {
  for (Function &F : P.Functions)
    replaceIn(F);
  for (size_t Left = P.FieldOperations.size(); Left--;) {
    Writer W(P, P.Functions.emplace_back());
    W.addressParam(W.addBlock());
    W.block().Ends = Block::Return;
  }
}

void FieldGadgets::replaceIn(Function &F) {
  if (none_of(F.Values, [](const Inst &I) { return I.Code == Op::Field; }))
    return;
  const uint32_t Array = 4 * P.shares();
  F.Slots.push_back({3 * Array, 4});
  Writer W(P, F);
  const ValueId Arrays = W.leaf(Op::SlotAddr, F.Slots.size() - 1);
  const ValueId Stride = W.constant(4);
  for (W.Current = 0; W.Current < F.Blocks.size(); ++W.Current)
    for (ValueId V : std::exchange(W.block().Insts, {})) {
      if (Inst I = F[V]; I.Code == Op::Field) {
        W.Loc = I.Loc;
        // An SNI gadget is PINI if it has one operand, or the other is fresh.
        if (I.Args.size() == 2 && I.By == GadgetKind::Pini)
          I.Args[1] = W.refresh(I.Args[1]);
        for (auto [Index, Arg] : enumerate(I.Args))
          W.store(Arg, Arrays, Stride, (Index + 1) * Array, wordAccess(Region));
        W.word(Op::Call, {Arrays}, {}, FirstCallee + I.Imm);
        F[V].Code = Op::Load;
        F[V].Imm = 0;
        F[V].By = GadgetKind::Isw;
        F[V].Args = {Arrays, Stride};
        F[V].Mem = wordAccess(Region);
      }
      W.block().Insts.push_back(V);
    }
}

void FieldGadgets::write() {
  for (auto [Number, Operation] : enumerate(P.FieldOperations)) {
    Function &Callee = P.Functions[FirstCallee + Number];
    Callee = writeFieldGadget(P, Operation, Region);
    Callee.Name = P.Functions[0].Name + ".field" + std::to_string(Number);
  }
}

namespace {

class GadgetWriter {
public:
  GadgetWriter(Program &P, const FieldOperation &Operation, uint32_t Region)
      : W(P, F), Lanes(W, Operation), IsProduct(Operation.Quadratic.empty()),
        Shares(P.shares()), Mem(wordAccess(Region)) {}
  Function run();

private:
  enum Array : uint8_t { Result, A, B };

  /// At points to one share of the result.
  ValueId load(ValueId At, Array Of) {
    return W.loadWord(At, 4 * Shares * Of, Mem, Exposure::opaque());
  }
  void store(ValueId Word, ValueId At) {
    W.storeWord(Word, At, 0, Mem, Exposure::opaque());
  }
  ValueId bitXor(ValueId X, ValueId Y) {
    return W.word(Op::Xor, {X, Y}, Exposure::opaque());
  }
  ValueId product(ValueId I, ValueId J);
  void pair(ValueId I, ValueId J);

  Function F;
  Writer W;
  FieldWords Lanes;
  const bool IsProduct;
  const unsigned Shares;
  const Access Mem;
};

} // namespace

ValueId GadgetWriter::product(ValueId I, ValueId J) {
  const ValueId AI = load(I, A);
  return Lanes.product(AI, load(J, B));
}

void GadgetWriter::pair(ValueId I, ValueId J) {
  ValueId Sum = W.word(Op::Random, {}, Exposure::opaque());
  store(bitXor(load(I, Result), Sum), I);
  if (IsProduct) {
    Sum = bitXor(Sum, product(I, J));
    Sum = bitXor(Sum, product(J, I));
  } else {
    const ValueId S = W.word(Op::Random, {}, Exposure::opaque());
    const ValueId Hidden = bitXor(load(I, A), S), AJ = load(J, A);
    for (ValueId Point : {Hidden, bitXor(AJ, S), bitXor(Hidden, AJ), S})
      Sum = bitXor(Sum, Lanes.quadratic(Point));
  }
  store(bitXor(load(J, Result), Sum), J);
}

Function GadgetWriter::run() {
  const ValueId First = W.addressParam(W.addBlock());
  const ValueId One = W.constant(1), Four = W.constant(4);
  CountedLoop Diagonal(W, W.constant(Shares), Shares);
  const ValueId K = Diagonal.advance(First, Four);
  store(IsProduct ? product(K, K) : Lanes.quadratic(load(K, A)), K);
  Diagonal.close();
  if (Shares > 1) {
    const ValueId Second = W.offset(First, 4);
    CountedLoop Rows(W, W.constant(Shares - 1), Shares - 1);
    const ValueId J = Rows.advance(Second, Four);
    CountedLoop Row(W, Rows.advance(One, One), Shares / 2.0);
    pair(Row.advance(First, Four), J);
    Row.close();
    Rows.close();
  }
  W.block().Ends = Block::Return;
  removeDeadCode(F);
  return std::move(F);
}

Function writeFieldGadget(Program &P, const FieldOperation &Operation,
                          uint32_t Region) {
  return GadgetWriter(P, Operation, Region).run();
}

} // namespace maskpass
