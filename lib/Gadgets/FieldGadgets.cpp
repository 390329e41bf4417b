//===- FieldGadgets.cpp - ISW over a field, and CPRR ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Gadgets/FieldGadgets.h"
#include "maskpass/Gadgets/Loops.h"

namespace maskpass {

static Gadget overAField(Gadget G) {
  for (Wire &W : G.Wires)
    if (W.Code == Wire::And)
      W.Code = Wire::Times;
  return G;
}

Gadget describeFieldDiagonal(FieldGadget Which) {
  if (Which == FieldGadget::Product)
    return overAField(describeDiagonal());
  Gadget G("diagonal", 1, 1);
  G.Outputs = {G.quadratic(G.input(0, 0))};
  return G;
}

Gadget describeFieldPair(FieldGadget Which) {
  if (Which == FieldGadget::Product)
    return overAField(describePair(GadgetKind::Isw));
  Gadget G("pair", 2, 2);
  const WireId AI = G.input(0, 0), AJ = G.input(0, 1);
  WireId Sum = G.random();
  G.Outputs = {G.bitXor(G.input(1, 0), Sum)};
  const WireId S = G.random(), Hidden = G.bitXor(AI, S);
  for (WireId Point : {Hidden, G.bitXor(AJ, S), G.bitXor(Hidden, AJ), S})
    Sum = G.bitXor(Sum, G.quadratic(Point));
  G.Outputs.push_back(G.bitXor(G.input(1, 1), Sum));
  return G;
}

Gadget describeFieldGadget(FieldGadget Which, unsigned Shares) {
  Gadget G = Which == FieldGadget::Product
                 ? Gadget("field product", Shares, 2, {Property::Sni})
                 : Gadget("cprr", Shares, 1, {Property::Sni, Property::Pini});
  return describeByPairs(std::move(G), describeFieldDiagonal(Which),
                         describeFieldPair(Which), risingRows(Shares).unroll());
}

} // namespace maskpass
