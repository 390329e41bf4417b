//===- Trace.cpp - The data-flow graph of one run -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Trace.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace maskpass::verify {

uint64_t scramble(uint64_t Key) {
  // The output function of SplitMix64.
  Key += 0x9e3779b97f4a7c15;
  Key = (Key ^ Key >> 30) * 0xbf58476d1ce4e5b9;
  Key = (Key ^ Key >> 27) * 0x94d049bb133111eb;
  return Key ^ Key >> 31;
}

MoveId MoveTable::mask(uint32_t Keep) {
  if (const auto Known = Masks.find(Keep); Known != Masks.end())
    return Known->second;
  return Masks[Keep] = measure([&](uint32_t Bits) { return Bits & Keep; });
}

MoveId MoveTable::measure(function_ref<uint32_t(uint32_t)> Affine) {
  uint32_t Kept[32] = {};
  const uint32_t Offset = Affine(0);
  for (unsigned From = 0; From < 32; ++From)
    for (uint32_t To = Affine(1u << From) ^ Offset; To != 0; To &= To - 1)
      Kept[(From - countr_zero(To)) % 32] |= To & -To;
  BitMove Move;
  for (unsigned By = 0; By < 32; ++By)
    if (Kept[By] != 0)
      Move.Parts.emplace_back(By, Kept[By]);
  const auto [Entry, IsNew] = Numbers.try_emplace(Move.Parts, Moves.size());
  if (IsNew)
    Moves.push_back(std::move(Move));
  return Entry->second;
}

Trace::Trace(const Request &Asked) : Asked(Asked) {
  add(NodeOp::Zero, {}, {}, 0, 0, 0);
  for (const Parameter &P : Asked.Entry.Interface.Parameters)
    Buffers.push_back({unsigned(Buffers.size()), P.Name});
}

Word Trace::add(NodeOp Op, Word A, Word B, uint32_t Value, uint32_t Twin,
                uint32_t Support) {
  Nodes.push_back(
      {A, B, Value, Twin, Support, Site, Op, Passing && Op > NodeOp::Random});
  return Word::of(Nodes.size() - 1);
}

Word Trace::input(uint32_t Input, unsigned Share, uint32_t Value,
                  uint32_t Twin) {
  return add(NodeOp::Input, Word::constant(Input), Word::constant(Share), Value,
             Twin, ~0u);
}

Word Trace::random() {
  const uint64_t Both = scramble(Randoms++ | uint64_t(2) << 48);
  return add(NodeOp::Random, {}, {}, Lo_32(Both), Hi_32(Both), ~0u);
}

Word Trace::bitXor(Word A, Word B) {
  const uint32_t Flip = A.Flip ^ B.Flip;
  A.Flip = B.Flip = 0;
  if ((isPublic(A) && isPublic(B)) || A == B)
    return Word::constant(value(A) ^ value(B) ^ Flip);
  return add(NodeOp::Xor, A, B, value(A) ^ value(B), twin(A) ^ twin(B),
             support(A) | support(B))
      .flipped(Flip);
}

Word Trace::bitAnd(Word A, Word B) {
  const uint32_t Varies = support(A) | support(B);
  return add(NodeOp::And, A, B, value(A) & value(B), twin(A) & twin(B),
             Varies & (support(A) | value(A)) & (support(B) | value(B)));
}

Word Trace::combine(Word A, Word B) {
  if (isPublic(A))
    return B.flipped(value(A));
  return isPublic(B) ? A.flipped(value(B)) : bitXor(A, B);
}

Word Trace::move(Word A, MoveId Id) {
  const BitMove &Move = Moves[Id];
  if (Move.Parts.size() == 1 && Move.Parts[0].second == ~0u)
    return A.rotated(Move.Parts[0].first);
  const uint32_t Support = Move.apply(support(A));
  if (Support == 0)
    return Word::constant(Move.apply(value(A)));
  const uint32_t Flip = Move.apply(std::exchange(A.Flip, 0));
  return add(NodeOp::Move, A, Word::constant(Id), Move.apply(value(A)),
             Move.apply(twin(A)), Support)
      .flipped(Flip);
}

Word Trace::mix(Word A, Word B, NodeOp Op) {
  if (isPublic(A) && isPublic(B))
    return {};
  const uint64_t Both = scramble(size());
  return add(Op, A, B, Lo_32(Both), Hi_32(Both), ~0u);
}

bool Trace::differByAnOperand(Word A, Word B) const {
  if (A.node() < B.node())
    std::swap(A, B);
  const Node &Sum = Nodes[A.node()];
  return Sum.Op == NodeOp::Xor && !Sum.Passing &&
         (Sum.A.rotated(A.rotation()) == B || Sum.B.rotated(A.rotation()) == B);
}

bool Trace::isFreshlyMasked(Word W) const {
  const auto IsRandom = [&](Word X) {
    return Nodes[X.node()].Op == NodeOp::Random;
  };
  const auto IsMask = [&](Word X) {
    const Node &N = Nodes[X.node()];
    return IsRandom(X) ||
           (N.Op == NodeOp::Xor && IsRandom(N.A) && IsRandom(N.B));
  };
  const Node &N = Nodes[W.node()];
  return N.Op == NodeOp::Xor && (IsMask(N.A) || IsMask(N.B));
}

std::string Trace::nameOf(SecretWord Where) const {
  return Buffers[Where.Buffer].Name + "[" + itostr(Where.Offset) + ".." +
         itostr(int64_t(Where.Offset) + 3) + "]";
}

Witness Trace::witness(NodeId Id, StringRef Role) const {
  const Node &N = Nodes[Id];
  if (N.Op == NodeOp::Input)
    return {"share " + utostr(N.B.Flip) + " of " + nameOf(Inputs[N.A.Flip]),
            std::nullopt};
  if (Role.empty())
    Role = N.Op == NodeOp::Random ? "a random word" : "a word";
  return {Role.str(), placeOf(N.Site)};
}

Finding Trace::finding(Status Severity, Problem Kind, SiteId At,
                       const Twine &Message, ArrayRef<NodeId> About) const {
  Finding Result{Severity, Kind, std::nullopt, placeOf(At), Message.str(), {}};
  for (const NodeId Id : About)
    if (Id != 0)
      Result.Values.push_back(witness(Id));
  return Result;
}

} // namespace maskpass::verify
