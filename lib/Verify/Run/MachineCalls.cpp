//===- MachineCalls.cpp - The generator, and code outside the file --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Machine.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace maskpass::binary;

namespace maskpass::verify {
namespace {

constexpr Reg FirstSaved = 4, LastSaved = 11, Scratch = 12;
constexpr uint32_t MaxCopyBytes = 1 << 20;

} // namespace

bool Machine::isGenerator(uint32_t Address) const {
  return (Options.Rng != RngKind::Call && Address == Options.RngData) ||
         (Options.Rng == RngKind::Polling && Address == Options.RngStatus);
}

std::optional<Word> Machine::readGenerator(uint32_t Address, unsigned Bytes) {
  if (!isGenerator(Address))
    return std::nullopt;
  const uint32_t Keep = maskTrailingOnes<uint32_t>(8 * Bytes);
  const bool Polled = Options.Rng == RngKind::Polling;
  if (Polled && Address == Options.RngStatus) {
    const bool Ready =
        Chosen.ReadyAtOnce || GeneratorState != Generator::Drained;
    GeneratorState = Ready ? Generator::Ready : Generator::Waiting;
    return Word::constant(Keep & (Ready ? Options.RngReady : 0));
  }
  if (Polled && GeneratorState != Generator::Ready)
    report(Status::Flawed, Problem::Randomness,
           "the generator is read without waiting until it is ready");
  GeneratorState = Generator::Drained;
  return Graph.mask(Graph.random(), Keep);
}

/// memcpy, memmove, memset and their EABI forms.
void Machine::copyPublic(StringRef Name) {
  const bool Clears = Name.contains("memclr"), Sets = Name.contains("memset");
  const bool SizeFirst = Clears || (Sets && Name.starts_with("__aeabi"));
  const uint32_t To = Graph.value(Registers[0]);
  const uint32_t Size = Graph.value(Registers[SizeFirst ? 1 : 2]);
  const uint32_t From = Graph.value(Registers[SizeFirst ? 2 : 1]);
  if (Size > MaxCopyBytes)
    return goAstray(Name + " is called for " + Twine(Size) + " bytes");

  if (Size != 0 && (Storage.followsNull(To) ||
                    (!Clears && !Sets && Storage.followsNull(From))))
    return goAstray(Name + " is handed a null pointer");

  std::vector<Word> Bytes(Size, Word::constant(Clears ? 0 : From));
  for (uint32_t At = 0; At < Size && !Clears && !Sets; ++At) {
    Bytes[At] = Storage.read(From + At, 1);
    Reads.load(From + At, 1, Bytes[At], originOf(1));
    if (!Graph.isPublic(Bytes[At]))
      return stop(Status::Undecided, Problem::Unsupported,
                  "shares pass through " + Name + ", which is not in the file");
  }
  for (uint32_t At = 0; At < Size; ++At)
    Storage.write(To + At, 1, Bytes[At]);
}

void Machine::divideWide(bool Signed) {
  const auto Pair = [&](Reg Low) {
    return Make_64(Graph.value(Registers[Low + 1]),
                   Graph.value(Registers[Low]));
  };
  const uint64_t A = Pair(0), B = Pair(2);
  if (B == 0)
    return goAstray("the function divides by zero");
  const uint64_t Quotient = !Signed            ? A / B
                            : int64_t(B) == -1 ? -A
                                               : int64_t(A) / int64_t(B);
  const uint64_t Remainder = A - Quotient * B;
  for (const auto &[R, Value] :
       enumerate(std::array{Lo_32(Quotient), Hi_32(Quotient), Lo_32(Remainder),
                            Hi_32(Remainder)}))
    Registers[R] = Word::constant(Value);
}

void Machine::callOutside(StringRef Name) {
  const bool IsGenerator = Name == "mask_random";
  // Residue is no flaw in hand-written code, but these may be arguments.
  for (Reg R = 0; R < FirstSaved && Graph.Asked.HandWritten && !IsGenerator;
       ++R)
    if (!Graph.isPublic(Registers[R]))
      return stop(Status::Undecided, Problem::Unsupported,
                  Name + " is not in the file, and is called while " +
                      registerName(R) + " holds a word that is not public",
                  {Registers[R].node()});
  // The callee may save any register on the stack, and leaves it there.
  for (Reg R = 0; R < NumRegs; ++R) {
    const bool Saved = (R >= FirstSaved && R <= LastSaved) || R >= S0 + 16;
    if (Graph.isPublic(Registers[R]) || (IsGenerator && !Saved))
      continue;
    if (Graph.Asked.Leakage == Model::Transition || !IsGenerator)
      report(Status::Flawed, Problem::Residue,
             Name + " is called while " + registerName(R) +
                 " holds a word that is not public, which it may save on the "
                 "stack",
             {Registers[R].node()});
  }
  jumpTo(Registers[LR]);

  if (Name == "__aeabi_uldivmod" || Name == "__aeabi_ldivmod")
    return divideWide(Name == "__aeabi_ldivmod");
  if (Name == "memcpy" || Name == "memmove" || Name == "memset" ||
      Name.starts_with("__aeabi_mem"))
    return copyPublic(Name);
  if (Name.starts_with("__aeabi_") || Name == "abort" ||
      Name.starts_with("__assert") || Name == "__stack_chk_fail")
    return goAstray("it calls " + Name + ", which is not modelled");
  if (!IsGenerator) {
    for (Reg R = 0; R < FirstSaved; ++R)
      if (Graph.Asked.HandWritten && Storage.isShare(Graph.value(Registers[R])))
        return stop(Status::Undecided, Problem::Unsupported,
                    Name + " is not in the file, and may be handed shares");
    Result.Assumptions.insert(
        (Name + " touches no share and changes nothing that is read later")
            .str());
  }

  // What the callee does to the ports and buses is not known, so they are taken
  // to keep their words: it can only come between two of them.
  for (Reg R = 0; R < S0 + 16; ++R)
    if (R < FirstSaved || R == Scratch || R >= S0)
      writeRegister(R, {});
  if (IsGenerator)
    writeRegister(0, Graph.random());
}

} // namespace maskpass::verify
