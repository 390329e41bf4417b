//===- Memory.cpp - The objects of one function ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Memory.h"

using namespace llvm;

namespace maskpass {

Memory::Memory(Workspace &W) : W(W), B(W.B), Pointers(1) { add({}); }

ObjectId Memory::add(Object O) {
  O.Large |= O.Dereferenceable > Object::LargestInValues;
  O.Born = ++Clock;
  if (O.What == Object::Secret) {
    O.Map = &W.Try.Strategy.FieldMaps
                 .try_emplace(O.Key, O.Declared, O.Dereferenceable,
                              O.Size != Object::Unbounded, W.Try.Facts.Shapes)
                 .first->second;
    if (O.Declared && O.Declared->isRecord())
      O.Type = O.Declared;
    if (O.Declared && W.Try.Facts.Shapes.of(O.Declared->innermost()).IsTooLarge)
      W.Try.fail(O.Mark, "a struct with public fields or pointers may have at "
                         "most 16 MiB; split it");
  }
  Objects.push_back(std::move(O));
  Aliases.grow(Objects.size());
  const ObjectId Id = Objects.size() - 1;
  if (Objects[Id].What == Object::Secret)
    Secrets.push_back(Id);
  if (!Objects[Id].isTracked())
    alias(Id, Elsewhere);
  return Id;
}

ObjectId Memory::addLocal(uint32_t Size) {
  Object O;
  O.What = Object::Local;
  O.Size = Size;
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
  const FieldMap *Map = Objects[Id].Map;
  return Map && !Map->isPlain() && isPublic(Map->at(Offset));
}

bool Memory::mayAlias(ObjectId A, ObjectId C) const {
  const Object &X = Objects[A], &Y = Objects[C];
  if (A == C || X.What != Object::Secret || Y.What != Object::Secret)
    return false;
  return X.IsFloating || Y.IsFloating ||
         !(X.Restrict || Y.Restrict || (X.Global && Y.Global));
}

bool Memory::mayOverlap(const Pointer &A, const Pointer &C) {
  auto IsOpen = [&](ObjectId Id) {
    return Objects[Id].isTracked() ? contents(Id).Escaped
                                   : Objects[Id].What == Object::Public;
  };
  return any_of(A.Targets, [&](ObjectId X) {
    return any_of(C.Targets, [&](ObjectId Y) {
      return X == Y || mayAlias(X, Y) || (IsOpen(X) && IsOpen(Y));
    });
  });
}

/// Collects the tracked objects whose address V may still be. The difference of
/// two addresses is none, and nor are the low bits of one.
static void findAddresses(Builder &B, const std::deque<Object> &Objects,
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

void Memory::escape(Word Value, const Twine &To) {
  if (Value.Ptr)
    return escape(Pointers[Value.Ptr], To);
  if (!W.Try.LostPointer)
    return;
  constexpr unsigned Deepest = 8;
  SmallVector<ObjectId> Found;
  findAddresses(B, Objects, W.Try.Out, Value.V, Deepest, Found);
  Pointer P = plain(Value.V);
  P.Targets.assign(Found.begin(), Found.end());
  if (!Found.empty())
    escape(P, To);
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
    // The ABI of a 64-bit host aligns its larger arrays to 16 by itself.
    if (Objects[Id].Align > 2 * W.Try.Facts.DL.getPointerSize())
      return W.fail("masked code cannot align a local to " +
                    Twine(Objects[Id].Align) +
                    " bytes for unmasked code; make it static");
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
        I.Mem.Bytes == Mem.Bytes &&
        (I.isSecret() ? I.Args[1] : NoValue) == Stride)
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
