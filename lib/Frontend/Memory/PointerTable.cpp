//===- PointerTable.cpp - Addresses that remember their objects -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "PointerTable.h"
#include "Memory/Promotions.h"

using namespace llvm;

namespace maskpass {

Datum PointerTable::intern(Pointer P) {
  const ValueId Address = addressOf(P);
  const PointerId Id = Pointers.size();
  Pointers.push_back(std::move(P));
  if (!W.P.Machine.WideAddresses)
    return {{Address, Id}};
  return {{B.make(Op::LowWord, {Address}), Id},
          {B.make(Op::HighWord, {Address}), Id, true}};
}

Pointer PointerTable::to(ObjectId Id) {
  const Object &O = Objects[Id];
  Pointer P;
  P.Targets = {Id};
  // Leaves are made anew, since a roll-back may have taken the last ones.
  P.Base = O.What == Object::Local ? B.leaf(Op::SlotAddr, Id)
           : O.Global ? B.leaf(Op::SymbolAddr, W.Try.symbolOf(*O.Global))
                      : O.Base;
  P.Offset = B.constant(0);
  P.Stride = !O.isTracked() ? B.constant(0)
             : O.Global     ? B.constant(alignTo(O.Size, 4))
                            : O.Stride;
  return P;
}

Pointer PointerTable::plain(ValueId Address) {
  Pointer P;
  P.Targets = {Elsewhere};
  P.Base = Address;
  P.Offset = P.Stride = B.constant(0);
  return P;
}

Pointer PointerTable::moved(Pointer P, ValueId By) {
  P.Offset = B.add(P.Offset, By);
  return P;
}

ValueId PointerTable::addressOf(const Pointer &P) {
  // Keeping the constant outside makes it an offset of the access.
  const auto [Varying, Fixed] = B.splitOffset(P.Offset);
  return B.withConstant(Op::Add, B.add(P.Base, Varying), Fixed);
}

bool PointerTable::isTracked(const Pointer &P) const {
  return any_of(P.Targets, [&](ObjectId O) { return Objects[O].isTracked(); });
}

bool PointerTable::isMixed(const Pointer &P) const {
  return isTracked(P) &&
         any_of(P.Targets, [&](ObjectId O) { return !Objects[O].isTracked(); });
}

ValueId PointerTable::isAt(const Pointer &P, ObjectId Id) {
  const ValueId Start = to(Id).Base;
  if (!W.P.Machine.WideAddresses)
    return B.make(Op::Eq, {P.Base, Start});
  auto Same = [&](Op Half) {
    return B.make(Op::Eq, {B.make(Half, {P.Base}), B.make(Half, {Start})});
  };
  return B.bitAnd(Same(Op::LowWord), Same(Op::HighWord));
}

Pointer PointerTable::narrowed(Pointer P, bool ToTracked) {
  erase_if(P.Targets,
           [&](ObjectId O) { return Objects[O].isTracked() != ToTracked; });
  if (P.Targets.size() == 1 && P.Targets[0] != Elsewhere &&
      !Objects[P.Targets[0]].IsFloating) {
    const Pointer Start = to(P.Targets[0]);
    P.Base = Start.Base;
    P.Stride = Start.Stride;
  }
  return P;
}

ValueId PointerTable::numberIn(Word Bits) {
  if (!Bits.Ptr)
    return Bits.V;
  const Pointer &P = Pointers[Bits.Ptr];
  if (!P.Indices.empty())
    W.failOn(P.Indices[0].Index, "an address that depends on a secret is used "
                                 "as a number; compute with the index instead");
  W.Try.LostPointer |= isTracked(P);
  for (ObjectId Id : P.Targets)
    Objects[Id].ShowsAddress = true;
  return Bits.V;
}

PointerId PointerTable::pointerIn(const Datum &D) {
  if (D[0].Ptr && !D[0].High)
    return D[0].Ptr;
  bool Null = true, Constant = true;
  for (Word Part : D) {
    if (B.isSecret(Part.V)) {
      W.failOn(Part.V,
               "a secret is used as an address; only a constant table "
               "can be read at a secret index",
               false);
      return intern(to(Objects.makeLocal(0)))[0].Ptr;
    }
    Null &= W.F.constant(Part.V) == 0u;
    Constant &= W.F.constant(Part.V).has_value();
  }
  const ValueId Source = B.splitOffset(D[0].V).first;
  const bool FromOutside =
      W.F[Source].Code == Op::Load &&
      Objects[W.F[Source].Mem.Region].What != Object::Local;
  if (W.Try.LostPointer && !Constant && !FromOutside)
    W.fail("cannot tell what this pointer points to, since addresses of masked "
           "memory were turned into numbers; keep pointers as pointers");
  Pointer P = plain(W.P.Machine.WideAddresses
                        ? B.make(Op::JoinAddress, {D[0].V, D[1].V})
                        : D[0].V);
  if (Null)
    P.Targets.clear();
  return intern(std::move(P))[0].Ptr;
}

Pointer PointerTable::asPointer(Word Part) {
  if (Part.Ptr)
    return Pointers[Part.Ptr];
  return Pointers[pointerIn({{B.constant(0)}, {B.constant(0)}})];
}

/// Collects the tracked objects whose address V may still be. The difference of
/// two addresses is none, and nor are the low bits of one.
static void findAddresses(Builder &B, const ObjectTable &Objects,
                          const Translation &Out, ValueId V, unsigned Depth,
                          SmallVectorImpl<ObjectId> &Found) {
  const Inst I = B.function()[V];
  if (I.isSecret() || !Depth || (!I.Wide && B.knownZero(V) >> 16 == 0xffff))
    return;
  for (auto [Id, O] : enumerate(Objects))
    if (O.isTracked() &&
        (O.Base == V || (I.Code == Op::SlotAddr && I.Imm == Id) ||
         (I.Code == Op::SymbolAddr && O.Global == Out.Symbols[I.Imm])))
      Found.push_back(Id);
  if (!I.isPure())
    return;
  SmallVector<ObjectId> Subtracted;
  if (I.Code == Op::Sub)
    findAddresses(B, Objects, Out, I.Args[1], Depth - 1, Subtracted);
  if (Subtracted.empty())
    for (ValueId Arg : I.Args)
      findAddresses(B, Objects, Out, Arg, Depth - 1, Found);
}

SmallVector<ObjectId> PointerTable::objectsBehind(ValueId Number) {
  constexpr unsigned Deepest = 8;
  SmallVector<ObjectId> Found;
  if (W.Try.LostPointer)
    findAddresses(B, Objects, W.Try.Out, Number, Deepest, Found);
  return Found;
}

unsigned PointerTable::originOf(Word Part) const {
  if (Part.Ptr)
    return Pointers[Part.Ptr].Origin;
  const auto Known = W.Origins.find(Part.V);
  return Known == W.Origins.end() ? 0 : Known->second;
}

Pointer PointerTable::either(Pointer A, const Pointer &Other) {
  for (const Pointer *P : {&std::as_const(A), &Other})
    if (!P->Indices.empty())
      W.failOn(P->Indices[0].Index,
               "an address that depends on a secret is kept across a branch or "
               "loop; keep the index instead");
  Enclosure &Both = A.Within;
  const Enclosure &Theirs = Other.Within;
  auto Hull = [](ByteRange X, ByteRange Y) {
    return ByteRange{std::min(X.Begin, Y.Begin), std::max(X.End, Y.End)};
  };
  // Only the caller's memory has fields that are public by a mark.
  auto HasFields = [&](const Pointer &P) {
    return any_of(P.Targets, [&](ObjectId Id) {
      return Objects[Id].Map && !Objects[Id].Map->isPlain();
    });
  };
  if (A.Targets.empty()) {
    Both = Theirs;
  } else if (!Other.Targets.empty()) {
    Enclosure Narrow = Both, TheirsNarrow = Theirs;
    Narrow.trustLikely();
    TheirsNarrow.trustLikely();
    Both.IsInStruct &= Theirs.IsInStruct || !HasFields(Other);
    Both.IsInStruct |= Theirs.IsInStruct && !HasFields(A);
    if (Both.Repeated.key() != Theirs.Repeated.key())
      Both.Repeated = {};
    Both.Sure = Hull(Both.Sure, Theirs.Sure);
    Both.Likely = Hull(Narrow.Sure, TheirsNarrow.Sure);
    if (Both.Likely.Begin == Both.Sure.Begin &&
        Both.Likely.End == Both.Sure.End)
      Both.Likely = Enclosure::Anywhere;
    if (!HasFields(A))
      Both.name(Theirs.Field, Theirs.FieldBytes, Theirs.IsLoose);
    else if (HasFields(Other))
      Both.name(Both.Field == Theirs.Field ||
                        std::max(Both.Field, Theirs.Field) ==
                            Enclosure::ContestedField
                    ? std::max(Both.Field, Theirs.Field)
                    : Enclosure::AnyField,
                std::min(Both.FieldBytes, Theirs.FieldBytes),
                Both.IsLoose || Theirs.IsLoose);
  }
  A.Origin = std::max(A.Origin, Other.Origin);
  if (!A.MadeBy || (Other.MadeBy && Other.MadeBy->How == CallSite::Plain))
    A.MadeBy = Other.MadeBy;
  if (!A.NamedField || (Other.NamedField && Other.NamedField->ToSecret))
    A.NamedField = Other.NamedField;
  append_range(A.Targets, Other.Targets);
  sort(A.Targets);
  A.Targets.erase(std::unique(A.Targets.begin(), A.Targets.end()),
                  A.Targets.end());
  return A;
}

Word PointerTable::choose(ValueId Test, Word IfOne, Word IfZero) {
  if (const std::optional<uint32_t> Known = W.F.constant(Test))
    return *Known ? IfOne : IfZero;
  if (areSame(IfOne, IfZero))
    return IfOne;
  auto Select = [&](ValueId X, ValueId Y) {
    return B.make(Op::Select, {Test, X, Y});
  };
  if (!IfOne.Ptr && !IfZero.Ptr)
    return {Select(IfOne.V, IfZero.V)};
  if (B.isSecret(Test)) {
    W.failOn(Test, "a pointer is chosen by a secret; read through both, and "
                   "choose between the values");
    return IfOne;
  }
  for (Word Side : {IfOne, IfZero})
    if (!Side.Ptr && W.F.constant(Side.V) != 0u)
      return {Select(numberIn(IfOne), numberIn(IfZero))};
  const Pointer X = asPointer(IfOne), Y = asPointer(IfZero);
  Pointer P = either(X, Y);
  P.Base = Select(X.Base, Y.Base);
  P.Offset = Select(X.Offset, Y.Offset);
  P.Stride = Select(X.Stride, Y.Stride);
  return part(std::move(P), IfOne.High || IfZero.High);
}

Datum PointerTable::choose(ValueId Test, const Datum &IfOne,
                           const Datum &IfZero) {
  Datum Chosen;
  for (auto [X, Y] : zip_equal(IfOne, IfZero))
    Chosen.push_back(choose(Test, X, Y));
  return Chosen;
}

bool PointerTable::areSame(Word A, Word Other) const {
  if (!A.Ptr || !Other.Ptr || A.Ptr == Other.Ptr)
    return A.V == Other.V && A.Ptr == Other.Ptr;
  const Pointer &X = Pointers[A.Ptr], &Y = Pointers[Other.Ptr];
  return A.V == Other.V && X.Indices.empty() && Y.Indices.empty() &&
         std::tie(X.Base, X.Offset, X.Within, X.Origin) ==
             std::tie(Y.Base, Y.Offset, Y.Within, Y.Origin);
}

} // namespace maskpass
