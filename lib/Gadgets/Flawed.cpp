//===- Flawed.cpp - Well-known mistakes, as controls ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Gadgets/Check.h"
#include "maskpass/Gadgets/FieldGadgets.h"
#include "maskpass/Gadgets/Schemes.h"
#include "maskpass/Gadgets/Sliced.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass {
namespace {

using Sharing = std::vector<WireId>;

Sharing operand(const Gadget &G, unsigned Operand) {
  Sharing Shares;
  for (unsigned I = 0; I < G.Shares; ++I)
    Shares.push_back(G.input(Operand, I));
  return Shares;
}

/// ISW with other brackets. Pair gets c_i, c_j, r, a_i b_j and a_j b_i.
template <typename PairStep>
Gadget rebracketed(const char *Name, unsigned Shares, PairStep Pair) {
  Gadget G(Name, Shares, 2);
  auto Term = [&](unsigned I, unsigned J) {
    return G.bitAnd(G.input(0, I), G.input(1, J));
  };
  for (unsigned I = 0; I < Shares; ++I)
    G.Outputs.push_back(Term(I, I));
  for (unsigned I = 0; I < Shares; ++I) {
    for (unsigned J = I + 1; J < Shares; ++J) {
      const WireId R = G.random(), IJ = Term(I, J), JI = Term(J, I);
      Pair(G, G.Outputs[I], G.Outputs[J], R, IJ, JI);
    }
  }
  return G;
}

void lateRandom(Gadget &G, WireId &CI, WireId &CJ, WireId R, WireId IJ,
                WireId JI) {
  CI = G.bitXor(CI, R);
  CJ = G.bitXor(CJ, G.bitXor(R, G.bitXor(IJ, JI)));
}

void noBrackets(Gadget &G, WireId &CI, WireId &CJ, WireId R, WireId IJ,
                WireId JI) {
  CI = G.bitXor(CI, R);
  CJ = G.bitXor(G.bitXor(G.bitXor(CJ, R), IJ), JI);
}

void balancedNoBrackets(Gadget &G, WireId &CI, WireId &CJ, WireId R, WireId IJ,
                        WireId JI) {
  CI = G.bitXor(G.bitXor(CI, R), IJ);
  CJ = G.bitXor(G.bitXor(CJ, R), JI);
}

Gadget refreshBy(const char *Name, unsigned Shares,
                 ArrayRef<RefreshStep> Steps) {
  Gadget G(Name, Shares, 1);
  G.Outputs = operand(G, 0);
  for (auto [I, J] : Steps) {
    const WireId R = G.random();
    G.Outputs[I] = G.bitXor(G.Outputs[I], R);
    G.Outputs[J] = G.bitXor(G.Outputs[J], R);
  }
  return G;
}

Gadget chainRefresh(unsigned Shares) {
  std::vector<RefreshStep> Steps;
  for (unsigned J = 1; J < Shares; ++J)
    Steps.push_back({0, J});
  return refreshBy("chain refresh", Shares, Steps);
}

/// ISW of a secret and of what Refresh makes of the same sharing.
Gadget square(const char *Name, const Gadget &Refresh) {
  Gadget G(Name, Refresh.Shares, 1);
  Sharing Inputs = operand(G, 0);
  append_range(Inputs, G.instantiate(Refresh, Inputs));
  G.Outputs = G.instantiate(describe(GadgetKind::Isw, G.Shares), Inputs);
  return G;
}

Gadget bareUnmask(unsigned Shares) {
  Gadget G("unmask without refresh", Shares, 1);
  G.PublicOutput = true;
  G.Outputs = {G.input(0, 0)};
  for (unsigned I = 1; I < Shares; ++I)
    G.Outputs[0] = G.bitXor(G.Outputs[0], G.input(0, I));
  return G;
}

Gadget cprrWithTheRandomLast() {
  Gadget G("cprr with the random last", 2, 1);
  const WireId A0 = G.input(0, 0), A1 = G.input(0, 1);
  const WireId R = G.random(), S = G.random(), Hidden = G.bitXor(A0, S);
  WireId Sum = G.quadratic(Hidden);
  for (WireId Point : {G.bitXor(A1, S), G.bitXor(Hidden, A1), S})
    Sum = G.bitXor(Sum, G.quadratic(Point));
  Sum = G.bitXor(Sum, R);
  G.Outputs = {G.bitXor(G.quadratic(A0), R), G.bitXor(G.quadratic(A1), Sum)};
  return G;
}

} // namespace

std::vector<FlawedGadget> flawedGadgets(unsigned Shares) {
  std::vector<FlawedGadget> All = {
      {describe(GadgetKind::Isw, Shares), Property::Pini},
      {rebracketed("isw with the random last", Shares, lateRandom),
       Property::Ni},
      {square("isw(a, a)", refreshBy("", Shares, {})), Property::Ni}};
  if (Shares <= 3) {
    All.push_back({describe(GadgetKind::Toffoli, Shares), Property::Ni});
    All.push_back({All[1].Description, Property::Probing});
  }
  if (Shares >= 3) {
    All.push_back({rebracketed("isw without brackets", Shares, noBrackets),
                   Property::Sni});
    All.push_back({chainRefresh(Shares), Property::Sni});
    All.push_back({chainRefresh(Shares), Property::FreeSni});
    All.push_back({square("isw(a, chain refresh of a)", chainRefresh(Shares)),
                   Property::Ni});
  }
  if (Shares == 3) {
    All.push_back({refreshBy("halving refresh without its first layer", Shares,
                             {{1, 2}, {0, 1}}),
                   Property::Sni});
    All.push_back({describe(GadgetKind::Thrifty, Shares), Property::Sni});
  }
  if (Shares >= 4) {
    All.push_back({rebracketed("isw-balanced without brackets", Shares,
                               balancedNoBrackets),
                   Property::Sni});
    All.push_back({describeSlicedProduct(Shares), Property::Sni});
    All.push_back({bareUnmask(Shares), Property::Ni});
  }
  if (Shares == 4)
    All.push_back({describe(GadgetKind::Frugal, Shares), Property::FreeSni});
  return All;
}

std::vector<FlawedGadget> flawedWordGadgets(unsigned Shares) {
  if (Shares == 2)
    return {{describeFieldGadget(FieldGadget::Product, 2), Property::Pini},
            {cprrWithTheRandomLast(), Property::Ni}};
  if (Shares != 3)
    return {};
  Gadget Unrotated = describeRecycle(3, 0, 0);
  Unrotated.Name = "recycle without rotations";
  return {{Unrotated, Property::BitProbing},
          {describeRecycle(3), Property::Probing}};
}

} // namespace maskpass
