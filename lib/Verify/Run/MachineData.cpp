//===- MachineData.cpp - Data processing and transfers --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Machine.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace maskpass::binary;

namespace maskpass::verify {
namespace {

bool isLogical(Opcode Code) {
  return Code >= Opcode::And && Code <= Opcode::Eor;
}

bool isAdditive(Opcode Code) {
  return Code >= Opcode::Add && Code <= Opcode::Rsb;
}

bool readsCarry(const Instruction &I) {
  return I.Code == Opcode::Adc || I.Code == Opcode::Sbc ||
         I.Shift == ShiftKind::Rrx;
}

/// Whether each bit of the result is a constant or a bit of an operand.
bool movesBits(const Instruction &I) {
  if (I.Code == Opcode::ExtractUnsigned || I.Code == Opcode::ExtractSigned)
    return I.Sources[0] == NoReg;
  return I.Code == Opcode::Mov || I.Code == Opcode::Mvn ||
         I.Code == Opcode::MovTop ||
         (I.Code >= Opcode::Insert && I.Code <= Opcode::RBit) ||
         (isLogical(I.Code) && I.Sources[1] == Immediate);
}

} // namespace

Word Machine::readRegister(Reg R) const {
  return R == NoReg ? Word() : Registers[R];
}

void Machine::record(LeakSource Source, Word Old, Word New) {
  if (Old.node() != New.node() && !Graph.isPublic(Old) && !Graph.isPublic(New))
    Graph.Transitions.push_back({Old.Ref, New.Ref, Graph.Site, Source});
}

/// What narrow stores have put together was in no register, so it is a new
/// probe even beside a public word.
void Machine::recordOverwrite(Word Old, Word New) {
  const Node &Held = Graph[Old.node()];
  if (Graph.isPublic(New) && Held.Passing && Held.Op == NodeOp::Xor)
    Graph.Transitions.push_back(
        {0, Old.Ref, Graph.Site, LeakSource::MemoryWord});
  else
    record(LeakSource::MemoryWord, Old, New);
}

void Machine::replace(Word &Held, Word Value, LeakSource Source) {
  if (Guard.Ref != 0)
    Value = Graph.mix(Graph.mix(Guard, Held), Value);
  if (Source != LeakSource::Register || WatchesRegisters)
    record(Source, Held, Value);
  Held = Value;
}

void Machine::drive(LeakEvent Event, Word Value) {
  for (const LeakSource Source : Driven[unsigned(Event)])
    replace(Latches[unsigned(Source)], Value, Source);
}

void Machine::writeRegister(Reg R, Word Value, Origin From) {
  if (R == PC)
    return jumpTo(Value);
  replace(Registers[R], Value, LeakSource::Register);
  Origins[R] = From;
}

Machine::Origin Machine::originOf(Reg R) const {
  return R < NumRegs ? Origins[R] : nullptr;
}

/// Follows what pointer arithmetic compiles to. A scaled operand is an index.
Machine::Origin Machine::originOfResult(const Instruction &I) {
  const Origin Second = I.ShiftAmount == 0 ? originOf(I.Sources[1]) : nullptr;
  switch (I.Code) {
  case Opcode::Mov:
    return Second;
  case Opcode::Add:
    return Reads.ofSum(originOf(I.Sources[0]), Second);
  case Opcode::Sub:
  case Opcode::ExtractUnsigned:
  case Opcode::ExtractSigned:
    return originOf(I.Sources[0]);
  case Opcode::Mla:
  case Opcode::Mls:
    return originOf(I.Addend);
  default:
    return nullptr;
  }
}

Word Machine::shifted(const Instruction &I, Word B) {
  if (I.ShiftAmount == 0)
    return B;
  std::optional<MoveId> &Move = Sites[Graph.Site].Shifter;
  if (!Move) {
    Instruction Alone = I;
    Alone.Code = Opcode::Mov;
    Move = Graph.Moves.measure(
        [&](uint32_t X) { return binary::compute(Alone, {0, X}, {}).Low; });
  }
  return Graph.move(B, *Move);
}

Word Machine::affine(const Instruction &I, Word A, Word B) {
  const auto Run = [&](uint32_t X, uint32_t Y) {
    return binary::compute(I, {X, Y}, {}).Low;
  };
  SiteState &State = Sites[Graph.Site];
  const bool FixedB =
      I.Sources[1] == Immediate || I.Code == Opcode::ShiftByRegister;
  const uint32_t BaseB = FixedB ? Graph.value(B) : 0;
  if (!State.OfA || I.Code == Opcode::ShiftByRegister)
    State.OfA = Graph.Moves.measure([&](uint32_t X) { return Run(X, BaseB); });
  const Word FromA = Graph.move(A, *State.OfA).flipped(Run(0, BaseB));
  if (FixedB)
    return FromA;
  if (!State.OfB)
    State.OfB = Graph.Moves.measure([&](uint32_t Y) { return Run(0, Y); });
  return Graph.combine(FromA, Graph.move(B, *State.OfB));
}

/// A sum that ends in a freshly masked word and is the same under other masks
/// is taken for declassified. That is only a guess, which the proof checks.
Word Machine::revealIfUnmasked(Word Sum) {
  const Node &N = Graph[Sum.node()];
  if (!Graph.Asked.Entry.Interface.Declassifies || N.Value != N.Twin ||
      !(Graph.isFreshlyMasked(N.A) || Graph.isFreshlyMasked(N.B)))
    return Sum;
  Graph.Revealed.push_back(Sum.node());
  return Word::constant(Graph.value(Sum) ^ Chosen.DeclassifiedFlip);
}

/// The result, if XOR, AND and moves of bits can express it.
std::optional<Word> Machine::bitwise(const Instruction &I, Word A, Word B) {
  if (I.Shift == ShiftKind::Rrx)
    return std::nullopt;
  if (movesBits(I) || (I.Code == Opcode::ShiftByRegister && Graph.isPublic(B)))
    return affine(I, A, B);
  if (!isLogical(I.Code) && I.Code != Opcode::Add)
    return std::nullopt;
  B = shifted(I, B);
  switch (I.Code) {
  case Opcode::Eor:
    return revealIfUnmasked(Graph.bitXor(A, B));
  case Opcode::And:
    return Graph.bitAnd(A, B);
  case Opcode::Bic:
    return Graph.bitAnd(A, B.flipped());
  case Opcode::Orr:
    return Graph.bitAnd(A.flipped(), B.flipped()).flipped();
  case Opcode::Orn:
    return Graph.bitAnd(A.flipped(), B).flipped();
  default:
    if (Graph.disjoint(A, B))
      return Graph.combine(A, B);
    return std::nullopt;
  }
}

/// A shift by zero leaves the carry as it was.
Machine::FlagSource Machine::carryAfterShift(Word Shifted, Word Amount) {
  if (!Graph.isPublic(Amount))
    return {Graph.mix(Shifted, Graph.mix(Carry.A, Carry.B)), Amount};
  return (Graph.value(Amount) & 0xff) == 0 ? Carry : FlagSource{Shifted, {}};
}

void Machine::compute(const Instruction &I, bool SetsFlags) {
  const Word A = readRegister(I.Sources[0]);
  const Word B = I.Sources[1] == Immediate ? Word::constant(I.Constant)
                                           : readRegister(I.Sources[1]);
  const bool Accumulates = I.Code >= Opcode::UMlaL && I.Code <= Opcode::UMaaL;
  const Word C = readRegister(Accumulates ? I.Written.front() : I.Addend);
  const Word D = readRegister(Accumulates ? I.Written.back() : NoReg);
  if (I.Sources[0] != NoReg)
    drive(LeakEvent::ReadFirst, A);
  drive(LeakEvent::ReadSecond, B);
  if (I.Code == Opcode::UDiv || I.Code == Opcode::SDiv)
    for (const Word Operand : {A, B})
      publicValue(Operand, "the duration of a division");

  const Outcome Concrete = binary::compute(
      I, {Graph.value(A), Graph.value(B), Graph.value(C), Graph.value(D)},
      Flags);
  Word Low = Word::constant(Concrete.Low), High = Word::constant(Concrete.High);
  const Word Extra =
      readsCarry(I) ? Graph.mix(Carry.A, Carry.B) : Graph.mix(C, D);
  const bool Simple = Graph.isPublic(Extra);
  const bool Known = Simple && Graph.isPublic(A) && Graph.isPublic(B);
  const bool MayBeProduct = isLogical(I.Code) && I.Code != Opcode::Eor &&
                            I.Sources[1] != Immediate && !readsCarry(I);
  if (!Known || MayBeProduct) {
    if (const std::optional<Word> Exact = bitwise(I, A, B)) {
      Low = *Exact;
    } else if (I.Code < Opcode::Mla && !readsCarry(I)) {
      Low = Graph.mix(A, B, NodeOp::Arithmetic);
    } else {
      Low = Graph.mix(Graph.mix(A, B), Extra);
      if (I.Written.size() == 2)
        High = Graph.mix(Low, {});
    }
  }

  if (SetsFlags) {
    Flags = Concrete.Flags;
    SignAndZero = {Low, {}};
    // The result may be a declassified value that this run has changed.
    Flags.N = Graph.value(Low) >> 31 != 0;
    Flags.Z = Graph.value(Low) == 0;
    if (isAdditive(I.Code))
      Carry = Overflow = {Simple ? A : Low, B};
    else if (I.Code == Opcode::ShiftByRegister)
      Carry = carryAfterShift(A, B);
    else if (I.ShiftAmount != 0 || I.ConstantCarries)
      Carry = {B, {}};
  }
  drive(LeakEvent::Compute, Low);
  if (I.Flow != Instruction::Straight)
    return jumpTo(Low);
  if (!I.Written.empty())
    writeRegister(I.Written[0], Low, Known ? originOfResult(I) : nullptr);
  if (I.Written.size() == 2) {
    drive(LeakEvent::Compute, High);
    writeRegister(I.Written[1], High);
  }
}

Word Machine::load(uint32_t Address, unsigned Bytes) {
  std::optional<Word> Value = readGenerator(Address, Bytes);
  if (!Value) {
    if (File.isUnresolved(Address))
      stop(Status::Undecided, Problem::Unsupported,
           "it loads a word with an unknown kind of relocation");
    Value = Storage.read(Address, Bytes);
  }
  drive(LeakEvent::Load, *Value);
  return *Value;
}

void Machine::store(uint32_t Address, unsigned Bytes, Word Value) {
  if (const Section *Home = File.sectionAt(Address); Home && !Home->Writable)
    return goAstray("it stores to read-only memory");
  if (Graph.Asked.Leakage == Model::Transition) {
    Graph.Passing = true;
    const Word Sent =
        Bytes == 4 ? Value
                   : Graph.mask(Value, maskTrailingOnes<uint32_t>(8 * Bytes));
    drive(LeakEvent::Store, Sent);
    if (WatchesMemory)
      recordOverwrite(Storage.read(Address, Bytes), Sent);
    Graph.Passing = false;
  }
  Storage.write(Address, Bytes, Value);
}

void Machine::transfer(const Instruction &I) {
  const Word Base =
      I.Base == PC ? Word::constant(I.alignedPc()) : readRegister(I.Base);
  const Word Index = readRegister(I.Index);
  for (const Word Part : {Base, Index})
    if (!Graph.isPublic(Part))
      return stop(Status::Undecided, Problem::Timing,
                  "an address depends on a word that is not public, and "
                  "tables at such an index are not modelled",
                  {Part.node()});

  uint32_t Address =
      Graph.value(Base) + (Graph.value(Index) << I.ShiftAmount) + I.Offset;
  if (Storage.followsNull(Address))
    return goAstray("it follows a null pointer");
  const Origin Through = Reads.ofSum(
      originOf(I.Base), I.ShiftAmount == 0 ? originOf(I.Index) : nullptr);
  for (const Reg R : I.Transferred) {
    if (I.Code == Opcode::Store) {
      store(Address, I.Width, readRegister(R));
      Reads.store(Address, readRegister(R), originOf(R));
    } else {
      Word Value = load(Address, I.Width);
      // Literals are part of the code, and the generator is no memory.
      const Origin From = I.Base == PC || isGenerator(Address)
                              ? nullptr
                              : Reads.load(Address, I.Width, Value, Through);
      if (I.SignExtends) {
        std::optional<MoveId> &Extend = Sites[Graph.Site].OfA;
        if (!Extend)
          Extend = Graph.Moves.measure(
              [&](uint32_t X) { return SignExtend32(X, 8 * I.Width); });
        Value = Graph.move(Value, *Extend);
      }
      writeRegister(R, Value, From);
    }
    Address += 4;
  }
  if (I.WritesBack)
    writeRegister(I.Base, Word::constant(Graph.value(Base) + I.Step), Through);
}

} // namespace maskpass::verify
