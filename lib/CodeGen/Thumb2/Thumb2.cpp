//===- Thumb2.cpp - Thumb-2 code for a shared program ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/CodeGen/Thumb2.h"
#include "Offsets.h"
#include "Polls.h"
#include "Print.h"
#include "Select.h"

#include "maskpass/CodeGen/Estimate.h"
#include "maskpass/CodeGen/Lower.h"
#include "maskpass/Target/Cores.h"

#include "llvm/ADT/STLExtras.h"

#include <set>

using namespace maskpass;
using namespace maskpass::thumb2;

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

/// Offsets in the frame have to fit a signed word, with room for the rest.
static llvm::Error checkSlots(const Function &F) {
  uint64_t Bytes = 0;
  for (const Slot &Each : F.Slots)
    Bytes += Each.Bytes;
  if (Bytes <= 1u << 30)
    return llvm::Error::success();
  return llvm::make_error<MaskError>(
      0, "masked code needs over 1 GiB of stack in '" + F.Name + "'");
}

static RegSet usableRegisters(const Target &Machine,
                              const Platform &Conventions) {
  const TargetInfo &Core = coreOf(Machine);
  RegSet Usable = Core.Registers.Allocatable;
  if (Machine.ReservesR9 || Conventions.ReservesR9)
    Usable &= ~regBit(9);
  if (Conventions.ReservesR11)
    Usable &= ~regBit(11);
  if (Machine.KeepsFramePointer)
    Usable &= ~regBit(Core.Abi.FramePointer);
  return Usable;
}

static llvm::Expected<std::vector<MFunction>> selectAll(const Program &P,
                                                        const InstrInfo &Isa) {
  std::vector<MFunction> All;
  for (unsigned Index = 0; Index < P.Functions.size(); ++Index) {
    if (llvm::Error Problem = checkSlots(P.Functions[Index]))
      return Problem;
    llvm::Expected<MFunction> Selected = selectInstructions(P, Isa, Index);
    if (!Selected)
      return Selected.takeError();
    All.push_back(std::move(*Selected));
  }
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

static StackFrame frameOf(const MFunction &F) {
  StackFrame Described{F.Name, {}};
  for (const auto &[In, Offset, What] : F.Slots)
    Described.Slots.emplace_back(
        F.Stack.totalBytes() - F.Stack.start(In) - Offset, What);
  return Described;
}

llvm::Expected<ThumbCode> maskpass::emitThumb(Program &P,
                                              const Platform &Conventions) {
  assert(P.Machine.Thumb2 && "another target");
  const Thumb2InstrInfo Isa(coreOf(P.Machine), P.Options);
  if (P.Options.RotateShares)
    for (Function &F : P.Functions)
      offsetShares(P, F);
  llvm::Expected<std::vector<MFunction>> All = selectAll(P, Isa);
  if (!All)
    return All.takeError();

  RegSet Usable = usableRegisters(P.Machine, Conventions);
  llvm::Expected<Lowered> Finished = lower(P, Isa, std::move(*All), Usable);
  if (!Finished)
    return Finished.takeError();

  ThumbCode Code;
  Code.StackBytes = Finished->StackBytes;
  Code.Cycles = estimateCycles(P, Isa, Finished->Functions);
  Printer Out(P, Conventions, Usable, Code.Assembly);
  std::set<std::string> Referenced;
  for (MFunction &F : Finished->Functions) {
    if (!P.Machine.ForSize)
      alignPolls(F, Isa, P.Options.RngPeriod);
    Out.function(F);
    Code.Frames.push_back(frameOf(F));
    Referenced.insert(F.Symbols.begin(), F.Symbols.end());
  }
  for (unsigned Index = 0; Index < P.Tables.size(); ++Index)
    if (Referenced.count(tableName(P, Index)))
      Out.table(Index);
  Code.Lines = std::move(Out.Lines);
  return Code;
}
