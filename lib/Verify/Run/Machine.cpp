//===- Machine.cpp - Runs a function on symbolic shares -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Machine.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace maskpass::binary;

namespace maskpass::verify {
namespace {

constexpr uint32_t ReturnAddress = 0x5ffffff0;
constexpr unsigned ArgumentRegisters = 4, FpuArgumentRegisters = 16;

} // namespace

Machine::Machine(Trace &Graph, const Image &File, const Decoder &Thumb,
                 const Scenario &Chosen)
    : Graph(Graph), File(File), Thumb(Thumb), Chosen(Chosen),
      Options(Graph.Asked.Entry.Options), Storage(Graph, File, Chosen),
      Reads(Graph, File, Storage) {
  for (const ImageSymbol &Symbol : File.symbols())
    if (!Symbol.Defined || Symbol.Name == "mask_random")
      Outside[Symbol.Address] = Symbol.Name;
  if (Graph.Asked.Leakage != Model::Transition)
    return;
  const TargetInfo &Processor = *Graph.Asked.Processor;
  WatchesRegisters = Processor.has(LeakSource::Register);
  WatchesMemory = Processor.has(LeakSource::MemoryWord);
  for (unsigned Event = 0; Event < Driven.size(); ++Event)
    for (unsigned Source = 0; Source < NumLeakSources; ++Source)
      if (Processor.Sources[Source].Instances == LeakSourceInfo::Single &&
          Processor.drives(LeakEvent(Event), LeakSource(Source)))
        Driven[Event].push_back(LeakSource(Source));
}

void Machine::report(Status Severity, Problem Kind, const Twine &Message,
                     ArrayRef<NodeId> About) {
  if (Graph.Code.empty()) {
    Result.Findings.push_back({Severity, Kind, {}, {}, Message.str(), {}});
    return;
  }
  const auto Same = [&](const Finding &F) {
    return F.Kind == Kind && F.Where->Address == Graph.Code[Graph.Site].Address;
  };
  if (none_of(Result.Findings, Same))
    Result.Findings.push_back(
        Graph.finding(Severity, Kind, Graph.Site, Message, About));
}

void Machine::stop(Status Severity, Problem Kind, const Twine &Message,
                   ArrayRef<NodeId> About) {
  if (!std::exchange(Stopped, true))
    report(Severity, Kind, Message, About);
}

void Machine::goAstray(const Twine &Message) {
  Result.WentAstray |= !Stopped;
  stop(Status::Undecided, Problem::Unsupported, Message);
}

/// Takes the lowest run of registers that is not yet Taken.
void Machine::passInFpu(ArrayRef<uint32_t> Words, bool Even, uint32_t &Taken) {
  for (unsigned First = 0; First + Words.size() <= FpuArgumentRegisters;
       First += Even ? 2 : 1) {
    const uint32_t Run = maskTrailingOnes<uint32_t>(Words.size()) << First;
    if ((Taken & Run) != 0)
      continue;
    Taken |= Run;
    for (const uint32_t Value : Words)
      Registers[S0 + First++] = Word::constant(Value);
    return;
  }
  stop(Status::Undecided, Problem::Unsupported,
       "its floating-point parameters do not all fit in registers");
}

void Machine::passArguments() {
  std::vector<uint32_t> Words;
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
      Words.resize(alignTo(Words.size(), P.Even ? 2 : 1));
      append_range(Words, Own);
    } else if (P.isPassed()) {
      Words.push_back(IsFixed ? Fixed->second : Storage.addressOf(Position));
      if (P.What == Parameter::Secret && !Graph.Asked.Packed.count(Position))
        Words.push_back(Storage.strideOf(Position));
    }
  }
  for (const auto &[Index, Value] : enumerate(Words)) {
    if (Index < ArgumentRegisters)
      Registers[Index] = Word::constant(Value);
    else
      Storage.write(Memory::StackTop + 4 * (Index - ArgumentRegisters), 4,
                    Word::constant(Value));
  }
  Registers[SP] = Word::constant(Memory::StackTop);
  Registers[LR] = Word::constant(ReturnAddress | 1);
}

const Instruction *Machine::fetch() {
  if (!Sites.empty()) {
    const SiteId Likely = Sites[Graph.Site].Successor;
    if (Graph.Code[Likely].Address == Next)
      return &Graph.Code[Graph.Site = Likely];
  }
  auto Known = SiteNumbers.find(Next);
  if (Known == SiteNumbers.end()) {
    const Section *Home = File.sectionAt(Next);
    if (!Home || !Home->Executable || Sites.size() == Trace::MaxSites) {
      goAstray("control reaches " + File.describe(Next) + ", which is no code");
      return nullptr;
    }
    Expected<Instruction> I = Thumb.decode(File.bytesAt(Next), Next);
    if (!I || File.isUnresolved(Next)) {
      const std::string Why =
          I ? "unknown kind of relocation" : toString(I.takeError());
      Result.Findings.push_back({Status::Undecided,
                                 Problem::Unsupported,
                                 std::nullopt,
                                 Place{Next, ""},
                                 Why,
                                 {}});
      Stopped = true;
      return nullptr;
    }
    if (I->Target != 0)
      I->Text =
          I->Text.substr(0, I->Text.rfind("0x")) + File.describe(I->Target);
    Known = SiteNumbers.try_emplace(Next, Sites.size()).first;
    Graph.Code.push_back(std::move(*I));
    Sites.emplace_back();
  }
  Sites[Graph.Site].Successor = Known->second;
  return &Graph.Code[Graph.Site = Known->second];
}

/// A word that is public only if the condition is.
Word Machine::sourceOf(Condition Test) {
  Word All;
  const auto Add = [&](const FlagSource &Source,
                       std::initializer_list<Condition> Readers) {
    if (!is_contained(Readers, Condition(unsigned(Test) & ~1u)))
      return;
    for (const Word Each : {Source.A, Source.B})
      if (!Graph.isPublic(Each))
        All = Graph.isPublic(All) ? Each : Graph.mix(All, Each);
  };
  using C = Condition;
  Add(SignAndZero, {C::Eq, C::Mi, C::Hi, C::Ge, C::Gt});
  Add(Carry, {C::Cs, C::Hi});
  Add(Overflow, {C::Vs, C::Ge, C::Gt});
  return All;
}

bool Machine::holds(Condition Test) {
  publicValue(sourceOf(Test), "a condition");
  return Flags.satisfy(Test);
}

/// False if the instruction is skipped.
bool Machine::enterFromBlock(const Instruction &I) {
  const bool Else = (BlockElses & 1) != 0;
  --BlockLength;
  BlockElses >>= 1;
  // Such an instruction takes one cycle, whether it runs or not.
  if (I.Kind == Instruction::Compute && I.Flow == Instruction::Straight &&
      I.Cycles == 1 && I.Flags != Instruction::SetsFlags) {
    Guard = sourceOf(BlockTest);
    if (!Graph.isPublic(Guard))
      return true;
  }
  const bool Runs = holds(BlockTest) != Else;
  if (I.Flow != Instruction::Straight)
    Sites[Graph.Site].Directions |= 1 << Runs;
  return Runs && !Stopped;
}

std::optional<uint32_t> Machine::publicValue(Word W, StringRef Use) {
  if (Graph.isPublic(W))
    return Graph.value(W);
  stop(Status::Flawed, Problem::Timing,
       Use + " depends on a word that is not public", {W.node()});
  return std::nullopt;
}

void Machine::jumpTo(Word Target) {
  if (const auto Address = publicValue(Target, "the target of a jump"))
    Next = *Address & ~1u;
}

void Machine::branch(const Instruction &I) {
  if (I.Code == Opcode::BranchTable) {
    const auto Base = publicValue(readRegister(I.Base), "an address");
    const auto Index = publicValue(readRegister(I.Index), "a jump");
    if (Base && Index)
      if (const auto Entry =
              publicValue(load(*Base + *Index * I.Width, I.Width), "a jump"))
        Next = I.Address + 4 + 2 * *Entry;
    return;
  }
  Word Target = Word::constant(I.Target);
  bool Taken = true;
  if (I.Code == Opcode::BranchToRegister)
    Target = readRegister(I.Base);
  else if (I.Code == Opcode::Branch)
    Taken = I.Test == Condition::Always || holds(I.Test);
  else
    Taken = (publicValue(readRegister(I.Base), "a branch") == 0u) ==
            (I.Code == Opcode::BranchIfZero);
  if (I.Flow == Instruction::MayBranch)
    Sites[Graph.Site].Directions |= 1 << Taken;
  if (I.isCall())
    writeRegister(LR, Word::constant(I.next() | 1));
  if (Taken)
    jumpTo(Target);
}

void Machine::step(const Instruction &I) {
  Next = I.next();
  Registers[PC] = Word::constant(I.Address + 4);
  const bool InBlock = BlockLength != 0;
  Guard = {};
  if (InBlock && !enterFromBlock(I))
    return;

  switch (I.Code) {
  case Opcode::Opaque:
  case Opcode::Breakpoint:
    return stop(Status::Undecided, Problem::Unsupported,
                "the effect of this instruction is not modelled");
  case Opcode::Trap:
    return goAstray("the function traps");
  case Opcode::Nop:
    return;
  case Opcode::IfThen:
    BlockTest = I.Test;
    BlockLength = I.Guarded;
    BlockElses = I.ElseMask;
    return;
  case Opcode::Load:
  case Opcode::Store:
    return transfer(I);
  case Opcode::FloatMove:
    for (const auto &[To, From] : zip(I.Written, I.Transferred))
      writeRegister(To, readRegister(From), originOf(From));
    return;
  default:
    if (I.Kind != Instruction::Compute)
      return branch(I);
    compute(I, I.Flags == Instruction::SetsFlags ||
                   (I.Flags == Instruction::SetsFlagsOutsideIt && !InBlock));
  }
}

void Machine::checkReturn() {
  const auto Leaves = [&](SiteId At, const Twine &Where, Word Value) {
    Result.Findings.push_back(Graph.finding(
        Status::Flawed, Problem::Residue, At,
        "at return, a word that is not public is left in " + Where,
        {Value.node()}));
  };
  for (Reg R = 0; R < NumRegs; ++R)
    if (!Graph.isPublic(Registers[R]))
      Leaves(Graph.Site, registerName(R), Registers[R]);
  for (const FlagSource &Flag : {SignAndZero, Carry, Overflow})
    for (const Word From : {Flag.A, Flag.B})
      if (!Graph.isPublic(From))
        Leaves(Graph.Site, "the flags", From);
  for (const auto &[Source, Value] : enumerate(Latches))
    if (!Graph.isPublic(Value))
      Leaves(Graph.Site,
             StringRef(Graph.Asked.Processor->Sources[Source].Description),
             Value);
  for (const Memory::Residue &Left : Storage.residue()) {
    const uint32_t Depth = Memory::StackTop - Left.Address;
    Leaves(Left.StoredAt,
           Depth <= Memory::StackBytes
               ? "the stack, " + utostr(Depth) + " bytes below sp"
               : std::string("public memory"),
           Left.Value);
  }
}

void Machine::checkPointers() {
  for (const Memory::StrayPointer &Stray : Storage.strayPointers())
    Result.Findings.push_back(Graph.finding(
        Status::Undecided, Problem::Unsupported, Stray.StoredAt,
        "the shares of the secret pointer " + Stray.Name +
            " are left neither null nor pointing at the shares of one secret"));
}

Execution Machine::run(uint32_t Entry) {
  Next = Entry;
  if (Storage.obstacle().empty())
    passArguments();
  else
    stop(Status::Undecided, Problem::Unsupported, Storage.obstacle());

  bool Jumped = true;
  while (!Stopped && Next != ReturnAddress) {
    if (++Result.Instructions > Chosen.MaxInstructions ||
        Graph.size() > Trace::MaxNodes) {
      goAstray("the function has not returned after " +
               Twine(Result.Instructions - 1) + " instructions");
    } else if (Jumped && Outside.contains(Next)) {
      callOutside(Outside[Next]);
    } else if (const Instruction *I = fetch()) {
      step(*I);
      Jumped = Next != I->next();
    }
    if (!Storage.obstacle().empty())
      stop(Status::Undecided, Problem::Unsupported, Storage.obstacle());
  }

  Result.Returned = !Stopped;
  if (Result.Returned) {
    checkReturn();
    Storage.collectOutputs();
    checkPointers();
  }
  Result.TakenAsPublic = Reads.take();
  Result.Pointers = Storage.pointersSeen();
  for (const auto &[Site, State] : enumerate(Sites))
    if (State.Directions != 0)
      Result.Branches[Graph.Code[Site].Address] = {Graph.placeOf(Site),
                                                   State.Directions};
  return std::move(Result);
}

} // namespace maskpass::verify
