//===- ExecutorCalls.cpp - Calls, the generator and code outside the file -===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Executor.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace maskpass::binary;

namespace maskpass::verify {
namespace {

constexpr uint32_t MaxCopyBytes = 1 << 20;

std::optional<Helper> findInCLibrary(StringRef Name) {
  if (Name == "memcpy" || Name == "memmove")
    return Helper{Helper::Copy};
  if (Name == "memset")
    return Helper{Helper::Fill};
  if (Name == "abort" || Name.starts_with("__assert") ||
      Name == "__stack_chk_fail")
    return Helper{Helper::Unmodelled};
  return std::nullopt;
}

bool isCalleeSaved(const TargetInfo &Core, Location R) {
  const unsigned Count = Core.Registers.Count;
  return ((R < Count ? Core.Abi.CalleeSaved >> R
                     : Core.Abi.FloatCalleeSaved >> (R - Count)) &
          1) != 0;
}

bool isCallerSaved(const TargetInfo &Core, Location R) {
  return R < Core.Registers.Count ? (Core.Abi.CallerSaved >> R & 1) != 0
                                  : !isCalleeSaved(Core, R);
}

} // namespace

/// Takes the lowest run of registers that is not yet Taken.
void Executor::passInFpu(ArrayRef<uint32_t> Values, bool Even,
                         uint32_t &Taken) {
  for (unsigned First = 0; First + Values.size() <= Core.Abi.FloatArguments;
       First += Even ? 2 : 1) {
    const uint32_t Run = maskTrailingOnes<uint32_t>(Values.size()) << First;
    if ((Taken & Run) != 0)
      continue;
    Taken |= Run;
    for (const uint32_t Value : Values)
      Words[Core.Registers.Count + First++] = TracedWord::constant(Value);
    return;
  }
  stop(Status::Undecided, Problem::Unsupported,
       "its floating-point parameters do not all fit in registers");
}

void Executor::passArguments() {
  std::vector<uint32_t> Passed;
  uint32_t TakenInFpu = 0;
  const auto &Parameters = Graph.Asked.Entry.Interface.Parameters;
  for (const auto &[Position, P] : enumerate(Parameters)) {
    const auto Fixed = Graph.Asked.Fixed.Values.find(Position);
    const bool IsFixed = Fixed != Graph.Asked.Fixed.Values.end();
    if (P.What == Parameter::PublicValue) {
      const uint64_t Value = IsFixed ? Fixed->second : Chosen.DefaultValue;
      SmallVector<uint32_t> Own;
      for (uint32_t At = 0; At < std::clamp(P.Bytes, 1u, 4096u); At += 4)
        Own.push_back(At < 8 ? Value >> 8 * At : 0);
      if (P.InFpu) {
        passInFpu(Own, P.Even, TakenInFpu);
        continue;
      }
      Passed.resize(alignTo(Passed.size(), P.Even ? 2 : 1));
      append_range(Passed, Own);
    } else if (P.isPassed()) {
      Passed.push_back(IsFixed ? Fixed->second : Storage.addressOf(Position));
      if (P.What == Parameter::Secret && !Graph.Asked.Packed.count(Position))
        Passed.push_back(Storage.strideOf(Position));
    }
  }
  for (const auto &[Index, Value] : enumerate(Passed)) {
    if (Index < Core.Abi.Arguments)
      Words[argument(Index)] = TracedWord::constant(Value);
    else
      Storage.write(SymbolicMemory::StackTop + 4 * (Index - Core.Abi.Arguments),
                    4, TracedWord::constant(Value));
  }
  Words[Core.Abi.StackPointer] = TracedWord::constant(SymbolicMemory::StackTop);
  Words[Core.Abi.ReturnAddress] = TracedWord::constant(Caller | Isa.codeTag());
}

bool Executor::isGenerator(uint32_t Address) const {
  return (Options.Rng != RngKind::Call && Address == Options.RngData) ||
         (Options.Rng == RngKind::Polling && Address == Options.RngStatus);
}

std::optional<TracedWord> Executor::readGenerator(uint32_t Address,
                                                  unsigned Bytes) {
  if (!isGenerator(Address))
    return std::nullopt;
  const uint32_t Keep = maskTrailingOnes<uint32_t>(8 * Bytes);
  const bool Polled = Options.Rng == RngKind::Polling;
  if (Polled && Address == Options.RngStatus) {
    const bool Ready =
        Chosen.ReadyAtOnce || GeneratorState != Generator::Drained;
    GeneratorState = Ready ? Generator::Ready : Generator::Waiting;
    return TracedWord::constant(Keep & (Ready ? Options.RngReady : 0));
  }
  if (Polled && GeneratorState != Generator::Ready)
    report(Status::Flawed, Problem::Randomness,
           "the generator is read without waiting until it is ready");
  GeneratorState = Generator::Drained;
  return Graph.mask(Graph.random(), Keep);
}

void Executor::copyPublic(StringRef Name, Helper Called) {
  const bool Copies = Called.What == Helper::Copy;
  const uint32_t To = Graph.value(Words[argument(0)]);
  const uint32_t Size = Graph.value(Words[argument(Called.Size)]);
  const uint32_t From = Called.What == Helper::Clear
                            ? 0
                            : Graph.value(Words[argument(Called.Source)]);
  if (Size > MaxCopyBytes)
    return goAstray(Name + " is called for " + Twine(Size) + " bytes");

  if (Size != 0 &&
      (Storage.followsNull(To) || (Copies && Storage.followsNull(From))))
    return goAstray(Name + " is handed a null pointer");

  std::vector<TracedWord> Bytes(Size, TracedWord::constant(From));
  for (uint32_t At = 0; At < Size && Copies; ++At) {
    Bytes[At] = Storage.read(From + At, 1);
    Reads.load(From + At, 1, Bytes[At], Origins[argument(Called.Source)]);
    if (!Graph.isPublic(Bytes[At]))
      return stop(Status::Undecided, Problem::Unsupported,
                  "shares pass through " + Name + ", which is not in the file");
  }
  for (uint32_t At = 0; At < Size; ++At)
    Storage.write(To + At, 1, Bytes[At]);
}

void Executor::divideWide(bool Signed) {
  const auto Pair = [&](unsigned Low) {
    return Make_64(Graph.value(Words[argument(Low + 1)]),
                   Graph.value(Words[argument(Low)]));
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
    Words[argument(R)] = TracedWord::constant(Value);
}

/// False if the run cannot go on.
bool Executor::checkRegistersAtCall(StringRef Name, bool IsGenerator) {
  // Residue is no flaw in hand-written code, but these may be arguments.
  for (unsigned N = 0;
       N < Core.Abi.Arguments && Graph.Asked.HandWritten && !IsGenerator; ++N)
    if (const TracedWord Given = Words[argument(N)]; !Graph.isPublic(Given)) {
      stop(Status::Undecided, Problem::Unsupported,
           Name + " is not in the file, and is called while " +
               Isa.registerName(argument(N)) +
               " holds a word that is not public",
           {Given.node()});
      return false;
    }
  // The callee may save any register on the stack, and leaves it there.
  for (Location R = 0; R < endOfRegisters(); ++R) {
    if (Graph.isPublic(Words[R]) || (IsGenerator && !isCalleeSaved(Core, R)))
      continue;
    if (Graph.Asked.Leakage == Model::Transition || !IsGenerator)
      report(Status::Flawed, Problem::Residue,
             Name + " is called while " + Isa.registerName(R) +
                 " holds a word that is not public, which it may save on the "
                 "stack",
             {Words[R].node()});
  }
  return true;
}

void Executor::callOutside(StringRef Name) {
  const bool IsGenerator = Name == "mask_random";
  if (!checkRegistersAtCall(Name, IsGenerator))
    return;
  jumpTo(Words[Core.Abi.ReturnAddress]);

  if (!IsGenerator) {
    std::optional<Helper> Called = findInCLibrary(Name);
    if (!Called)
      Called = Isa.findHelper(Name);
    if (Called && Called->What == Helper::Unmodelled)
      return goAstray("it calls " + Name + ", which is not modelled");
    if (Called && (Called->What == Helper::Divide ||
                   Called->What == Helper::DivideSigned))
      return divideWide(Called->What == Helper::DivideSigned);
    if (Called)
      return copyPublic(Name, *Called);

    for (unsigned N = 0; N < Core.Abi.Arguments && Graph.Asked.HandWritten; ++N)
      if (Storage.isShare(Graph.value(Words[argument(N)])))
        return stop(Status::Undecided, Problem::Unsupported,
                    Name + " is not in the file, and may be handed shares");
    Result.Assumptions.insert(
        (Name + " touches no share and changes nothing that is read later")
            .str());
  }

  // What the callee does to the ports and buses is not known, so they are taken
  // to keep their words: it can only come between two of them.
  for (Location R = 0; R < endOfRegisters(); ++R)
    if (isCallerSaved(Core, R) && R != Core.Abi.ReturnAddress) {
      Words[R] = {};
      Origins[R] = nullptr;
    }
  if (IsGenerator)
    Words[Core.Abi.Result] = Graph.random();
}

} // namespace maskpass::verify
