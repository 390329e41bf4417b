//===- Circulant.cpp - XORs of rotations of one word ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A beam search over a few intermediate words, each the XOR of an
/// earlier word and a rotation of one. The rest is covered greedily.
///
/// With x(i) for x rotated by i:
///
///   x ^ x(1) ^ x(8) ^ x(9)    -->    t = x ^ x(1)
///                                    t ^ t(8)

#include "Circulant.h"

#include "llvm/ADT/bit.h"

#include <mutex>

using namespace llvm;

namespace maskpass {
namespace {

/// Word number Word, rotated left.
struct Rotation {
  uint8_t Word, By;
};

struct Recipe {
  /// Word 0 is X, and word i + 1 is Steps[i].first ^ Steps[i].second.
  SmallVector<std::pair<uint8_t, Rotation>, 4> Steps;
  SmallVector<uint32_t, 5> Words = {1};
  SmallVector<Rotation, 8> Sum;

  size_t xors() const { return Steps.size() + Sum.size() - 1; }
  void cover(uint32_t Target);
};

} // namespace

void Recipe::cover(uint32_t Target) {
  Sum.clear();
  while (Target) {
    Rotation Best = {0, uint8_t(countr_zero(Target))};
    int Least = popcount(Target) - 1;
    for (unsigned W = 1; W < Words.size(); ++W)
      for (unsigned By = 0; By < 32; ++By)
        if (int Left = popcount(Target ^ rotl(Words[W], By)); Left < Least) {
          Least = Left;
          Best = {uint8_t(W), uint8_t(By)};
        }
    Target ^= rotl(Words[Best.Word], Best.By);
    Sum.push_back(Best);
  }
}

static void extend(const Recipe &From, uint32_t Target,
                   std::vector<Recipe> &Out) {
  for (unsigned I = 0; I < From.Words.size(); ++I)
    for (unsigned J = 0; J <= I; ++J)
      for (unsigned By = I == J; By < (I == J ? 17u : 32u); ++By) {
        Recipe Next = From;
        Next.Steps.push_back({uint8_t(I), {uint8_t(J), uint8_t(By)}});
        Next.Words.push_back(From.Words[I] ^ rotl(From.Words[J], By));
        Next.cover(Target);
        Out.push_back(std::move(Next));
      }
}

static Recipe search(uint32_t Target) {
  constexpr size_t BeamWidth = 32, MaxSteps = 4;
  Recipe Best;
  Best.cover(Target);
  std::vector<Recipe> Beam = {Best};
  for (size_t Steps = 1; Steps <= MaxSteps && Steps + 1 < Best.xors();
       ++Steps) {
    std::vector<Recipe> Next;
    for (const Recipe &R : Beam)
      extend(R, Target, Next);
    stable_sort(Next, [](auto &L, auto &R) { return L.xors() < R.xors(); });
    if (Next.front().xors() < Best.xors())
      Best = Next.front();
    Next.resize(std::min(Next.size(), BeamWidth));
    Beam = std::move(Next);
  }
  return Best;
}

static Recipe recipeFor(uint32_t Target) {
  static std::mutex Lock;
  static std::map<uint32_t, Recipe> Found;
  std::lock_guard<std::mutex> Guard(Lock);
  auto [It, IsNew] = Found.try_emplace(Target);
  if (IsNew)
    It->second = search(Target);
  return It->second;
}

ValueId timesCirculant(Builder &B, ValueId X, uint32_t Polynomial) {
  if (!Polynomial)
    return B.constant(0);
  Recipe R = recipeFor(Polynomial);
  SmallVector<ValueId, 5> Words = {X};
  auto rotated = [&](Rotation Of, unsigned Less) {
    return B.rotr(Words[Of.Word], Less - Of.By);
  };
  for (auto [Word, Other] : R.Steps)
    Words.push_back(B.bitXor(Words[Word], rotated(Other, 0)));
  // An instruction rotates only one operand, so the first term stays still and
  // the result is rotated instead, in whatever uses it.
  auto *Still = min_element(R.Sum, [](auto L, auto R) { return L.By < R.By; });
  std::swap(*Still, R.Sum.front());
  unsigned Last = R.Sum.front().By;
  ValueId Sum = B.constant(0);
  for (Rotation Term : R.Sum)
    Sum = B.bitXor(Sum, rotated(Term, Last));
  return B.rotr(Sum, -Last);
}

} // namespace maskpass
