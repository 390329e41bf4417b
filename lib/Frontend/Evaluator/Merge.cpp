//===- Merge.cpp - One state for several paths ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file What all paths agree on stays as it is. The rest becomes parameters:
///
///   path 1:  s[0] = k (secret)  s[1] = 7  i = 0
///   path 2:  s[0] = 5           s[1] = 7  i = 4
///   merged:  s[0] = $p          s[1] = 7  i = %q, known to be 0 or 4

#include "Merge.h"

using namespace llvm;

namespace maskpass {
namespace {

/// The word at At, if it was stored in one piece.
std::optional<Word> wholeWord(const Contents &C, size_t At) {
  for (unsigned I = 0; I < 4; ++I)
    if (const Cell &Byte = C.at(At + I); Byte.Where != Cell::Cached ||
                                         Byte.Byte != I ||
                                         Byte.Holder.V != C.at(At).Holder.V)
      return std::nullopt;
  return C.at(At).Holder;
}

/// Whether the word at At is zero, or has no value yet.
bool isBlank(const Function &F, const Contents &C, size_t At) {
  return all_of(seq(At, At + 4), [&](size_t I) {
    const Cell &Byte = C.at(I);
    return Byte.Where == Cell::Undefined ||
           (Byte.Where == Cell::Cached && F.constant(Byte.Holder.V) == 0u);
  });
}

bool grow(bool &Flag, bool By) { return By && !std::exchange(Flag, true); }

} // namespace

uint32_t Merge::ObjectShape::varyingBits(size_t WordIndex) const {
  uint32_t Bits = 0;
  for (unsigned I = 0; I < 4; ++I)
    if (Bytes[4 * WordIndex + I].Varies)
      Bits |= 0xffu << 8 * I;
  return Bits;
}

Merge::Merge(Memory &Mem, Workspace &W, const Arrival &First,
             std::vector<uint32_t> Widths, bool IsLoop)
    : Mem(Mem), W(W), Widths(std::move(Widths)), IsLoop(IsLoop),
      Known(First.Held.Known) {
  for (auto [Value, Width] : zip_equal(First.Words, this->Widths))
    Words.emplace_back(Mem, W, Value, Known, Width);
  for (const auto &[Id, C] : First.Held.Objects) {
    ObjectShape &Shape = Objects[Id];
    Shape.First = C;
    Shape.Flags = {{}, C->Tail, C->Escaped, C->Align, C->Mark};
  }
}

void Merge::expand(ObjectShape &Shape, size_t Size) {
  const Contents &First = *Shape.First;
  while (Shape.Bytes.size() < Size) {
    const size_t At = Shape.Bytes.size();
    for (size_t I = At; I < At + 4; ++I)
      Shape.Bytes.push_back({First.at(I)});
    if (const std::optional<Word> Whole = wholeWord(First, At)) {
      Shape.Words.emplace_back(Mem, W, *Whole, Known, ~0u);
    } else if (isBlank(W.F, First, At)) {
      Shape.Words.emplace_back(Mem, W, Word{W.Zero}, Known, ~0u);
    } else {
      Shape.Words.emplace_back();
      absorbWord(Shape, At / 4, First, Known, false);
    }
  }
}

bool Merge::absorbWord(ObjectShape &Shape, size_t Index, const Contents &Next,
                       const Bounds &Facts, bool Widen) {
  WordShape &Slot = Shape.Words[Index];
  const uint32_t Width = Shape.varyingBits(Index);
  std::optional<Word> Whole = wholeWord(Next, 4 * Index);
  if (!Whole && isBlank(W.F, Next, 4 * Index))
    Whole = Word{W.Zero};
  if (Whole &&
      (Slot.isPointer() || Width == ~0u || Whole->V == Slot.Number.First))
    return Slot.absorb(Mem, W, *Whole, Facts, Width, Widen) && Width;
  if (Slot.isPointer()) {
    if (Width)
      W.fail("a pointer shares its memory with a number; use two variables");
    return false;
  }
  uint32_t Secret = 0, Public = 0;
  for (unsigned I = 0; I < 4; ++I) {
    const Cell &Byte = Next.at(4 * Index + I);
    if (Byte.Where == Cell::InMemory)
      (Byte.Secret ? Secret : Public) |= 0xffu << 8 * I;
    if (Byte.Where != Cell::Cached)
      continue;
    const auto [InSecret, InPublic] =
        W.bitsOf(Mem.Pointers.numberIn(Byte.Holder));
    Secret |= (InSecret >> 8 * Byte.Byte & 0xff) << 8 * I;
    Public |= (InPublic >> 8 * Byte.Byte & 0xff) << 8 * I;
  }
  const bool Forgot = Slot.Number.forgetRange();
  return (Slot.Number.absorbBits(Secret, Public, Next.Mark, Width, Widen) ||
          Forgot) &&
         Width;
}

void Merge::sendToMemory(ObjectId Id, uint32_t At, ByteShape &Shape,
                         const Cell &Next) {
  for (PointerId Held : {Shape.Value.Holder.Ptr, Next.Holder.Ptr})
    if (Held && (Mem.Pointers.isTracked(Mem.Pointers[Held]) ||
                 !Mem.Pointers[Held].Indices.empty()))
      W.fail("a pointer to masked memory is set on some paths only, in memory "
             "where it cannot be followed; keep it in a variable");
  Shape.Varies = Shape.Value.Dirty = false;
  Shape.Value.Where = Cell::InMemory;
  Shape.Value.Holder = {};
  if (Mem.Objects[Id].What == Object::Secret)
    Shape.Value.Secret = !Mem.Objects.isPublicField(Id, At);
}

bool Merge::absorbByte(ObjectId Id, uint32_t At, ByteShape &Shape,
                       const Cell &Next, function_ref<bool()> MayPromote) {
  Cell &Value = Shape.Value;
  if (Next.Where == Cell::Undefined && Value.Where != Cell::Cached)
    return false;
  // In memory a pointer would lose its target, whichever path brings it.
  const bool Large = Mem.Objects[Id].Large && !Next.Holder.Ptr &&
                     !Objects[Id].Words[At / 4].isPointer();
  const bool Same = Value.Where == Cell::Cached && !Shape.Varies &&
                    Next.Where == Cell::Cached && Value.Byte == Next.Byte &&
                    Mem.Pointers.areSame(Value.Holder, Next.Holder);
  // A secret that memory holds anyway is as quickly loaded as kept.
  const bool Stored = Next.Where == Cell::Cached && Next.Secret &&
                      !Next.Dirty && (IsLoop || (!Same && !Value.Dirty));
  const bool WasSecret = Value.Secret;
  Value.Secret |= Next.Secret;
  bool Grew = Value.Secret != WasSecret;

  if (Value.Where == Cell::InMemory) {
    if (!IsLoop || Shape.Pinned || Large || !Next.Dirty || Next.Holder.Ptr ||
        !MayPromote()) {
      sendToMemory(Id, At, Shape, Next);
      return Grew;
    }
  } else if (Next.Where == Cell::InMemory || Stored || (Large && !Same)) {
    Shape.Pinned = true;
    sendToMemory(Id, At, Shape, Next);
    return true;
  } else if (Same && IsLoop && Value.Dirty && !Next.Dirty) {
    Shape.Pinned = true;
    Value.Dirty = false;
    return true;
  } else if (Same) {
    return (!Shape.Pinned && grow(Value.Dirty, Next.Dirty)) || Grew;
  }
  Value.Where = Cell::Cached;
  Value.Holder = {};
  Grew |= grow(Value.Dirty, Next.Dirty);
  return grow(Shape.Varies, true) || Grew;
}

bool Merge::absorbObject(ObjectId Id, ObjectShape &Shape, const Contents &Next,
                         const Bounds &Facts, ArrayRef<const Arrival *> Exits) {
  const Object &O = Mem.Objects[Id];
  auto OnAllExits = [&](function_ref<bool(const Contents &)> Holds) {
    return all_of(Exits, [&](const Arrival *Exit) {
      const auto Found = Exit->Held.Objects.find(Id);
      return Found != Exit->Held.Objects.end() && Holds(*Found->second);
    });
  };
  expand(Shape,
         std::max<size_t>({Next.Bytes.size(), Shape.First->Bytes.size(), 1}));
  Contents &Flags = Shape.Flags;
  bool Grew = grow(Flags.Escaped, Next.Escaped);
  Flags.Tail.Where = std::max(Flags.Tail.Where, Next.Tail.Where);
  Flags.Mark = Next.Mark ? Next.Mark : Flags.Mark;
  if (!IsLoop) {
    Flags.Align = std::min(Flags.Align, Next.Align);
  } else if (OnAllExits(
                 [&](const Contents &C) { return C.Align >= Next.Align; })) {
    // What every pass finds out about a buffer holds from the start.
    Flags.Align = std::max(Flags.Align, Next.Align);
  }

  for (uint32_t At = 0; At < Shape.Bytes.size(); ++At)
    // Loading before the loop is safe if the bytes are there whatever happens.
    Grew |= absorbByte(Id, At, Shape.Bytes[At], Next.at(At), [&] {
      return O.What != Object::Secret || At < O.Dereferenceable ||
             OnAllExits([&](const Contents &C) {
               return C.at(At).Where == Cell::Cached;
             });
    });
  for (size_t Index = 0; Index < Shape.Words.size(); ++Index)
    if (!O.Large || Shape.Bytes[4 * Index].Value.Where != Cell::InMemory)
      Grew |= absorbWord(Shape, Index, Next, Facts, IsLoop);
  return Grew;
}

bool Merge::absorb(const Arrival &Next, ArrayRef<const Arrival *> Exits) {
  const Bounds &Facts = Next.Held.Known;
  bool Grew = false;
  for (auto [Shape, Value, Width] : zip_equal(Words, Next.Words, Widths))
    Grew |= Shape.absorb(Mem, W, Value, Facts, Width, IsLoop);
  for (auto &[Id, Shape] : Objects) {
    const auto Found = Next.Held.Objects.find(Id);
    if (Found != Next.Held.Objects.end() &&
        (Found->second != Shape.First || !Shape.Bytes.empty()))
      Grew |= absorbObject(Id, Shape, *Found->second, Facts, Exits);
  }
  if (!IsLoop)
    erase_if(Known,
             [&](const Bound &Fact) { return !is_contained(Facts, Fact); });
  return Grew;
}

Merge::Lesson Merge::lesson() const {
  Lesson Learnt = {Words, {}};
  for (const auto &[Id, Shape] : Objects) {
    if (!Mem.Objects[Id].Key || Shape.Bytes.empty())
      continue;
    Lesson::OfObject &Own =
        Learnt.Objects[Mem.Objects[Id].Key] = {{}, Shape.Words};
    for (const auto &[Value, Varies, Pinned] : Shape.Bytes)
      Own.Bytes.push_back({Varies, Value.Secret, Value.Dirty,
                           Pinned && Value.Where == Cell::InMemory});
  }
  return Learnt;
}

void Merge::recallWord(ObjectId Id, ObjectShape &Shape, uint32_t Index,
                       const Lesson::OfObject &Earlier) {
  const Object &O = Mem.Objects[Id];
  const auto Places = seq(4 * Index, 4 * Index + 4);
  // A byte that is not at hand would be loaded before the loop.
  if (any_of(Places,
             [&](uint32_t At) {
               const Cell &Now = Shape.Bytes[At].Value;
               return Earlier.Bytes[At].Varies
                          ? O.Large || (Now.Where == Cell::InMemory &&
                                        O.What == Object::Secret &&
                                        At >= O.Dereferenceable)
                          : Earlier.Bytes[At].InMemory && Now.Holder.Ptr;
             }) ||
      !Shape.Words[Index].recall(Earlier.Words[Index]))
    return;
  for (uint32_t At : Places) {
    const Lesson::Byte Then = Earlier.Bytes[At];
    ByteShape &Now = Shape.Bytes[At];
    if (!Then.Varies && !Then.InMemory)
      continue;
    Now.Value.Secret |= Then.Secret;
    if (Then.InMemory) {
      Now.Pinned = true;
      sendToMemory(Id, At, Now, Cell());
      continue;
    }
    Now.Varies = true;
    Now.Value.Where = Cell::Cached;
    Now.Value.Holder = {};
    Now.Value.Dirty |= Then.Dirty;
  }
}

void Merge::recall(const Lesson &Earlier) {
  for (auto [Now, Then] : zip_equal(Words, Earlier.Words))
    Now.recall(Then);
  for (auto &[Id, Shape] : Objects) {
    const Object &O = Mem.Objects[Id];
    const auto Found = Earlier.Objects.find(O.Key);
    if (Found == Earlier.Objects.end() || Shape.Flags.Escaped ||
        Found->second.Bytes.size() > uint64_t(O.Size) + 3)
      continue;
    expand(Shape,
           std::max(Found->second.Bytes.size(), Shape.First->Bytes.size()));
    for (uint32_t Index = 0; Index < Found->second.Words.size(); ++Index)
      recallWord(Id, Shape, Index, Found->second);
  }
}

std::shared_ptr<Contents> Merge::openObject(ObjectShape &Shape) {
  if (Shape.Bytes.empty())
    return Shape.First;
  auto C = std::make_shared<Contents>(Shape.Flags);
  for (const ByteShape &Byte : Shape.Bytes)
    C->Bytes.push_back(Byte.Value);
  for (auto [Index, Slot] : enumerate(Shape.Words)) {
    const uint32_t Width = Shape.varyingBits(Index);
    if (!Width)
      continue;
    Slot.Number.Varies |= !Slot.isPointer();
    const Word Value = Slot.open(Mem, W, Width);
    const uint32_t Secret = W.bitsOf(Value.V).first;
    for (uint8_t I = 0; I < 4; ++I) {
      if (!(Width >> 8 * I & 1))
        continue;
      Cell &Byte = C->Bytes[4 * Index + I];
      Byte.Holder = Value;
      Byte.Byte = I;
      // A public byte must have a public holder, since it is stored from that.
      if (Secret && !Byte.Secret && !(Secret >> 8 * I & 0xff)) {
        Byte.Holder = {W.B.mask(W.B.lshr(Value.V, 8 * I), 0xff)};
        Byte.Byte = 0;
      }
      Byte.Secret = W.B.isSecret(Byte.Holder.V);
    }
  }
  return C;
}

Arrival Merge::open(unsigned Depth, double Weight) {
  Arrival Start;
  Start.From = W.B.Current = W.B.addBlock(Depth, Weight);
  Start.Held.Known = Known;
  for (auto [Shape, Width] : zip_equal(Words, Widths))
    Start.Words.push_back(Shape.open(Mem, W, Width));
  for (auto &[Id, Shape] : Objects)
    Start.Held.Objects[Id] = openObject(Shape);
  return Start;
}

void Merge::connectObject(ObjectId Id, const ObjectShape &Shape, Edge &Along) {
  for (auto [Index, Slot] : enumerate(Shape.Words)) {
    const uint32_t Width = Shape.varyingBits(Index), Start = 4 * Index;
    if (!Width)
      continue;
    Word Value = {W.Zero};
    if (Width == ~0u)
      Value = Mem.Cache.read(Id, Start, 4);
    else
      for (unsigned I = 0; I < 4; ++I)
        if (Width >> 8 * I & 1)
          Value.V = W.B.bitXor(
              Value.V, W.B.shl(Mem.Cache.read(Id, Start + I, 1).V, 8 * I));
    Slot.pass(Mem, W, Value, Width, Along);
  }
  for (uint32_t Begin = 0, End = 0; Begin < Shape.Bytes.size(); Begin = ++End) {
    while (End < Shape.Bytes.size() && !Shape.Bytes[End].Value.Dirty)
      ++End;
    Mem.Cache.flush(Id, Begin, End);
  }
}

void Merge::connect(Arrival From, BlockId To) {
  W.B.Current = From.From;
  Mem.Cache.Now = std::move(From.Held);
  Edge Along = {To, {}};
  for (auto [Shape, Value, Width] : zip_equal(Words, From.Words, Widths))
    Shape.pass(Mem, W, Value, Width, Along);
  for (const auto &[Id, Shape] : Objects)
    connectObject(Id, Shape, Along);
  Block &Last = W.F.Blocks[From.From];
  Last.Ends = Block::Jump;
  Last.Edges = {std::move(Along)};
}

} // namespace maskpass
