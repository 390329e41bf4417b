//===- Workspace.cpp - The function that is being written -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Workspace.h"

#include "maskpass/Target/Costs.h"

using namespace llvm;

namespace maskpass {

ValueId Workspace::secretOperand(ValueId V) const {
  for (ValueId Arg : F[V].Args)
    if (F[Arg].isSecret())
      return Arg;
  return NoValue;
}

LocId Workspace::markOf(ValueId V) {
  while (Marks.size() <= V) {
    const ValueId From = secretOperand(Marks.size());
    Marks.push_back(From < Marks.size() ? Marks[From] : 0);
  }
  return Marks[V];
}

void Workspace::setMark(ValueId V, LocId Mark) {
  markOf(V);
  Marks[V] = Mark;
}

std::vector<Note> Workspace::markNote(LocId Mark) const {
  const auto Name = Try.MarkNames.find(Mark);
  if (Name == Try.MarkNames.end())
    return {{0, "the secret comes from mask_refresh in this entry"}};
  return {{Mark, quoted(Name->second) + " is marked secret here"}};
}

void Workspace::failFrom(LocId Mark, const Twine &Message) {
  Try.fail(B.Loc, Message, markNote(Mark));
}

void Workspace::failOn(ValueId Secret, const Twine &Message, bool Steers) {
  if (Try.stopped())
    return;
  constexpr size_t MaxSteps = 5;
  std::vector<Note> Notes;
  auto LineOf = [&](LocId Loc) { return P.Locations[Loc].Line; };
  for (ValueId V = Secret; V != NoValue; V = secretOperand(V)) {
    const LocId Loc = F[V].Loc;
    const bool Repeats = any_of(
        Notes, [&](const Note &N) { return LineOf(N.Loc) == LineOf(Loc); });
    if (!Try.Out.Places[Loc].Line || Repeats || LineOf(Loc) == LineOf(B.Loc))
      continue;
    if (Notes.size() == MaxSteps)
      Notes.pop_back();
    Notes.push_back({Loc, F[V].Code == Op::Load ? "the secret is read here"
                                                : "the secret passes here"});
  }
  append_range(Notes, markNote(markOf(Secret)));
  std::string Text = Message.str();
  if (const std::string Advice = Advise(Secret, Steers); !Advice.empty()) {
    if (Steers)
      Text = Text.substr(0, Text.find("; ")) + "; " + Advice;
    else
      Notes.push_back({B.Loc, Advice});
  }
  Try.fail(B.Loc, Text, std::move(Notes));
}

void Workspace::remark(const std::string &Text) {
  if (none_of(P.Remarks,
              [&](const Note &N) { return N.Loc == B.Loc && N.Text == Text; }))
    P.Remarks.push_back({B.Loc, Text});
}

std::pair<uint32_t, uint32_t> Workspace::bitsOf(ValueId V) {
  uint32_t Secret = 0, Public = 0;
  const BitSources Bits = B.sources(V);
  for (auto [Place, Bit] : enumerate(Bits))
    if (!Bit.isZero())
      (!Bit.isConstant() && B.isSecret(Bit.From) ? Secret : Public) |= 1u
                                                                       << Place;
  return {Secret, Public};
}

Cost Workspace::costSince(size_t FirstValue) const {
  const MaskingCosts Model(P.Options, P.Machine);
  const double Linear = Model.linearBytes(), Product = Model.productBytes();
  Cost Total;
  auto Count = [&](double Operations, double CodeBytes) {
    Total.Operations += Operations;
    Total.CodeBytes += CodeBytes;
  };
  for (ValueId V = FirstValue; V < F.Values.size(); ++V) {
    const Inst &I = F[V];
    const bool Shared =
        I.isSecret() || (I.Code == Op::Store && I.Args.size() == 3);
    const bool Moves = I.Code == Op::Not ||
                       (isShiftOrRotation(I.Code) && F.constant(I.Args[1]));
    if (I.isLeaf() || I.Code == Op::Share || (!Shared && I.Code == Op::Add) ||
        isAddressOperation(I.Code) || I.Code == Op::Touch)
      continue;
    if (I.Code == Op::Call || I.Code == Op::CallPlain)
      Count(8, Model.callBytes());
    else if (!Shared)
      Count(0.25, Model.expansion().PublicInstructionBytes);
    else if (Moves || I.Code == Op::Param)
      Count(0.25, Linear * Model.expansion().Shift);
    else if (F.isProduct(V) || I.Code == Op::Or || I.Code == Op::Select)
      Count(3, Product);
    else if (I.Code == Op::Lookup) // These are merged later, so unroll them.
      Count(2, 4 * Linear);
    else if (isArithmetic(I.Code) || isComparison(I.Code))
      Count(40, 6 * Product + 30 * Linear);
    else
      Count(1, Linear);
  }
  return Total;
}

void Workspace::rollBack(const Builder::Checkpoint &To) {
  B.rollBack(To);
  Counted.forgetFrom(To.Values);
  Origins.erase(Origins.lower_bound(To.Values), Origins.end());
  Marks.resize(std::min(Marks.size(), To.Values));
}

} // namespace maskpass
