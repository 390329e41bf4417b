//===- Memory.cpp - The objects of one function ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Memory.h"

using namespace llvm;

namespace maskpass {

Memory::Memory(Workspace &W) : W(W), B(W.B), Pointers(1) { add({}); }

ObjectId Memory::add(Object O) {
  O.Large |= O.Dereferenceable > Object::LargestInValues;
  O.Born = ++Clock;
  Objects.push_back(std::move(O));
  Aliases.grow(Objects.size());
  const ObjectId Id = Objects.size() - 1;
  if (!Objects[Id].isTracked())
    alias(Id, Elsewhere);
  return Id;
}

ObjectId Memory::addLocal(uint32_t Size, Type *Type) {
  Object O;
  O.What = Object::Local;
  O.Size = Size;
  O.Type = Type;
  O.Stride = FrameStride;
  const ObjectId Id = add(std::move(O));
  contents(Id);
  return Id;
}

void Memory::release(ObjectId Id) {
  Objects[Id].Died = ++Clock;
  Now.Objects.erase(Id);
}

bool Memory::isPublicField(ObjectId Id, uint32_t Offset) const {
  const auto &Known = W.Try.Strategy.PublicBytes;
  const auto Found = Known.find(Objects[Id].Key);
  return Found != Known.end() && Offset < Found->second.size() &&
         Found->second[Offset];
}

void Memory::learnPublic(ObjectId Id, uint32_t Begin, uint32_t End) {
  BitVector &Bytes = W.Try.Strategy.PublicBytes[Objects[Id].Key];
  if (Bytes.size() < End)
    Bytes.resize(End);
  if (Bytes.find_first_unset_in(Begin, End) < 0)
    return;
  Bytes.set(Begin, End);
  W.Try.restart();
}

void Memory::learnType(const Pointer &At, Type *T) {
  constexpr int64_t Farthest = 1 << 16;
  const int64_t Size = W.Try.Facts.DL.getTypeAllocSize(T);
  for (ObjectId Id : At.Targets) {
    Object &O = Objects[Id];
    if (O.What != Object::Secret || !At.Indices.empty())
      continue;
    Span Starts = W.Ranges.of(At.Offset, Now.Known);
    if (!Starts.Step && !Starts.Min && !O.Type && T->isStructTy())
      O.Type = T;
    // At a run-time offset, T is each element of an array.
    if (Starts.Step && (Starts.Step < Size || Starts.Max > Farthest))
      Starts.Max = Starts.Step < Size ? -1 : O.Dereferenceable - Size;
    if (Starts.Min > Farthest || Starts.Max < 0)
      continue;
    Starts = Starts.within(0, O.Size - Size);
    for (ByteRange R : W.Try.Facts.publicFieldsOf(T))
      for (int64_t Start = Starts.first(); Start <= Starts.Max;
           Start += std::max<int64_t>(Starts.Step, 1))
        learnPublic(Id, Start + R.Begin, Start + R.End);
  }
}

UnseenFields::Suspicion Memory::suspect(ObjectId Id, uint32_t Begin,
                                        uint32_t End) const {
  const UnseenFields &Unseen = W.Try.Facts.Unseen;
  const Object &O = Objects[Id];
  if (O.What != Object::Secret || Unseen.empty())
    return {};
  Type *T = O.Global ? O.Global->getValueType() : O.Type;
  return T ? Unseen.within(T, Begin, End) : Unseen.behind(O.TypeWords);
}

void Memory::guardUnseenFields(const Pointer &P, unsigned Bytes) {
  const std::optional<uint32_t> Offset = W.F.constant(P.Offset);
  for (ObjectId Id : P.Targets) {
    const Object &O = Objects[Id];
    const bool IsPlaced = O.Type && (Offset || P.End != Object::Unbounded);
    if (P.Field == Pointer::PublicField ||
        (P.Field == Pointer::SecretField && !IsPlaced))
      continue;
    const auto [Mark, Certain] = Offset ? suspect(Id, *Offset, *Offset + Bytes)
                                        : suspect(Id, P.Begin, P.End);
    if (!Mark)
      continue;
    const std::string Fix =
        "MASK_PUBLIC field that this file never names, and would mask it; name "
        "each public field once, as in '(void)p->field;'";
    if (Certain)
      W.Try.fail(B.Loc, "this write to " + quoted(O.Name) + " may hit a " + Fix,
                 {{W.Try.locate(*Mark), "the field is marked public here"}});
    else
      W.Try.warn(B.Loc, "if " + quoted(O.Name) + " holds the struct of " +
                            Mark->File + ":" + Twine(Mark->Line) +
                            ", this write may hit a " + Fix);
  }
}

void Memory::escape(const Pointer &P, const Twine &To) {
  if (!P.Indices.empty())
    return W.failOn(P.Indices[0].Index,
                    "an address that depends on a secret " + To);
  if (W.Try.Observer)
    W.Try.Observer->escape(*this, W, P);
  for (ObjectId Id : P.Targets) {
    if (Objects[Id].What == Object::Public)
      Objects[Id].Read = Objects[Id].Written = true;
    if (!Objects[Id].isTracked() || contents(Id).Escaped)
      continue;
    const Contents &C = contents(Id);
    if (Objects[Id].What == Object::Secret ||
        any_of(C.Bytes, [](const Cell &Byte) { return Byte.Secret; }))
      return W.failFrom(C.Mark, "a pointer to secret memory " + To);
    if (Objects[Id].What == Object::Borrowed)
      return W.fail("a pointer to a local of the caller " + To);
    flush(Id);
    change(Id).Escaped = true;
    alias(Id, Elsewhere);
    forget(Id);
    Contents &Open = change(Id);
    Open.Tail.Where = Cell::InMemory;
    Open.Bytes.clear();
  }
}

Memory::Checkpoint Memory::checkpoint() const {
  return {B.checkpoint(), Pointers.size(), Stores.size()};
}

void Memory::rollBack(const Checkpoint &To) {
  W.rollBack(To.Code);
  Pointers.resize(To.Pointers);
  Stores.resize(To.Stores);
}

Access Memory::describe(ObjectId Id, unsigned Bytes, unsigned Align) const {
  Access Mem;
  Mem.Region = Id;
  Mem.Bytes = Bytes;
  Mem.Align = std::min(Align, 4u);
  return Mem;
}

/// Whether the access has to be made a byte at a time.
static bool needsBytes(const Program &P, const Access &Mem) {
  return Mem.Bytes == 3 ||
         (Mem.Align < Mem.Bytes && !P.Machine.UnalignedAccess);
}

/// The same load just before, as a macro makes that names its argument twice.
static ValueId recentLoad(Builder &B, ValueId Address, ValueId Stride,
                          const Access &Mem) {
  constexpr size_t Window = 24;
  const Function &F = B.function();
  const auto [Base, Offset] = B.splitOffset(Address);
  for (ValueId V :
       reverse(ArrayRef(F.Blocks[B.Current].Insts).take_back(Window))) {
    const Inst &I = F[V];
    if (I.hasEffect() || Mem.Volatile)
      break;
    if (I.Code == Op::Load && I.Args[0] == Base && I.Imm == Offset &&
        I.Mem.Bytes == Mem.Bytes && (I.Secret ? I.Args[1] : NoValue) == Stride)
      return V;
  }
  return NoValue;
}

ValueId Memory::emitLoad(ValueId Address, ValueId Stride, Access Mem) {
  if (const ValueId Same = recentLoad(B, Address, Stride, Mem); Same != NoValue)
    return Same;
  const unsigned Parts = needsBytes(W.P, Mem) ? Mem.Bytes : 1;
  if (Parts > 1)
    Mem.Bytes = Mem.Align = 1;
  ValueId Value = B.constant(0);
  for (unsigned I = 0; I < Parts; ++I) {
    const ValueId Part = B.load(Address, Stride, I, Mem);
    if (Stride != NoValue)
      W.setMark(Part, contents(Mem.Region).Mark);
    Value = B.bitXor(Value, B.shl(Part, 8 * I));
  }
  return Value;
}

void Memory::emitStore(ValueId Value, ValueId Address, ValueId Stride,
                       Access Mem) {
  const unsigned Parts = needsBytes(W.P, Mem) ? Mem.Bytes : 1;
  if (Parts > 1)
    Mem.Bytes = Mem.Align = 1;
  for (unsigned I = 0; I < Parts; ++I)
    B.store(B.lshr(Value, 8 * I), Address, Stride, I, Mem);
}

} // namespace maskpass
