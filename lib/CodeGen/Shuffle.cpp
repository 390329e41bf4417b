//===- Shuffle.cpp - Parallel moves among registers and spill words -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file All the moves of an edge or a call happen at once, so a place may be
/// written only when no move still reads it. Where moves wait for each other,
/// one value is set aside in a free register, or else in a borrowed spill word:
///
///   R0    <- R1           word0 = R2
///   R1    <- R0           R3 = R0       the cycle is broken
///   word0 <- R2     -->   R0 = R1
///                         R1 = R3
///
/// Three XORs would swap without a third place, but would combine two shares.
#include "Assign.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace maskpass;
using namespace maskpass::codegen;

namespace {

/// A register's number, or MaxRegs plus a spill word's.
using Place = uint32_t;
bool isRegister(Place P) { return P < MaxRegs; }

struct Move {
  VReg Value;
  /// From is None if the value is made again from nothing.
  Place From, To;
};

class Shuffler {
public:
  Shuffler(const AllocationContext &Context, SpillWords &Words,
           std::vector<MInst> &Code)
      : Context(Context), Words(Words), Code(Code) {}

  void run(const Homes &From, const Homes &To);

private:
  void collect(const Homes &From, const Homes &To);
  RegSet unreadRegisters() const;
  void setAside(Place P, Place Into);
  Place borrowWord(VReg For);
  void transfer(VReg V, Place From, Place To);
  bool copyBetweenWords();
  bool moveWhatIsReady(bool ToRegisters);
  void breakCycle();

  const AllocationContext &Context;
  SpillWords &Words;
  std::vector<MInst> &Code;
  std::vector<Move> Pending;
  llvm::DenseMap<Place, unsigned> Readers;
  /// The registers that hold what they should in the end, with their values.
  llvm::SmallVector<Move, MaxRegs> Settled;
  std::vector<uint32_t> Borrowed;
};

} // namespace

void Shuffler::collect(const Homes &From, const Homes &To) {
  llvm::DenseMap<VReg, Home> Sources;
  for (const Home &H : From)
    Sources[H.Value] = H;
  for (const Home &Target : To) {
    Home Source = Sources.lookup(Target.Value);
    Place Best = Source.R != NoReg     ? Source.R
                 : Source.Slot != None ? MaxRegs + Source.Slot
                                       : None;
    assert((Best != None || Context.F.isRepeatable(Target.Value)) &&
           "a live value is nowhere");
    if (Target.R != NoReg && Target.R == Source.R)
      Settled.push_back({Target.Value, Best, Target.R});
    else if (Target.R != NoReg)
      Pending.push_back({Target.Value, Best, Target.R});
    if (Target.Slot != None && Target.Slot != Source.Slot)
      Pending.push_back({Target.Value, Best, MaxRegs + Target.Slot});
  }
  for (const Move &M : Pending)
    if (M.From != None)
      ++Readers[M.From];
  // Words of one share follow each other harmlessly.
  llvm::stable_sort(Pending, [&](const Move &A, const Move &B) {
    return Context.Rules.afterEdge(A.Value) < Context.Rules.afterEdge(B.Value);
  });
}

RegSet Shuffler::unreadRegisters() const {
  RegSet Unread = Context.Usable;
  for (RegSet Left = Unread; Left; Left &= Left - 1)
    if (Reg R = llvm::countr_zero(Left); Readers.lookup(R))
      Unread &= ~regBit(R);
  for (const Move &M : Settled)
    Unread &= ~regBit(M.To);
  return Unread;
}

/// At most one of the places is a spill word.
void Shuffler::transfer(VReg V, Place From, Place To) {
  MInst I = From == None        ? Context.F.recipe(V)
            : !isRegister(From) ? MInst::reload(V, From - MaxRegs)
            : !isRegister(To)   ? MInst::spill(V, To - MaxRegs)
                                : Context.Isa.move(V);
  if (isRegister(From))
    I.RB = From;
  if (isRegister(To))
    I.RDst = To;
  I.Loc = Code.empty() ? 0 : Code.back().Loc;
  Code.push_back(I);
}

Place Shuffler::borrowWord(VReg For) {
  Borrowed.push_back(Words.take(For));
  return MaxRegs + Borrowed.back();
}

/// Moves what is still to be read from P to Into, or to a borrowed word.
void Shuffler::setAside(Place P, Place Into) {
  auto Reads = [&](const Move &M) { return M.From == P; };
  VReg V = llvm::find_if(Pending, Reads)->Value;
  if (Into == None)
    Into = borrowWord(V);
  transfer(V, P, Into);
  for (Move &M : Pending)
    if (Reads(M))
      M.From = Into;
  unsigned Count = std::exchange(Readers[P], 0);
  Readers[Into] = Count;
}

bool Shuffler::moveWhatIsReady(bool ToRegisters) {
  size_t Before = Pending.size();
  llvm::erase_if(Pending, [&](const Move &M) {
    if (Readers.lookup(M.To) ||
        (ToRegisters ? !isRegister(M.To) : !isRegister(M.From)))
      return false;
    // A register that is filled from memory can serve as scratch until then.
    if (!ToRegisters && isRegister(M.To))
      return false;
    transfer(M.Value, M.From, M.To);
    if (M.From != None)
      --Readers[M.From];
    if (isRegister(M.To))
      Settled.push_back(M);
    return true;
  });
  return Pending.size() != Before;
}

/// Loads as many words as there are free registers, to be stored next.
bool Shuffler::copyBetweenWords() {
  auto IsCopy = [](const Move &M) {
    return !isRegister(M.From) && !isRegister(M.To);
  };
  if (llvm::none_of(Pending, IsCopy))
    return false;
  if (!unreadRegisters()) {
    Reg Victim = llvm::countr_zero(Context.Usable);
    auto Own = llvm::find_if(Settled, [&](Move M) { return M.To == Victim; });
    if (Own != Settled.end()) {
      Pending.push_back({Own->Value, Victim, Victim});
      ++Readers[Victim];
      Settled.erase(Own);
    }
    setAside(Victim, None);
  }
  RegSet Free = unreadRegisters();
  bool Loaded = false;
  for (Move &M : Pending) {
    if (!Free || !IsCopy(M) || Readers.lookup(M.To))
      continue;
    Reg Scratch = llvm::countr_zero(Free);
    Free &= ~regBit(Scratch);
    transfer(M.Value, M.From, Scratch);
    if (M.From != None)
      --Readers[M.From];
    ++Readers[M.From = Scratch];
    Loaded = true;
  }
  if (Loaded)
    return true;
  // Every copy waits for a word that is still to be read. Its reader may be a
  // register that is free already; otherwise the word is set aside.
  Place Blocked = llvm::find_if(Pending, IsCopy)->To;
  Reg Scratch = llvm::countr_zero(Free);
  setAside(Blocked, Scratch);
  return true;
}

void Shuffler::breakCycle() {
  Place Blocked = llvm::find_if(Pending, [](const Move &M) {
                    return isRegister(M.To);
                  })->To;
  RegSet Free = unreadRegisters();
  setAside(Blocked, Free ? Place(llvm::countr_zero(Free)) : None);
}

void Shuffler::run(const Homes &From, const Homes &To) {
  collect(From, To);
  while (!Pending.empty()) {
    if (moveWhatIsReady(false) || copyBetweenWords() || moveWhatIsReady(true))
      continue;
    breakCycle();
  }
  for (uint32_t Slot : Borrowed)
    Words.release(Slot);
}

void codegen::shuffle(const AllocationContext &Context, const Homes &From,
                      const Homes &To, SpillWords &Words,
                      std::vector<MInst> &Code) {
  Shuffler(Context, Words, Code).run(From, To);
}
