//===- Schemes.cpp - The gadgets of the other schemes ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Gadgets/Schemes.h"
#include "maskpass/Gadgets/Loops.h"
#include "maskpass/Gadgets/Sliced.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>

namespace maskpass {

using Sharing = std::vector<WireId>;

Gadget describeThriftyStep() {
  enum { AI, BI, CI, AJ, BJ, CJ, AK, BK, S, Count };
  Gadget G("step", 1, Count);
  const WireId R = G.random();
  WireId Sum = G.bitXor(R, G.bitAnd(AI, BJ));
  Sum = G.bitXor(Sum, G.bitAnd(AJ, BI));
  Sum = G.bitXor(Sum, S);
  Sum = G.bitXor(Sum, G.bitAnd(AI, BK));
  Sum = G.bitXor(Sum, G.bitAnd(AK, BI));
  G.Outputs = {G.bitXor(CI, Sum), G.bitXor(CJ, R)};
  return G;
}

/// From the last row up, each row's randoms reach the others in the published
/// order, so none has to be kept.
Gadget describeThrifty(unsigned Shares) {
  Gadget G("thrifty", Shares, 2, {Property::Ni});
  const Gadget Step = describeThriftyStep();
  const Gadget Pair = describePair(GadgetKind::Isw);
  auto A = [&](unsigned I) { return G.input(0, I); };
  auto B = [&](unsigned I) { return G.input(1, I); };
  Sharing &C = G.Outputs, S(Shares);
  C.resize(Shares);
  for (unsigned I = Shares; I--;) {
    C[I] = G.bitAnd(A(I), B(I));
    const ThriftyRow Row = thriftyRow(Shares, I);
    unsigned J = Shares - 1;
    for (unsigned Left = Row.Steps; Left--; J -= 2) {
      const Sharing Next =
          G.instantiate(Step, {A(I), B(I), C[I], A(J), B(J), C[J], A(J - 1),
                               B(J - 1), S[J - 1]});
      C[I] = Next[0];
      C[J] = Next[1];
    }
    if (!Row.EndsWithPair)
      continue;
    const Sharing Next =
        G.instantiate(Pair, {B(J), B(I), A(J), A(I), C[J], C[I]});
    C[J] = Next[0];
    C[I] = Next[1];
    if (Row.DrawsRandom)
      S[I] = G.random();
    if (Row.AddsRandom)
      C[I] = G.bitXor(C[I], S[I]);
  }
  return G;
}

static Gadget toffoliOnTwo() {
  Gadget G("toffoli", 2, 3, {Property::Probing});
  for (unsigned I : {0, 1}) {
    const WireId A = G.input(0, I);
    const WireId Half = G.bitXor(G.input(2, I), G.bitAnd(A, G.input(1, 1 - I)));
    G.Outputs.push_back(G.bitXor(Half, G.bitAnd(A, G.input(1, I))));
  }
  return G;
}

static Gadget toffoliOnThree() {
  Gadget G("toffoli", 3, 4, {Property::Probing});
  auto A = [&](unsigned I) { return G.input(0, I); };
  auto B = [&](unsigned I) { return G.input(1, I); };
  auto Add = [&](WireId Term) {
    G.Outputs.back() = G.bitXor(G.Outputs.back(), Term);
  };
  auto Blinded = [&](unsigned I, WireId Term) {
    return G.bitXor(Term, G.input(3, I));
  };
  G.Outputs.push_back(G.input(2, 0));
  Add(G.bitAnd(A(0), B(2)));
  Add(Blinded(0, G.bitAnd(A(0), B(1))));
  Add(G.bitAnd(B(0), G.bitNot(A(0))));
  G.Outputs.push_back(G.input(2, 1));
  Add(G.bitAnd(A(1), B(2)));
  Add(Blinded(1, G.bitAnd(B(1), G.bitNot(A(1)))));
  Add(G.bitAnd(A(1), B(0)));
  G.Outputs.push_back(G.input(2, 2));
  Add(G.bitAnd(A(2), G.bitNot(B(0))));
  Add(Blinded(2, G.bitAnd(A(2), B(1))));
  const WireId NotA = G.bitNot(A(2));
  Add(G.bitNot(G.bitAnd(NotA, G.bitNot(B(2)))));
  return G;
}

Gadget describeToffoli(unsigned Shares) {
  return Shares == 2 ? toffoliOnTwo() : toffoliOnThree();
}

Gadget describeRecycle(unsigned Shares, unsigned First, unsigned Second) {
  Gadget G("recycle", Shares, 1,
           {Shares == 2 ? Property::Probing : Property::BitProbing});
  if (Shares == 2) {
    G.Outputs = {G.input(0, 1), G.input(0, 1)};
    return G;
  }
  const WireId One = G.rotateRight(G.input(0, 1), First);
  const WireId Two = G.rotateRight(G.input(0, 2), Second);
  G.Outputs = {G.bitXor(One, Two), One, Two};
  return G;
}

namespace {

struct WireAlgebra {
  template <typename Gate> Sharing each(Gate Make) const {
    Sharing Result;
    for (unsigned I = 0; I < G.Shares; ++I)
      Result.push_back(Make(I));
    return Result;
  }
  Sharing operand(unsigned Operand) const {
    return each([&](unsigned I) { return G.input(Operand, I); });
  }
  Sharing random() const {
    return each([&](unsigned) { return G.random(); });
  }
  Sharing bitXor(const Sharing &A, const Sharing &B) const {
    return each([&](unsigned I) { return G.bitXor(A[I], B[I]); });
  }
  Sharing bitAnd(const Sharing &A, const Sharing &B) const {
    return each([&](unsigned I) { return G.bitAnd(A[I], B[I]); });
  }
  static Sharing rotate(Sharing A, unsigned By) {
    std::rotate(A.begin(), A.end() - By, A.end());
    return A;
  }

  Gadget &G;
};

} // namespace

Gadget describeSlicedProduct(unsigned Shares) {
  Gadget G("sliced product", Shares, 2,
           {slicedProductIsSni(Shares) ? Property::FreeSni : Property::Ni});
  WireAlgebra M{G};
  G.Outputs = slicedProduct(M, M.operand(0), M.operand(1), Shares);
  return G;
}

Gadget describeSlicedRefresh(unsigned Shares) {
  Gadget G("sliced refresh", Shares, 1, {Property::FreeSni});
  WireAlgebra M{G};
  G.Outputs = slicedRefresh(M, M.operand(0), Shares);
  return G;
}

Gadget thenRefreshed(Gadget G, const Gadget &Refresh) {
  G.Name += ", refreshed,";
  G.Claims = {Property::FreeSni};
  G.Outputs = G.instantiate(Refresh, G.Outputs);
  return G;
}

Gadget onFreshOperand(const Gadget &Product, const Gadget &Refresh) {
  Gadget G(llvm::StringRef(Product.Name).rtrim(',').str() +
               ", on a fresh operand,",
           Product.Shares, 2, {Property::Pini});
  const WireAlgebra M{G};
  Sharing Inputs = M.operand(0);
  llvm::append_range(Inputs, G.instantiate(Refresh, M.operand(1)));
  G.Outputs = G.instantiate(Product, Inputs);
  return G;
}

} // namespace maskpass
