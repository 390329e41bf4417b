//===- Gadget.cpp - Each gadget, described once ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Gadgets/Gadget.h"
#include "maskpass/Gadgets/Loops.h"
#include "maskpass/Gadgets/Schemes.h"
#include "maskpass/Gadgets/Sliced.h"

#include "llvm/Support/ErrorHandling.h"

#include <cassert>

using namespace maskpass;

Gadget::Gadget(std::string Name, unsigned Shares, unsigned Operands,
               std::vector<Property> Claims)
    : Name(std::move(Name)), Shares(Shares), Operands(Operands),
      Claims(std::move(Claims)) {
  for (unsigned Operand = 0; Operand < Operands; ++Operand)
    for (unsigned Share = 0; Share < Shares; ++Share)
      add({Wire::Input, Operand, Share});
}

WireId Gadget::add(Wire W) {
  Wires.push_back(W);
  return Wires.size() - 1;
}

std::vector<WireId> Gadget::instantiate(const Gadget &Part,
                                        const std::vector<WireId> &Inputs) {
  assert(Inputs.size() == size_t(Part.Operands) * Part.Shares);
  std::vector<WireId> Copies = Inputs;
  for (size_t I = Inputs.size(); I < Part.Wires.size(); ++I) {
    Wire W = Part.Wires[I];
    if (W.arity() >= 1)
      W.A = Copies[W.A];
    if (W.arity() == 2)
      W.B = Copies[W.B];
    Copies.push_back(W.Code == Wire::Random ? random() : add(W));
  }
  std::vector<WireId> Results;
  Results.reserve(Part.Outputs.size());
  for (WireId Output : Part.Outputs)
    Results.push_back(Copies[Output]);
  return Results;
}

std::string Gadget::formula(WireId Id) const {
  const Wire &W = Wires[Id];
  switch (W.Code) {
  case Wire::Input:
    return char('a' + W.A) + std::to_string(W.B);
  case Wire::Random:
    return "r" + std::to_string(W.A);
  case Wire::Not:
    return "~" + formula(W.A);
  case Wire::Xor:
    return "(" + formula(W.A) + " ^ " + formula(W.B) + ")";
  case Wire::And:
    return formula(W.A) + "&" + formula(W.B);
  case Wire::RotR:
    return "(" + formula(W.A) + " >>> " + std::to_string(W.B) + ")";
  case Wire::Times:
    return formula(W.A) + "*" + formula(W.B);
  case Wire::Quadratic:
    return "f" + (Wires[W.A].Code == Wire::Xor ? formula(W.A)
                                               : "(" + formula(W.A) + ")");
  }
  llvm_unreachable("unknown gate");
}

Gadget maskpass::describeDiagonal() {
  Gadget G("diagonal", 1, 2);
  G.Outputs = {G.bitAnd(G.input(0, 0), G.input(1, 0))};
  return G;
}

Gadget maskpass::describePair(GadgetKind Product) {
  Gadget G("pair", 2, 3);
  auto A = [&](unsigned I) { return G.input(0, I); };
  auto B = [&](unsigned I) { return G.input(1, I); };
  auto Finish = [&](unsigned I, WireId Term) {
    G.Outputs.push_back(G.bitXor(G.input(2, I), Term));
  };
  WireId R = G.random();
  if (Product == GadgetKind::Isw) {
    Finish(0, R);
    WireId Blinded = G.bitXor(R, G.bitAnd(A(0), B(1)));
    Finish(1, G.bitXor(Blinded, G.bitAnd(A(1), B(0))));
    return G;
  }
  for (unsigned I : {0, 1}) {
    if (Product == GadgetKind::IswBalanced) {
      Finish(I, G.bitXor(R, G.bitAnd(A(I), B(1 - I))));
      continue;
    }
    assert(Product == GadgetKind::Pini && "not a product");
    WireId IfSet = G.bitAnd(A(I), G.bitXor(B(1 - I), R));
    Finish(I, G.bitXor(IfSet, G.bitAnd(R, G.bitNot(A(I)))));
  }
  return G;
}

static Gadget product(Gadget G, GadgetKind Kind) {
  const std::vector<Band> Bands = risingRows(G.Shares).unroll();
  return describeByPairs(std::move(G), describeDiagonal(), describePair(Kind),
                         Bands);
}

static void halvingSteps(unsigned First, unsigned Shares,
                         std::vector<RefreshStep> &Steps) {
  for (const RefreshPhase &Phase : halvingPhases(Shares)) {
    const unsigned From = First + Phase.First;
    if (Phase.What == RefreshPhase::Half)
      halvingSteps(From, Phase.Count, Steps);
    else
      for (unsigned I = From; I < From + Phase.Count; ++I)
        Steps.push_back({I, I + Phase.Count});
  }
}

std::vector<RefreshStep> maskpass::refreshSteps(unsigned Shares) {
  std::vector<RefreshStep> Steps;
  if (Shares >= FewestSharesForHalving) {
    halvingSteps(0, Shares, Steps);
    return Steps;
  }
  for (unsigned I = 0; I < Shares; ++I)
    for (unsigned J = I + 1; J < Shares; ++J)
      Steps.push_back({I, J});
  return Steps;
}

static Gadget refresh(unsigned Shares) {
  Gadget G("refresh", Shares, 1, {Property::Sni, Property::FreeSni});
  std::vector<WireId> &C = G.Outputs;
  for (unsigned I = 0; I < Shares; ++I)
    C.push_back(G.input(0, I));
  if (Shares == 3) {
    WireId R = G.random();
    C[0] = G.bitXor(C[0], R);
    WireId S = G.random();
    C[1] = G.bitXor(C[1], S);
    C[2] = G.bitXor(C[2], G.bitXor(R, S));
    return G;
  }
  for (auto [I, J] : refreshSteps(Shares)) {
    WireId R = G.random();
    C[I] = G.bitXor(C[I], R);
    C[J] = G.bitXor(C[J], R);
  }
  return G;
}

static Gadget unmask(unsigned Shares) {
  Gadget G = refresh(Shares);
  G.Name = "unmask";
  G.Claims = {Property::Ni};
  G.PublicOutput = true;
  WireId Sum = G.Outputs[0];
  for (unsigned I = 1; I < Shares; ++I)
    Sum = G.bitXor(Sum, G.Outputs[I]);
  G.Outputs = {Sum};
  return G;
}

Gadget maskpass::describe(GadgetKind Kind, unsigned Shares) {
  switch (Kind) {
  case GadgetKind::Isw:
    return product({"isw", Shares, 2, {Property::Sni, Property::FreeSni}},
                   Kind);
  case GadgetKind::IswBalanced:
    return product(
        {"isw-balanced", Shares, 2, {Property::Sni, Property::FreeSni}}, Kind);
  case GadgetKind::Pini:
    return product({"pini1",
                    Shares,
                    2,
                    {Property::Pini, Property::Sni, Property::FreeSni}},
                   Kind);
  case GadgetKind::Refresh:
    return refresh(Shares);
  case GadgetKind::Unmask:
    return unmask(Shares);
  case GadgetKind::Thrifty:
    return describeThrifty(Shares);
  case GadgetKind::Frugal:
    return describeFrugal(Shares);
  case GadgetKind::Toffoli:
    return describeToffoli(Shares);
  case GadgetKind::Recycle:
    return describeRecycle(Shares);
  case GadgetKind::Sliced:
    return describeSlicedProduct(Shares);
  case GadgetKind::Opaque:
    break;
  }
  llvm_unreachable("gadget without a description");
}
