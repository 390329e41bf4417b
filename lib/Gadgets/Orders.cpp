//===- Orders.cpp - Gadgets on 3 and 4 shares that need few separators ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Gadgets/Orders.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace llvm;

namespace maskpass {
namespace {

struct SearchResult {
  GadgetKind Kind;
  unsigned Shares;
  StringLiteral Terms, Pairs;
};

constexpr SearchResult Searched[] = {
#include "Orders.inc"
};

/// r ^ a_i b_j, as describePair() computes it.
WireId blindedTerm(Gadget &G, GadgetKind Product, WireId A, WireId B,
                   WireId R) {
  if (Product == GadgetKind::IswBalanced)
    return G.bitXor(R, G.bitAnd(A, B));
  assert(Product == GadgetKind::Pini && "its terms belong to no one share");
  const WireId IfSet = G.bitAnd(A, G.bitXor(B, R));
  return G.bitXor(IfSet, G.bitAnd(R, G.bitNot(A)));
}

} // namespace

Gadget describeInOrder(GadgetKind Product, unsigned Shares, StringRef Terms) {
  Gadget Usual = describe(Product, Shares);
  if (Terms.empty())
    return Usual;
  Gadget G(Usual.Name, Shares, 2, Usual.Claims);
  std::vector<std::vector<WireId>> Rows(G.Shares);
  std::map<unsigned, WireId> Randoms;
  for (const StringRef Step : split(Terms, ' ')) {
    const unsigned I = Step[0] - '0', J = Step[1] - '0';
    if (Step[0] == '+') {
      Rows[J][1] = G.bitXor(Rows[J][0], Rows[J][1]);
      Rows[J].erase(Rows[J].begin());
      continue;
    }
    const unsigned Pair = 1u << I | 1u << J;
    if (I != J && !Randoms.count(Pair))
      Randoms[Pair] = G.random();
    const WireId A = G.input(0, I), B = G.input(1, J);
    Rows[I].push_back(I == J ? G.bitAnd(A, B)
                             : blindedTerm(G, Product, A, B, Randoms[Pair]));
  }
  for (const std::vector<WireId> &Row : Rows) {
    assert(Row.size() == 1 && "a term is not added");
    G.Outputs.push_back(Row[0]);
  }
  return G;
}

Neighbours::Neighbours(Gadget G, StringRef Text) : Description(std::move(G)) {
  for (const StringRef OfWire : split(Text, ' ')) {
    Rows.push_back(hexDigitValue(OfWire[0]));
    Earlier.emplace_back(Description.Wires.size() + 4, OfWire.drop_front(2),
                         16);
  }
  assert(Rows.size() == Description.Wires.size() && "run mask-orders again");
}

const Neighbours *Neighbours::of(GadgetKind Kind, unsigned Shares) {
  static const std::vector<Neighbours> All = [] {
    std::vector<Neighbours> Read;
    for (const SearchResult &Each : Searched)
      Read.emplace_back(describeInOrder(Each.Kind, Each.Shares, Each.Terms),
                        Each.Pairs);
    return Read;
  }();
  for (const auto &[Each, Read] : zip(Searched, All))
    if (Each.Kind == Kind && Each.Shares == Shares)
      return &Read;
  return nullptr;
}

} // namespace maskpass
