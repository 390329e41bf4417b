//===- FlatMemory.cpp - Memory during flattening --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FlatMemory.h"

using namespace llvm;
using namespace maskpass;
using namespace maskpass::composition;

static bool has(const std::vector<bool> &Set, uint32_t Offset) {
  return Offset < Set.size() && Set[Offset];
}

static void include(std::vector<bool> &Set, uint32_t Offset) {
  if (Offset >= Set.size())
    Set.resize(Offset + 1);
  Set[Offset] = true;
}

void OverlapLog::takeAsInput(ObjectId Parameter, uint32_t Offset) {
  include(Uses[Parameter].ReadAsInput, Offset);
}

bool OverlapLog::mayOverlap(ObjectId Written, ObjectId Read,
                            uint32_t Region) const {
  if (Region != InHelper && !Uses[Written].IsWrittenByHelper)
    return Uses[Written].Region == Region;
  const Parameter &A = Parameters[Written], &B = Parameters[Read];
  return !A.Restrict && !B.Restrict && (A.isPassed() || B.isPassed());
}

void OverlapLog::read(ObjectId Parameter, uint32_t Region, uint32_t Offset) {
  for (ObjectId Other = 0; Other < Uses.size(); ++Other)
    if (Other != Parameter && mayOverlap(Other, Parameter, Region) &&
        has(Uses[Other].Written, Offset))
      Hazards.emplace(Other, Parameter);
}

void OverlapLog::write(ObjectId Parameter, uint32_t Region, uint32_t Offset) {
  Uses[Parameter].Region = Region;
  Uses[Parameter].IsWrittenByHelper |= Region == InHelper;
  include(Uses[Parameter].Written, Offset);
}

std::vector<ObjectId> OverlapLog::clobberedBy(ObjectId Output) const {
  std::vector<ObjectId> Result;
  for (auto [Writer, Reader] : Hazards) {
    if (Writer != Output)
      continue;
    // Two inputs may not overlap.
    bool BothInputs = false;
    for (uint32_t Offset = 0; Offset < Uses[Writer].ReadAsInput.size();
         ++Offset)
      BothInputs |= has(Uses[Writer].ReadAsInput, Offset) &&
                    has(Uses[Reader].ReadAsInput, Offset);
    if (!BothInputs)
      Result.push_back(Reader);
  }
  return Result;
}

FlatMemory::FlatMemory(const Program &P, ArrayRef<ObjectId> Over,
                       FlatProgram &Flat, OverlapLog &Log)
    : P(P), Over(Over), Flat(Flat), Log(Log), FirstSymbol(Over.size()),
      FirstTable(FirstSymbol + P.Symbols.size()),
      FirstSlot(FirstTable + P.Tables.size()), Objects(FirstSlot) {
  for (auto [Id, Param] : enumerate(P.Interface.Parameters))
    Objects[Id].HoldsShares = Param.What == Parameter::Secret ||
                              Param.What == Parameter::SecretGlobal;
}

FlatValue FlatMemory::symbol(unsigned Index) const {
  for (auto [Id, Param] : enumerate(P.Interface.Parameters))
    if (Param.What == Parameter::SecretGlobal && Param.Position == Index)
      return {FlatValue::Address, 0, ObjectId(Id)};
  return {FlatValue::Address, 0, FirstSymbol + Index};
}

FlatValue FlatMemory::table(unsigned Index) const {
  return {FlatValue::Address, 0, FirstTable + Index};
}

ObjectId FlatMemory::enter(const Function &F) {
  ObjectId First = Objects.size();
  for (const Slot &S : F.Slots)
    Objects.push_back({{}, S.Stride != 0, 0});
  return First;
}

bool FlatMemory::isFollowed(FlatValue At, const Access &How) const {
  return At.What == FlatValue::Address && At.Object < Objects.size() &&
         At.Bits <= MaxOffset - How.Bytes;
}

FlatMemory::Cell &FlatMemory::cell(ObjectId Id, uint32_t Offset) {
  std::vector<Cell> &Cells = Objects[resolve(Id)].Cells;
  if (Offset >= Cells.size())
    Cells.resize(Offset + 1);
  return Cells[Offset];
}

std::optional<uint8_t> FlatMemory::constantByte(ObjectId Id,
                                                uint32_t Offset) const {
  if (Id < FirstSymbol || Id >= FirstSlot)
    return std::nullopt;
  if (Id < FirstTable) {
    const std::vector<uint8_t> &Bytes = P.Symbols[Id - FirstSymbol].Contents;
    return Offset < Bytes.size() ? std::optional(Bytes[Offset]) : std::nullopt;
  }
  const Table &T = P.Tables[Id - FirstTable];
  if (Offset / T.EntryBytes >= T.Entries.size())
    return std::nullopt;
  return T.Entries[Offset / T.EntryBytes] >> Offset % T.EntryBytes * 8;
}

FlatValue FlatMemory::loadPublic(FlatValue At, const Access &How) const {
  if (!isFollowed(At, How) || (How.Volatile && At.Object < FirstSlot))
    return {};
  const Object &From = Objects[resolve(At.Object)];
  FlatValue Value = FlatValue::known(0), Whole;
  for (unsigned I = 0; I < How.Bytes; ++I) {
    uint32_t Offset = At.Bits + I;
    std::optional<uint8_t> Byte = constantByte(At.Object, Offset);
    Cell C;
    if (Byte)
      C.Plain = FlatValue::known(*Byte);
    else if (Offset < From.Cells.size() &&
             From.Cells[Offset].Time >= From.ValidFrom)
      C = From.Cells[Offset];

    if (C.Plain.What == FlatValue::Known && I < 4)
      Value.Bits |= (C.Plain.Bits >> C.PlainByte * 8 & 0xff) << I * 8;
    else
      Value.What = FlatValue::Unknown;
    if (I == 0)
      Whole = C.Plain;
    if (!(C.Plain == Whole) || C.PlainByte != I)
      Whole = {};
  }
  if (Value.What == FlatValue::Known)
    return Value;
  return How.Bytes >= 4 && Whole.What != FlatValue::Known ? Whole : FlatValue();
}

void FlatMemory::forgetPublic(bool InSlotsToo) {
  ++Now;
  for (ObjectId Id = 0; Id < (InSlotsToo ? Objects.size() : FirstSlot); ++Id)
    Objects[Id].ValidFrom = Now;
}

void FlatMemory::remember(FlatValue At, const Access &How, FlatValue Value) {
  // Outside the frame, any other object may be the same memory.
  if (At.Object < FirstSlot) {
    uint32_t &Own = Objects[resolve(At.Object)].ValidFrom, Kept = Own;
    forgetPublic(false);
    Own = Kept;
  }
  if (How.Bytes > 4 && Value.What != FlatValue::Address)
    Value = {};
  for (unsigned I = 0; I < How.Bytes; ++I) {
    Cell &C = cell(At.Object, At.Bits + I);
    C.Plain = Value;
    C.PlainByte = I;
    C.Time = Now;
  }
}

void FlatMemory::storePublic(FlatValue At, const Access &How, FlatValue Value) {
  if (!isFollowed(At, How))
    return forgetPublic(How.Region != 0);
  // A public value in share 0 has zeros in the other shares.
  if (holdsShares(At, How))
    return storeShares(At, How, Flat.Gates.publicValue(), Value);
  remember(At, How, Value);
}

bool FlatMemory::holdsShares(FlatValue At, const Access &How) const {
  return isFollowed(At, How) && Objects[At.Object].HoldsShares;
}

/// Gives shares to the bytes that are read for the first time.
void FlatMemory::initialise(FlatValue At, unsigned Bytes) {
  WireId Made[3] = {NoWire, NoWire, NoWire};
  for (unsigned I = 0; I < Bytes; ++I) {
    uint32_t Offset = At.Bits + I;
    Cell &C = cell(At.Object, Offset);
    if (C.Wire != NoWire)
      continue;
    Gate::Kind What = isParameter(At.Object) ? Gate::Input : Gate::Garbage;
    if (What == Gate::Input)
      for (ByteRange Field : P.Interface.Parameters[At.Object].PublicFields)
        if (Field.Begin <= Offset && Offset < Field.End)
          What = Gate::Public;
    static_assert(Gate::Input < 3 && Gate::Garbage < 3 && Gate::Public < 3);
    if (Made[What] == NoWire)
      Made[What] = Flat.Gates.add(What);
    C.Wire = Made[What];
    C.Byte = I;
  }
}

void FlatMemory::loadShares(FlatValue At, const Access &How,
                            bool OnlyRefreshed) {
  initialise(At, How.Bytes);
  SmallVector<std::pair<WireId, BitMap>, 4> Parts;
  for (unsigned I = 0; I < How.Bytes; ++I) {
    const Cell &C = cell(At.Object, At.Bits + I);
    if (C.Written)
      Flat.ReadBack[Flat.Gates[C.Wire].Origin] = true;
    if (isParameter(At.Object) && !OnlyRefreshed)
      Log.read(At.Object, How.Region, At.Bits + I);
    // A refresh of an output's whole word does not make an input of it.
    if (isParameter(At.Object) && !C.Written &&
        (!OnlyRefreshed || P.Interface.Parameters[At.Object].Read))
      Log.takeAsInput(At.Object, At.Bits + I);
    if (Parts.empty() || Parts.back().first != C.Wire)
      Parts.emplace_back(C.Wire, BitMap()).second.fill(NoBit);
    for (unsigned Bit = 0; Bit < 8; ++Bit)
      Parts.back().second[8 * I + Bit] = 8 * C.Byte + Bit;
  }
  WireId Sum = NoWire;
  for (const auto &[Wire, Map] : Parts) {
    WireId Part = Flat.Gates.move(Wire, Map);
    Sum = Sum == NoWire ? Part : Flat.Gates.bitXor(Sum, Part);
  }
}

void FlatMemory::storeShares(FlatValue At, const Access &How, WireId Wire,
                             FlatValue Plain) {
  remember(At, How, Plain);
  for (unsigned I = 0; I < How.Bytes; ++I) {
    Cell &C = cell(At.Object, At.Bits + I);
    C.Wire = Wire;
    C.Byte = I % 4;
    C.Written = true;
    C.Output = How.Output && isParameter(At.Object);
    C.Through = At.Object;
    if (isParameter(At.Object))
      Log.write(At.Object, How.Region, At.Bits + I);
  }
}

void FlatMemory::listOutputs(FlatProgram::Ending &End) const {
  for (ObjectId Through = 0; Through < Over.size(); ++Through)
    for (auto [Offset, C] : enumerate(Objects[resolve(Through)].Cells)) {
      if (C.Output)
        End.Written.emplace_back(Through, Offset);
      if (C.Output && C.Through == Through)
        End.Outputs.push_back({Through, uint32_t(Offset), C.Wire, C.Byte});
    }
}
