//===- Residue.cpp - What each leakage source holds -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Residue.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

using namespace maskpass;
using namespace maskpass::codegen;

SourceTracker::SourceTracker(const InstrInfo &Isa, Hazards &Rules)
    : Isa(Isa), Rules(Rules) {
  for (auto [Source, Info] : llvm::enumerate(Isa.Core.Sources))
    for (unsigned Event = 0; Event < NumLeakEvents; ++Event)
      if (Info.Instances == LeakSourceInfo::Single &&
          Isa.Core.drives(LeakEvent(Event), LeakSource(Source)))
        ByEvent[Event] |= 1u << Source;
}

SourceSet SourceTracker::drivenBy(unsigned Events) const {
  SourceSet Sources = 0;
  for (; Events; Events &= Events - 1)
    Sources |= ByEvent[llvm::countr_zero(Events)];
  return Sources;
}

void SourceTracker::fill(SourceSet Sources, VReg Word, Residue &Now) {
  for (; Sources; Sources &= Sources - 1)
    Now.Latches[llvm::countr_zero(Sources)] = Word;
}

SourceSet SourceTracker::drive(const MInst &I, const Residue &Now,
                               Residue::LatchWords &Latches) const {
  // A poll first loads the status into its register.
  const bool Polls = I.Code == MOp::Poll;
  if (Polls)
    for (SourceSet Left = drivenBy(LoadEvents); Left; Left &= Left - 1)
      Latches[llvm::countr_zero(Left)] = AnyPublic;

  SourceSet Clashes = 0;
  const Drives Words = Isa.drives(I);
  for (unsigned Event = 0; Event < NumLeakEvents; ++Event) {
    VReg Word = Words[LeakEvent(Event)];
    if (Word == None)
      continue;
    if (Word == Drives::OldContents)
      Word = Now.Regs[I.RDst];
    for (SourceSet Left = ByEvent[Event]; Left; Left &= Left - 1) {
      VReg &Held = Latches[llvm::countr_zero(Left)];
      if (Word != AnyPublic && Held != AnyPublic && Rules.harmful(Held, Word))
        Clashes |= Left & -Left;
      Held = Word;
    }
  }
  // It is the callee that writes the result of a call.
  if (I.RDst != NoReg && I.Code != MOp::Call && !Polls &&
      Isa.Core.has(LeakSource::Register) &&
      Rules.harmful(Now.Regs[I.RDst], I.Dst))
    Clashes |= sourceBit(LeakSource::Register);
  return Clashes;
}

SourceSet SourceTracker::run(const MInst &I, Residue &Now) const {
  const SourceSet Clashes = drive(I, Now, Now.Latches);
  if (I.RDst != NoReg && I.Code != MOp::Call)
    Now.Regs[I.RDst] = I.Dst;
  return Clashes;
}
