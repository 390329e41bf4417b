//===- ExecutorData.cpp - Computations and transfers ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Executor.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace maskpass::binary;

namespace maskpass::verify {
namespace {

bool isShift(Opcode Code) {
  return is_contained({Opcode::ShiftLeft, Opcode::ShiftRight,
                       Opcode::ShiftRightSigned, Opcode::RotateRight},
                      Code);
}

/// Whether each bit of the result is a constant or a bit of A.
bool movesBitsOfA(const Operation &Op) {
  switch (Op.Code) {
  case Opcode::Move:
  case Opcode::ByteSwap:
  case Opcode::BitReverse:
    return true;
  case Opcode::And:
  case Opcode::Or:
  case Opcode::Xor:
  case Opcode::Join:
    return Op.B.isConstant();
  default:
    return false;
  }
}

} // namespace

/// X, given the word in its location.
TracedWord Executor::select(Operand X, TracedWord Held,
                            std::optional<MoveId> &Move) {
  if (X.isConstant())
    return TracedWord::constant(X.of(~0u));
  if (X.Keep == ~0u && X.SignBits == 0)
    return Held.rotated(X.Rotation).flipped(int32_t(X.Flip));
  if (!Move)
    Move = Graph.Moves.measure([&](uint32_t Bits) { return X.of(Bits); });
  return Graph.move(Held, *Move).flipped(int32_t(X.Flip));
}

/// For operands that are nearly always plain.
TracedWord Executor::read(Operand X) {
  if (X.isPlain() && !X.isConstant())
    return wordIn(X.From);
  std::optional<MoveId> Move;
  return select(X, wordIn(X.From), Move);
}

void Executor::write(Location To, TracedWord Value, Origin From) {
  if (isRegister(To)) {
    Leaks.drive(LeakEvent::WriteRegister, Value);
    Value = Leaks.guarded(Words[To], Value);
    Leaks.overwrite(LeakEvent::WriteRegister, Words[To], Value);
  }
  Words[To] = Value;
  Origins[To] = From;
}

/// A scaled operand is an index, and no pointer.
Executor::Origin Executor::originOf(Operand X) const {
  return X.isPlain() ? Origins[X.From] : nullptr;
}

/// Follows what pointer arithmetic compiles to.
Executor::Origin Executor::originOfResult(const Operation &Op) {
  if (Op.Code == Opcode::Add)
    return Reads.ofSum(originOf(Op.A), originOf(Op.B));
  return Op.Code == Opcode::Move || Op.Code == Opcode::Sub ? originOf(Op.A)
                                                           : nullptr;
}

/// B is public.
TracedWord Executor::affine(const Operation &Op, TracedWord A, TracedWord B,
                            KnownMoves &Moves) {
  const uint32_t Second = Op.B.of(Graph.value(B));
  const auto Run = [&](uint32_t Bits) {
    return evaluate(Op.Code, Op.A.of(Bits), Second, 0);
  };
  if (!Moves.OfWhole || !Op.B.isConstant())
    Moves.OfWhole = Graph.Moves.measure(Run);
  return Graph.move(A, *Moves.OfWhole).flipped(Run(0));
}

/// A sum that ends in a freshly masked word and is the same under other masks
/// is taken for declassified. That is only a guess, which the proof checks.
TracedWord Executor::revealIfUnmasked(TracedWord Sum) {
  const Node &N = Graph[Sum.node()];
  if (!Graph.Asked.Entry.Interface.Declassifies || N.Value != N.Twin ||
      !(Graph.isFreshlyMasked(N.A) || Graph.isFreshlyMasked(N.B)))
    return Sum;
  Graph.Revealed.push_back(Sum.node());
  return TracedWord::constant(Graph.value(Sum) ^ Chosen.DeclassifiedFlip);
}

/// The result, if XOR, AND and moves of bits can express it.
std::optional<TracedWord> Executor::bitwise(const Operation &Op, TracedWord A,
                                            TracedWord B, KnownMoves &Moves) {
  if (movesBitsOfA(Op) || (isShift(Op.Code) && Graph.isPublic(B)))
    return affine(Op, A, B, Moves);
  const bool AddsTwo =
      Op.Code == Opcode::Add && Op.C.isConstant() && Op.C.Keep == 0;
  if (!AddsTwo &&
      !is_contained({Opcode::Xor, Opcode::And, Opcode::Or, Opcode::Join},
                    Op.Code))
    return std::nullopt;
  A = select(Op.A, A, Moves.OfA);
  B = select(Op.B, B, Moves.OfB);
  if (Op.Code == Opcode::Xor)
    return revealIfUnmasked(Graph.bitXor(A, B));
  if (Op.Code == Opcode::And)
    return Graph.bitAnd(A, B);
  if (Op.Code == Opcode::Or)
    return Graph.bitAnd(A.flipped(), B.flipped()).flipped();
  if (Op.Code == Opcode::Join || Graph.disjoint(A, B))
    return Graph.combine(A, B);
  return std::nullopt;
}

void Executor::compute(const Instruction &I, unsigned Position,
                       KnownMoves &Moves) {
  const Operation &Op = I.Operations[Position];
  if (Op.Code == Opcode::Div || Op.Code == Opcode::DivSigned)
    for (const Operand X : {Op.A, Op.B})
      publicValue(wordIn(X.From), "the duration of a division");
  if (isFlagOrHidden(Op.To))
    return Condition.compute(Op, Words);
  if (Op.Code == Opcode::Copy)
    return write(Op.To, read(Op.A), originOf(Op.A));

  const TracedWord A = wordIn(Op.A.From), B = wordIn(Op.B.From),
                   C = wordIn(Op.C.From);
  const bool Known =
      Graph.isPublic(A) && Graph.isPublic(B) && Graph.isPublic(C);
  // A share may happen to be constant, and its products still need their nodes.
  const bool MayBeProduct =
      (Op.Code == Opcode::And || Op.Code == Opcode::Or) && !Op.B.isConstant();
  TracedWord Value;
  if (Known && !MayBeProduct)
    Value = TracedWord::constant(evaluate(Op.Code, Op.A.of(Graph.value(A)),
                                          Op.B.of(Graph.value(B)),
                                          Op.C.of(Graph.value(C))));
  else if (const std::optional<TracedWord> Exact = bitwise(Op, A, B, Moves))
    Value = *Exact;
  else if (Op.C.isConstant())
    Value = Graph.arithmetic(Op, A, B);
  else
    Value = Graph.mix(Graph.mix(A, B), C);

  for (const Event &E : I.Events)
    if (E.Position == Position && !E.isImplied())
      Leaks.drive(E.What, Value);
  write(Op.To, Value, Known ? originOfResult(Op) : nullptr);
}

TracedWord Executor::load(uint32_t Address, unsigned Bytes) {
  Leaks.drive(LeakEvent::LoadAddress, TracedWord::constant(Address));
  std::optional<TracedWord> Value = readGenerator(Address, Bytes);
  const bool InWiderWord = !Value && Bytes < 4;
  if (!Value) {
    if (File.isUnresolved(Address))
      stop(Status::Undecided, Problem::Unsupported,
           "it loads a word with an unknown kind of relocation");
    Value = Storage.read(Address, Bytes);
  }
  Leaks.drive(LeakEvent::Load, *Value);
  if (InWiderWord && Leaks.watches(LeakEvent::LoadWholeWord)) {
    Graph.Passing = true;
    Leaks.driveUnread(LeakEvent::LoadWholeWord, Storage.read(Address & ~3u, 4));
    Graph.Passing = false;
  } else {
    Leaks.drive(LeakEvent::LoadWholeWord, *Value);
  }
  return *Value;
}

void Executor::store(uint32_t Address, unsigned Bytes, TracedWord Value) {
  if (const Section *Home = File.sectionAt(Address); Home && !Home->Writable)
    return goAstray("it stores to read-only memory");
  if (Graph.Asked.Leakage == Model::Transition) {
    Graph.Passing = true;
    const TracedWord Sent =
        Bytes == 4 ? Value
                   : Graph.mask(Value, maskTrailingOnes<uint32_t>(8 * Bytes));
    Leaks.drive(LeakEvent::Store, Sent);
    if (Leaks.watchesOverwrites(LeakEvent::Store))
      Leaks.overwrite(LeakEvent::Store, Storage.read(Address, Bytes), Sent);
    Graph.Passing = false;
  }
  Storage.write(Address, Bytes, Value);
}

/// False if its address is of no use.
bool Executor::transfer(const Instruction &I, const Operation &Op) {
  const TracedWord Base = wordIn(Op.A.From), Index = wordIn(Op.B.From);
  if (!(Graph.isPublic(Base) && Graph.isPublic(Index)) &&
      I.Flow == Instruction::Straight)
    if (const auto Entry = Graph.lookup(Op, Base, Index, File)) {
      write(Op.To, *Entry);
      return true;
    }
  for (const TracedWord Part : {Base, Index}) {
    if (Graph.isPublic(Part))
      continue;
    if (I.Flow != Instruction::Straight)
      publicValue(Part, "a jump");
    stop(Status::Undecided, Problem::Timing,
         "an address depends on a word that is not public, and only the "
         "constant "
         "tables of a polynomial method are modelled",
         {Part.node()});
    return false;
  }
  const uint32_t Address =
      Op.A.of(Graph.value(Base)) + Op.B.of(Graph.value(Index));
  if (Storage.followsNull(Address)) {
    goAstray("it follows a null pointer");
    return false;
  }

  if (Op.Code == Opcode::Store) {
    const TracedWord Value = read(Op.C);
    store(Address, Op.Bytes, Value);
    Reads.store(Address, Value, originOf(Op.C));
    return true;
  }
  const TracedWord Value = load(Address, Op.Bytes);
  // Literals and jump tables are part of the code, and the generator is no
  // memory.
  const Section *Home = Op.A.isConstant() ? File.sectionAt(Address) : nullptr;
  const bool IsData = !(Home && Home->Executable) && !isGenerator(Address);
  write(Op.To, Value,
        IsData ? Reads.load(Address, Op.Bytes, Value,
                            Reads.ofSum(originOf(Op.A), originOf(Op.B)))
               : nullptr);
  return true;
}

} // namespace maskpass::verify
