//===- Executor.cpp - Runs a function on symbolic shares ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Executor.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace maskpass::binary;

namespace maskpass::verify {

Executor::Executor(Trace &Graph, const Image &File,
                   const binary::Lifter &Lifter, const Scenario &Chosen)
    : Graph(Graph), File(File), Isa(File.instructionSet()), Lifter(Lifter),
      Core(*Graph.Asked.Processor), Chosen(Chosen),
      Options(Graph.Asked.Entry.Options), Storage(Graph, File, Chosen),
      Reads(Graph, File, Storage), Condition(Graph), Leaks(Graph) {
  Words[AllOnes] = TracedWord::constant(~0u);
  for (const ImageSymbol &Symbol : File.symbols())
    if (!Symbol.Defined || Symbol.Name == "mask_random")
      Outside[Symbol.Address] = Symbol.Name;
}

void Executor::report(Status Severity, Problem Kind, const Twine &Message,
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

void Executor::stop(Status Severity, Problem Kind, const Twine &Message,
                    ArrayRef<NodeId> About) {
  if (!std::exchange(Stopped, true))
    report(Severity, Kind, Message, About);
}

void Executor::goAstray(const Twine &Message) {
  Result.WentAstray |= !Stopped;
  stop(Status::Undecided, Problem::Unsupported, Message);
}

const Instruction *Executor::fetch() {
  if (!Sites.empty()) {
    const SiteId Likely = Sites[Graph.Site].Successor;
    if (const Instruction *I = Sites[Likely].What;
        I->Address == Next && I->In == NextMode) {
      Graph.Site = Likely;
      return I;
    }
  }
  const uint64_t Key = Make_64(NextMode, Next);
  auto Known = SiteNumbers.find(Key);
  if (Known == SiteNumbers.end()) {
    const Section *Home = File.sectionAt(Next);
    if (!Home || !Home->Executable || Sites.size() == Trace::MaxSites) {
      goAstray("control reaches " + File.describe(Next) + ", which is no code");
      return nullptr;
    }
    Expected<Instruction> I = Lifter.lift(File.bytesAt(Next), Next, NextMode);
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
    Known = SiteNumbers.try_emplace(Key, Sites.size()).first;
    SiteState &Added = Sites.emplace_back();
    Added.Moves.resize(I->Operations.size());
    Added.What = &Graph.Code.emplace_back(std::move(*I));
  }
  Sites[Graph.Site].Successor = Known->second;
  return &Graph.Code[Graph.Site = Known->second];
}

std::optional<uint32_t> Executor::publicValue(TracedWord W, StringRef Use) {
  if (Graph.isPublic(W))
    return Graph.value(W);
  stop(Status::Flawed, Problem::Timing,
       Use + " depends on a word that is not public", {W.node()});
  return std::nullopt;
}

void Executor::jumpTo(TracedWord Target) {
  if (const auto Address = publicValue(Target, "the target of a jump"))
    Next = *Address & ~Isa.codeTag();
}

void Executor::jumpIf(const Operation &Op) {
  const bool Taken = (publicValue(read(Op.B), "a branch") == 0u) ==
                     (Op.Code == Opcode::JumpIfZero);
  Sites[Graph.Site].Directions |= 1 << Taken;
  if (Taken)
    jumpTo(read(Op.A));
}

/// Whether all that a guard decides is which of two words a register holds.
static bool onlySelects(const Instruction &I) {
  return all_of(I.Operations, [](const Operation &Op) {
    const bool SetsFlag = Op.To >= FirstFlag && Op.To < FirstHidden;
    return Op.Code == Opcode::Unmodelled || (Op.computes() && !SetsFlag);
  });
}

bool Executor::passesGuard(const Instruction &I) {
  const TracedWord Source = Condition.sourceOf(I.Guard);
  if (I.SameTimeIfSkipped && !Graph.isPublic(Source) && onlySelects(I)) {
    Leaks.Guard = Source;
    return true;
  }
  publicValue(Source, "a condition");
  const bool Runs = Condition.satisfy(I.Guard);
  if (I.Flow != Instruction::Straight)
    Sites[Graph.Site].Directions |= 1 << Runs;
  return Runs && !Stopped;
}

void Executor::step(const Instruction &I) {
  Next = I.next();
  NextMode = I.After;
  if (!I.Guard.isAlways() && !passesGuard(I))
    return;
  for (const Event &E : I.Events)
    if (E.isBefore() && !E.isImplied())
      Leaks.drive(E.What, read({E.Keep, E.From}));

  for (unsigned Position = 0; Position < I.Operations.size(); ++Position) {
    const Operation &Op = I.Operations[Position];
    switch (Op.Code) {
    case Opcode::Load:
    case Opcode::Store:
      if (!transfer(I, Op))
        return;
      break;
    case Opcode::Jump:
      jumpTo(read(Op.A));
      break;
    case Opcode::JumpIfZero:
    case Opcode::JumpIfNotZero:
      jumpIf(Op);
      break;
    case Opcode::Trap:
      return goAstray("the function traps");
    case Opcode::HostCall:
    case Opcode::Unmodelled:
      return stop(Status::Undecided, Problem::Unsupported,
                  "the effect of this instruction is not modelled");
    default:
      compute(I, Position, Sites[Graph.Site].Moves[Position]);
    }
  }
  Leaks.Guard = {};
}

void Executor::checkReturn() {
  const auto Leaves = [&](SiteId At, const Twine &Where, TracedWord Value) {
    Result.Findings.push_back(Graph.finding(
        Status::Flawed, Problem::Residue, At,
        "at return, a word that is not public is left in " + Where,
        {Value.node()}));
  };
  for (Location R = 0; R < endOfRegisters(); ++R)
    if (!Graph.isPublic(Words[R]))
      Leaves(Graph.Site, Isa.registerName(R), Words[R]);
  for (Location Flag = FirstFlag; Flag < FirstFlag + NumFlags; ++Flag)
    for (const TracedWord From : Condition.sourcesOf(Flag))
      Leaves(Graph.Site, "the flags", From);
  for (const auto &[Source, Value] : enumerate(Leaks.latches()))
    if (!Graph.isPublic(Value))
      Leaves(Graph.Site, StringRef(Core.Sources[Source].Description), Value);
  for (const SymbolicMemory::Residue &Left : Storage.residue()) {
    const uint32_t Depth = SymbolicMemory::StackTop - Left.Address;
    Leaves(Left.StoredAt,
           Depth <= SymbolicMemory::StackBytes
               ? "the stack, " + utostr(Depth) + " bytes below sp"
               : std::string("public memory"),
           Left.Value);
  }
}

void Executor::checkPointers() {
  for (const SymbolicMemory::StrayPointer &Stray : Storage.strayPointers())
    Result.Findings.push_back(Graph.finding(
        Status::Undecided, Problem::Unsupported, Stray.StoredAt,
        "the shares of the secret pointer " + Stray.Name +
            " are left neither null nor pointing at the shares of one secret"));
}

Execution Executor::run(uint32_t Entry) {
  Next = Entry;
  if (Storage.obstacle().empty())
    passArguments();
  else
    stop(Status::Undecided, Problem::Unsupported, Storage.obstacle());

  bool Jumped = true;
  while (!Stopped && Next != Caller) {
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
      Result.Branches.try_emplace(State.What->Address, Graph.placeOf(Site), 0)
          .first->second.second |= State.Directions;
  return std::move(Result);
}

} // namespace maskpass::verify
