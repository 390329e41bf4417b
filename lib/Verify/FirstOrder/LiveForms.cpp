//===- LiveForms.cpp - The forms that are still wanted, in a small basis --===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LiveForms.h"

using namespace llvm;

namespace maskpass::verify {

Form LiveForms::fresh() {
  Holders.emplace_back();
  return {Piece::of(Holders.size() - 1)};
}

void LiveForms::insert(Key K, Form Pieces) {
  for (const Piece P : Pieces)
    if (SmallVector<Key, 2> &All = Holders[P.variable()];
        All.empty() || All.back() != K)
      All.push_back(K);
  Steps += 10 * Pieces.size();
  Entries[K].Pieces = std::move(Pieces);
}

void LiveForms::erase(Key K) {
  for (const Piece P : std::exchange(Entries[K].Pieces, {})) {
    Steps += Holders[P.variable()].size();
    llvm::erase(Holders[P.variable()], K);
  }
}

/// A form that adds a variable of its own may as well be that variable.
bool LiveForms::isolate(Key K) {
  const Form &Pieces = Entries[K].Pieces;
  const auto *Own = find_if(Pieces, [&](Piece P) {
    return Holders[P.variable()].size() == 1 && hasWhole(Pieces, P.variable());
  });
  if (Own == Pieces.end())
    return false;
  const Piece Alone = *Own;
  erase(K);
  insert(K, {Alone});
  return true;
}

/// The forms that K is linked to through variables, oldest first, and then K.
std::vector<LiveForms::Key> LiveForms::linkedTo(Key K, size_t &Variables) {
  std::vector<Key> Keys = {K};
  Entries[K].Visited = ++Searches;
  MetIn.resize(Holders.size());
  for (size_t Next = 0; Next < Keys.size(); ++Next) {
    Steps += 100 + 2 * Entries[Keys[Next]].Pieces.size();
    for (const Piece P : Entries[Keys[Next]].Pieces) {
      if (std::exchange(MetIn[P.variable()], Searches) == Searches)
        continue;
      ++Variables;
      for (const Key Other : to_vector<8>(Holders[P.variable()]))
        if (std::exchange(Entries[Other].Visited, Searches) != Searches &&
            !isolate(Other))
          Keys.push_back(Other);
    }
  }
  std::swap(Keys.front(), Keys.back());
  std::sort(Keys.begin(), Keys.end() - 1);
  return Keys;
}

/// Returns whether the last form is independent.
bool LiveForms::rebase(ArrayRef<Key> Keys) {
  std::vector<Form> Forms;
  for (const Key K : Keys)
    Forms.push_back(Entries[K].Pieces);
  const VariableId FirstNew = Holders.size();
  if (FirstNew + Keys.size() > MaxVariables / 2 || !giveOwnBasis(Forms, Steps))
    return false;
  const bool Independent = Forms.back() == Form{Piece::of(Keys.size() - 1)};
  Holders.resize(FirstNew + Keys.size());
  for (auto [K, Pieces] : zip_equal(Keys, Forms)) {
    for (Piece &P : Pieces)
      P.Ref += FirstNew << 5;
    erase(K);
    insert(K, std::move(Pieces));
  }
  return Independent;
}

bool LiveForms::isIndependent(Key K) {
  if (isolate(K))
    return true;
  size_t Variables = 0;
  const std::vector<Key> Keys = linkedTo(K, Variables);
  return isolate(K) || rebase(Keys);
}

void LiveForms::compact(Key K) {
  if (isolate(K))
    return;
  size_t Variables = 0;
  const std::vector<Key> Keys = linkedTo(K, Variables);
  if (!isolate(K) && 2 * Variables > 3 * Keys.size())
    rebase(Keys);
}

} // namespace maskpass::verify
