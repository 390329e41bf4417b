//===- Thumb.cpp - Thumb-2 code for a shared program ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Thumb/Thumb.h"
#include "Allocate.h"
#include "Frame.h"
#include "Offsets.h"
#include "Polls.h"
#include "Print.h"
#include "Routines.h"
#include "Select.h"
#include "Separate.h"

#include "maskpass/Sharing/Sharing.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"

#include <set>

using namespace maskpass;
using namespace maskpass::thumb;

static llvm::Error checkName(llvm::StringRef Name) {
  auto IsUnsafe = [](unsigned char C) {
    return C < ' ' || C == 0x7f || C == '"' || C == '\\';
  };
  if (!Name.empty() && llvm::none_of(Name, IsUnsafe))
    return llvm::Error::success();
  return llvm::make_error<MaskError>(
      0, "masked code cannot refer to the symbol '" + Name +
             "'; give it a name without quotes, backslashes or control "
             "characters");
}

static RegSet usableRegisters(const Target &Machine,
                              const Platform &Conventions) {
  RegSet Usable = 0x1fff | regBit(LR);
  if (Machine.ReservesR9 || Conventions.ReservesR9)
    Usable &= ~regBit(9);
  if (Conventions.ReservesR11)
    Usable &= ~regBit(11);
  if (Machine.KeepsFramePointer)
    Usable &= ~regBit(FramePointer);
  return Usable;
}

static llvm::Expected<std::vector<MFunction>> selectAll(const Program &P) {
  std::vector<MFunction> All;
  std::set<GadgetCall> Gadgets;
  for (auto [Index, F] : llvm::enumerate(P.Functions)) {
    llvm::Expected<MFunction> Selected = selectInstructions(P, Index);
    if (!Selected)
      return Selected.takeError();
    if (hasPrimedProducts(P))
      drawAhead(*Selected, P);
    All.push_back(std::move(*Selected));
    for (const Block &B : F.Blocks)
      for (ValueId V : B.Insts)
        if (F[V].Code == Op::Gadget)
          Gadgets.insert(F[V].call());
  }
  for (GadgetCall Call : Gadgets)
    for (MFunction &Routine : buildRoutines(P, Call))
      All.push_back(std::move(Routine));
  for (const MFunction &F : All) {
    std::vector<std::string> Names = F.Symbols;
    Names.push_back(F.Name);
    for (const CallSite &Site : F.Calls)
      Names.push_back(Site.Callee);
    for (const std::string &Name : Names)
      if (llvm::Error Problem = checkName(Name))
        return Problem;
  }
  return All;
}

namespace {

/// Finishes callees before their callers, which wipe the stack that they use.
class Finisher {
public:
  Finisher(const Program &P, std::vector<MFunction> &All, RegSet Usable)
      : P(P), Usable(Usable) {
    for (MFunction &F : All)
      Unfinished[F.Name] = &F;
    countRuns(All[0]);
  }

  /// Returns how deep the stack gets in a call of that function.
  uint32_t finish(llvm::StringRef Name);
  bool isCalled(llvm::StringRef Name) const { return Depths.count(Name); }

private:
  void countRuns(const MFunction &Entry);

  const Program &P;
  RegSet Usable;
  llvm::StringMap<MFunction *> Unfinished;
  llvm::StringMap<uint32_t> Depths;
  /// For one call of the entry: calls of each function, and instructions.
  llvm::StringMap<double> Runs;
  double Instructions = 1;
};

} // namespace

void Finisher::countRuns(const MFunction &Entry) {
  llvm::SetVector<const MFunction *> CalleesFirst;
  auto Visit = [&](auto &Self, const MFunction *F) -> void {
    for (const CallSite &Site : F->Calls)
      if (!Site.Foreign && !CalleesFirst.count(Unfinished[Site.Callee]))
        Self(Self, Unfinished[Site.Callee]);
    CalleesFirst.insert(F);
  };
  Visit(Visit, &Entry);
  Runs[Entry.Name] = 1;
  for (const MFunction *F : llvm::reverse(CalleesFirst)) {
    for (const MBlock &B : F->Blocks) {
      double BlockRuns = Runs[F->Name] * B.Weight;
      Instructions += BlockRuns * B.Insts.size();
      for (const MInst &I : B.Insts)
        if (I.Code == Opc::Call)
          Runs[F->Calls[I.Imm].Callee] += BlockRuns;
    }
  }
}

uint32_t Finisher::finish(llvm::StringRef Name) {
  if (auto Known = Depths.find(Name); Known != Depths.end())
    return Known->second;
  MFunction &F = *Unfinished.lookup(Name);
  for (const CallSite &Site : F.Calls)
    if (!Site.Foreign)
      F.Stack.Below = std::max(F.Stack.Below, finish(Site.Callee));
  if (Hazards(F, P.Options).matter())
    F.Stack[Area::Quiet] = 4;

  // The search for better orders is spent where the time goes.
  constexpr double Moves = 150000;
  double Effort = Moves * Runs[Name] / Instructions;
  MFunction Selected = F;
  allocate(F, P.Options, Usable, Effort);
  if (!reachesSpills(F)) {
    F = std::move(Selected);
    allocate(F, P.Options, Usable & ~regBit(LR), Effort);
  }
  layOutFrame(F, P, Usable);
  separate(F, P.Options, Usable);
  if (!P.Machine.ForSize)
    alignPolls(F);
  return Depths[Name] = F.Stack.totalBytes() + F.Stack.Below;
}

llvm::Expected<ThumbCode> maskpass::emitThumb(Program &P,
                                              const Platform &Conventions) {
  expandGadgets(P, [&](GadgetCall Call) { return hasRoutine(P, Call); });
  if (P.Options.RotateShares)
    for (Function &F : P.Functions)
      offsetShares(P, F);
  llvm::Expected<std::vector<MFunction>> All = selectAll(P);
  if (!All)
    return All.takeError();

  RegSet Usable = usableRegisters(P.Machine, Conventions);
  Finisher Functions(P, *All, Usable);
  ThumbCode Code;
  Code.StackBytes = Functions.finish(P.Functions[0].Name);

  Printer Out(P, Conventions, Usable, Code.Assembly);
  std::set<std::string> Referenced;
  for (const MFunction &F : *All) {
    if (!Functions.isCalled(F.Name))
      continue;
    Out.function(F);
    Referenced.insert(F.Symbols.begin(), F.Symbols.end());
  }
  for (unsigned Index = 0; Index < P.Tables.size(); ++Index)
    if (Referenced.count(tableName(P, Index)))
      Out.table(Index);
  Code.Lines = std::move(Out.Lines);
  return Code;
}
