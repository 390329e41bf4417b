//===- Frugal.cpp - Products on 4 to 8 shares with fewer randoms ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The product on 4 shares is that of Barthe et al. (EUROCRYPT 2017). The
/// others come from simulated annealing, with the number of attacks that
/// forEachAttack() finds as the cost. Their only proof is that check.

#include "maskpass/Gadgets/Schemes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <map>
#include <optional>

using namespace llvm;

namespace maskpass {
namespace {

// clang-format off
constexpr StringRef OnFour[] = {
    "00 a 01 10 b 02 20 e",
    "11 b 12 21 c 13 31 e",
    "22 c 23 32 d e",
    "33 d 30 03 a e"};
constexpr StringRef OnFive[] = {
    "c 24 02 04 (e 20 22 12) 00 (g 14 34) 10 30 (i d 31) 11",
    "d 40 43 e f 23",
    "i (h 13)",
    "g a 03 h 01 41 44 c 21 (b f 42)",
    "33 a (b 32)"};
constexpr StringRef OnSix[] = {
    "a 00 (05 k 20) j 24 (c 12) 14",
    "b 11 (10 l 31) k 35 (d 23) 25",
    "c 22 (21 g 42) l 40 (e 34) 30",
    "d 33 (32 h 53) g 51 (f 45) 41",
    "e 44 (43 i 04) h 02 (a 50) 52",
    "f 55 (54 j 15) i 13 (b 01) 03"};
constexpr StringRef OnSeven[] = {
    "a 55 (i f)",
    "r 45 42 (h 52) 00 d 03 15 b 13 (63 c)",
    "35 o r 32 l",
    "f o 21 51 (d 40 10 p) 23 26 (22 q 16 12) 33 36 j",
    "j (i 24 k 20 g)",
    "k 43 44 (p 53 56) 46 e",
    "64 (a 54) 65 (04 b) 02 m (50 h) 61 01 n 60 (g 66 30) (m 25 05) q 62 "
        "(c 14) 34 (06 n e 11) 31 41 l"};
constexpr StringRef OnEight[] = {
    "02 h 36 32 (n 06 01) (g r) (t 44 27 l) 62",
    "13 a 47 43 (o 17 12) (h s) (u 55 30 m) 73",
    "24 b 50 54 (p 20 23) (a t) (v 66 41 n) 04",
    "35 c 61 65 (i 31 34) (b u) (w 77 52 o) 15",
    "46 d 72 76 (j 42 45) (c v) (x 00 63 p) 26",
    "57 e 03 07 (k 53 56) (d w) (q 11 74 i) 37",
    "60 f 14 10 (l 64 67) (e x) (r 22 05 j) 40",
    "71 g 25 21 (m 75 70) (f q) (s 33 16 k) 51"};
// clang-format on

/// What is left of a row, and its sums so far: outside and within a bracket.
struct Row {
  StringRef Rest;
  SmallVector<std::optional<WireId>, 2> Sums = {std::nullopt};

  void add(Gadget &G, WireId Term) {
    Sums.back() = Sums.back() ? G.bitXor(*Sums.back(), Term) : Term;
  }
  /// Goes on to the end, or to a random that is not yet drawn.
  void advance(Gadget &G, const std::map<char, WireId> &Drawn);
};

void Row::advance(Gadget &G, const std::map<char, WireId> &Drawn) {
  for (; !Rest.empty(); Rest = Rest.drop_front().ltrim()) {
    if (Rest[0] == '(') {
      Sums.emplace_back();
    } else if (Rest[0] == ')') {
      add(G, *Sums.pop_back_val());
    } else if (isDigit(Rest[0])) {
      add(G, G.bitAnd(G.input(0, Rest[0] - '0'), G.input(1, Rest[1] - '0')));
      Rest = Rest.drop_front();
    } else if (Drawn.count(Rest[0])) {
      add(G, Drawn.at(Rest[0]));
    } else {
      return;
    }
  }
}

} // namespace

/// The rows draw in turn, so that there is work to do while a word is awaited.
Gadget describeRows(Gadget G, ArrayRef<StringRef> Texts) {
  std::vector<Row> Rows;
  for (const StringRef Text : Texts)
    Rows.push_back({Text});
  std::map<char, WireId> Drawn;
  while (any_of(Rows, [](const Row &R) { return !R.Rest.empty(); })) {
    for (Row &Next : Rows) {
      Next.advance(G, Drawn);
      if (Next.Rest.empty())
        continue;
      Drawn[Next.Rest[0]] = G.random();
      Next.advance(G, Drawn);
    }
  }
  for (const Row &R : Rows)
    G.Outputs.push_back(*R.Sums[0]);
  return G;
}

Gadget describeFrugal(unsigned Shares) {
  assert(existsOn(GadgetKind::Frugal, Shares));
  const ArrayRef<StringRef> Rows[] = {OnFour, OnFive, OnSix, OnSeven, OnEight};
  const Property Claim = Shares == 4 ? Property::Sni : Property::FreeSni;
  return describeRows({"frugal", Shares, 2, {Claim}}, Rows[Shares - 4]);
}

} // namespace maskpass
