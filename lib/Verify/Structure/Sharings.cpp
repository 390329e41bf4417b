//===- Sharings.cpp - Linear functions of sharings, for any share index ---===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sharings.h"

#include "../Trace.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

/// DenseMap's hash of a 64-bit key is weak, so keys are mixed one to one first.
uint64_t keyOf(uint32_t High, uint32_t Low) {
  return scramble(Make_64(High, Low));
}

} // namespace

Sharings::Sharings(MoveTable &Moves) : Moves(Moves) {
  add({Gate::Public, {}, {}, 0, 0, {}});
}

Sharing Sharings::add(Entry New) {
  New.Same = {uint32_t(Entries.size() << 5)};
  return Entries.emplace_back(New).Same;
}

Sharing Sharings::canonical(Sharing A) const {
  while (Entries[A.entry()].Same.entry() != A.entry())
    A = Entries[A.entry()].Same.rotated(A.rotation());
  return A;
}

uint32_t Sharings::sample(Sharing A) const {
  return rotr(Entries[A.entry()].Sample, A.rotation());
}

Sharing Sharings::fresh(Gate::Kind What, uint32_t Origin, Sharing A,
                        Sharing B) {
  return add({What, A, B, Origin, uint32_t(scramble(Entries.size())), {}});
}

Sharing Sharings::bitXor(Sharing A, Sharing B) {
  A = canonical(A);
  B = canonical(B);
  if (A.Ref > B.Ref)
    std::swap(A, B);
  if (A.Ref == 0 || A.Ref == B.Ref)
    return A.Ref == 0 ? B : Sharing();
  const int By = A.rotation();
  A = A.rotated(-By);
  B = B.rotated(-By);
  const auto [Known, IsNew] = Xors.try_emplace(keyOf(A.Ref, B.Ref));
  if (IsNew)
    Known->second = add({Gate::Xor, A, B, 0, sample(A) ^ sample(B), {}});
  return Known->second.rotated(By);
}

Sharing Sharings::move(Sharing A, MoveId Id) {
  A = canonical(A);
  const BitMove &Move = Moves[Id];
  if (A.Ref == 0 || Move.Parts.empty())
    return {};
  if (Move.Parts[0].second == ~0u)
    return A.rotated(Move.Parts[0].first);
  const auto [Known, IsNew] = Moved.try_emplace(keyOf(A.Ref, Id));
  if (IsNew)
    Known->second = add({Gate::Move, A, {}, Id, Move.apply(sample(A)), {}});
  return Known->second;
}

/// Pushes the 32 bits of A ^ B back towards the fresh sharings, latest entry
/// first, until nothing is left.
bool Sharings::cancel(Sharing A, Sharing B) const {
  using Selection = std::array<uint32_t, 32>;
  std::map<uint32_t, Selection> Open;
  const auto Add = [&](Sharing To, const Selection &Bits) {
    To = canonical(To);
    Selection &Sum = Open[To.entry()];
    for (unsigned Row = 0; Row < 32; ++Row)
      Sum[Row] ^= rotl(Bits[Row], To.rotation());
  };
  Selection Bits;
  for (unsigned Row = 0; Row < 32; ++Row)
    Bits[Row] = 1u << Row;
  Add(A, Bits);
  Add(B, Bits);

  while (!Open.empty()) {
    const Entry &Latest = Entries[Open.rbegin()->first];
    Bits = Open.rbegin()->second;
    Open.erase(std::prev(Open.end()));
    if (Bits == Selection{} || Latest.What == Gate::Public)
      continue;
    if (Latest.What == Gate::Xor)
      Add(Latest.B, Bits);
    else if (Latest.What == Gate::Move)
      for (uint32_t &Row : Bits)
        Row = Moves[Latest.Detail].pullBack(Row);
    else
      return false;
    Add(Latest.A, Bits);
  }
  return true;
}

bool Sharings::equal(Sharing A, Sharing B) {
  A = canonical(A);
  B = canonical(B);
  if (A.Ref == B.Ref)
    return true;
  if (sample(A) != sample(B) || !cancel(A, B))
    return false;
  if (A.Ref > B.Ref)
    std::swap(A, B);
  if (A.entry() != B.entry())
    Entries[B.entry()].Same = A.rotated(-B.rotation());
  return true;
}

bool Sharings::equalUpToRotation(Sharing A, Sharing B) {
  if (canonical(A).entry() == canonical(B).entry())
    return true;
  for (int By = 0; By < 32; ++By)
    if (equal(A.rotated(By), B))
      return true;
  return false;
}

bool Sharings::mayDependOn(Sharing A, Sharing Of) {
  ++Searches;
  SmallVector<uint32_t, 32> Open = {A.entry()};
  while (!Open.empty()) {
    const uint32_t Number = Open.pop_back_val();
    if (Number == Of.entry())
      return true;
    Entry &Next = Entries[Number];
    if (Number < Of.entry() ||
        std::exchange(Next.Visited, Searches) == Searches)
      continue;
    if (Next.What == Gate::Xor || Next.What == Gate::Move)
      Open.append({Next.A.entry(), Next.B.entry()});
  }
  return false;
}

Circuit Sharings::toCircuit(ArrayRef<Sharing> Wanted,
                            std::vector<WireId> &Wires) const {
  Circuit Result;
  std::vector<WireId> Plain;
  DenseMap<uint32_t, WireId> Rotated;
  const auto WireOf = [&](Sharing A) {
    A = canonical(A);
    if (A.rotation() == 0)
      return Plain[A.entry()];
    const auto [Known, IsNew] = Rotated.try_emplace(A.Ref);
    if (IsNew)
      Known->second = Result.rotateRight(Plain[A.entry()], A.rotation());
    return Known->second;
  };

  for (const auto &[Number, E] : enumerate(Entries)) {
    if (E.Same.entry() != Number) {
      Plain.push_back(NoWire);
    } else if (E.What == Gate::Move) {
      const Sharing From = canonical(E.A);
      BitMap Map{};
      for (unsigned Bit = 0; Bit < 32; ++Bit) {
        const int Source = Moves[E.Detail].sourceOf(Bit);
        Map[Bit] = BitMap::value_type(
            Source < 0 ? NoBit : (Source + From.rotation()) % 32);
      }
      Plain.push_back(Result.move(Plain[From.entry()], Map));
    } else {
      const bool Leaf = E.What == Gate::Input || E.What == Gate::Public;
      const WireId A = Leaf ? NoWire : WireOf(E.A);
      const WireId B = Leaf || E.What == Gate::Refresh ? NoWire : WireOf(E.B);
      Result.Origin = E.Detail;
      Plain.push_back(Result.add(E.What, A, B));
    }
  }
  Wires.clear();
  for (const Sharing A : Wanted)
    Wires.push_back(WireOf(A));
  return Result;
}

} // namespace maskpass::verify
