//===- CodeSize.cpp - Holds an entry to -Os, -Oz and its budget -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The passes guess at sizes before there are spills and separators, and
/// a loop may well take more bytes than its passes written out. So where size
/// is asked for, the entry is compiled and assembled for each goal, and the
/// results decide:
///
///   goal       bytes   cycles
///   Speed      4,578    7,302     -O2 takes this, without trying
///   Size       1,838    9,777     -Os, which weighs it against the first
///   MinSize    1,416   24,809     -Oz, as the smallest of the three

#include "EntryGroup.h"
#include "Platform.h"

#include "maskpass/CodeGen/Thumb2.h"
#include "maskpass/Support/Compat.h"
#include "maskpass/Target/Costs.h"

#include "llvm/ADT/Statistic.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Debug.h"
#include "llvm/Target/TargetMachine.h"

#include <cmath>

#define DEBUG_TYPE "code-size"

STATISTIC(NumTrials, "Entries compiled only to be measured");

using namespace llvm;

namespace maskpass {
namespace {

/// The code and constants that Assembly gives on the core of Source.
Expected<uint64_t> assembledBytes(StringRef Assembly,
                                  const llvm::Function &Source) {
  const Triple Machine(Source.getParent()->getTargetTriple());
  const compat::TripleArgument Name(Source.getParent()->getTargetTriple());
  Triple Looked = Machine;
  std::string Why;
  const llvm::Target *Arm = TargetRegistry::lookupTarget("", Looked, Why);
  if (!Arm || !Arm->hasMCAsmParser())
    return createStringError("no assembler for " + Machine.str());
  const std::unique_ptr<TargetMachine> Assembler(Arm->createTargetMachine(
      Name, Source.getFnAttribute("target-cpu").getValueAsString(),
      Source.getFnAttribute("target-features").getValueAsString(), {},
      std::nullopt));

  LLVMContext Context;
  // An error is reported when the entry's own assembly meets it.
  Context.setDiagnosticHandlerCallBack([](const DiagnosticInfo *, void *) {});
  Module Alone("", Context);
  Alone.setTargetTriple(Name);
  Alone.setDataLayout(Assembler->createDataLayout());
  Alone.setModuleInlineAsm(Assembly);
  SmallString<0> Bytes;
  raw_svector_ostream Stream(Bytes);
  legacy::PassManager Passes;
  if (Assembler->addPassesToEmitFile(Passes, Stream, nullptr,
                                     CodeGenFileType::ObjectFile))
    return createStringError("no object files for " + Machine.str());
  Passes.run(Alone);

  auto Object = object::ObjectFile::createObjectFile({Bytes, ""});
  if (!Object)
    return Object.takeError();
  uint64_t Total = 0;
  for (const object::SectionRef &Section : (*Object)->sections())
    Total += Section.isBerkeleyText() ? Section.getSize() : 0;
  return Total;
}

/// One way to compile an entry, and what it gives.
struct Trial {
  SizeGoal Goal;
  std::optional<uint32_t> Budget;
  uint64_t Bytes;
  double Cycles;
};

Expected<Trial> assemble(MaskedEntry &E, ArrayRef<unsigned> Bodies) {
  const Entry &Source = *E.Source;
  // The shares of secret globals are not in the module yet.
  const Platform Conventions =
      expectedToOptional(platformOf(E)).value_or(Platform());
  Expected<ThumbCode> Code = emitThumb(E.Code, Conventions, Bodies);
  if (!Code)
    return Code.takeError();
  Expected<uint64_t> Bytes = assembledBytes(Code->Assembly, *Source.Source);
  if (!Bytes)
    return Bytes.takeError();
  return Trial{Source.Goal, Source.Options.CodeBudget, *Bytes, Code->Cycles};
}

Expected<Trial> compile(Frontend &Front, ArrayRef<Entry> Sources) {
  std::vector<MaskedEntry> Entries(Sources.size());
  for (auto [E, Source] : zip_equal(Entries, Sources))
    E.Source = &Source;
  if (Sources.size() > 1) {
    const std::vector<MaskedEntry *> Members(
        make_pointer_range(Entries).begin(), make_pointer_range(Entries).end());
    if (!translateTogether(Front, Members))
      return createStringError("an entry is refused");
    Expected<EntryGroup> Group = EntryGroup::stage(Members);
    if (!Group)
      return Group.takeError();
    return assemble(Group->Whole, Group->Bodies);
  }
  if (Error Failure = Front.translate(Sources[0], Entries[0]))
    return Failure;
  if (Error Failure = runStages(Entries[0]))
    return Failure;
  return assemble(Entries[0], {});
}

/// Nothing if an entry is refused that way.
std::optional<Trial> measure(Frontend &Front, ArrayRef<Entry *> Group,
                             SizeGoal Goal, std::optional<uint32_t> Budget) {
  std::vector<Entry> Sources;
  for (const Entry *Asked : Group) {
    Entry &Source = Sources.emplace_back(*Asked);
    Source.Goal = Goal;
    Source.Options.CodeBudget = Budget;
    Source.Options.PrintAfter.clear();
  }
  NumTrials += Sources.size();
  std::optional<Trial> Result = expectedToOptional(compile(Front, Sources));
  LLVM_DEBUG(if (Result) dbgs()
             << Sources[0].Name << ": goal " << unsigned(Goal) << " takes "
             << Result->Bytes << " bytes and " << uint64_t(Result->Cycles)
             << " cycles\n");
  return Result;
}

/// Lowers the budget that the passes see until the code keeps to the user's.
std::optional<Trial> withinBudget(Frontend &Front, ArrayRef<Entry *> Group,
                                  SizeGoal Goal) {
  constexpr unsigned Halvings = 4;
  const std::optional<uint32_t> Budget = Group[0]->Options.CodeBudget;
  std::optional<Trial> Best = measure(Front, Group, Goal, Budget);
  if (!Best || !Budget.value_or(0) || Best->Bytes <= *Budget)
    return Best;
  std::optional<Trial> Rolled = measure(Front, Group, Goal, 0);
  if (!Rolled || Rolled->Bytes >= Best->Bytes)
    return Best;
  Best = Rolled;
  uint32_t Fits = 0, Exceeds = *Budget;
  for (unsigned Step = 0; Step < Halvings && Best->Bytes < *Budget; ++Step) {
    const uint32_t Middle = (Fits + Exceeds) / 2;
    const std::optional<Trial> Next = measure(Front, Group, Goal, Middle);
    const bool Within = Next && Next->Bytes <= *Budget;
    (Within ? Fits : Exceeds) = Middle;
    if (Within && Next->Cycles < Best->Cycles)
      Best = Next;
  }
  return Best;
}

/// Whether the entry as Asked for prefers Smaller, which was compiled for a
/// goal nearer to its own, to Faster.
bool prefers(const Entry &Asked, const Trial &Smaller, const Trial &Faster) {
  if (Smaller.Bytes >= Faster.Bytes)
    return false;
  auto Price = [](const Trial &T) {
    return std::pow(double(T.Bytes), MaskingCosts::ByteWorth) * T.Cycles;
  };
  const uint64_t Budget = Asked.Options.CodeBudget.value_or(UINT32_MAX);
  return Asked.Goal == SizeGoal::MinSize || Faster.Bytes > Budget ||
         Price(Smaller) <= Price(Faster);
}

} // namespace

bool isHeldToSize(const Entry &E) {
  return (E.Goal != SizeGoal::Speed || E.Options.CodeBudget.value_or(0)) &&
         targetOf(*E.Source).Thumb2;
}

void settleSize(Frontend &Front, ArrayRef<Entry *> Group) {
  const Entry &Asked = *Group[0];
  if (!isHeldToSize(Asked))
    return;
  std::optional<Trial> Best;
  for (SizeGoal Goal : {SizeGoal::Speed, SizeGoal::Size, SizeGoal::MinSize}) {
    if (Goal > Asked.Goal)
      break;
    const std::optional<Trial> Next = withinBudget(Front, Group, Goal);
    if (Next && (!Best || prefers(Asked, *Next, *Best)))
      Best = Next;
  }
  if (!Best)
    return;
  for (Entry *E : Group) {
    E->Goal = Best->Goal;
    E->Options.CodeBudget = Best->Budget;
  }
}

} // namespace maskpass
