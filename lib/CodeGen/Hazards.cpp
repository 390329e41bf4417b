//===- Hazards.cpp - Which of a function's words may meet -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Hazards.h"

#include "maskpass/Gadgets/Orders.h"
#include "maskpass/Linear/Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace maskpass;
using namespace maskpass::codegen;

Hazards::Hazards(const MFunction &F, const Settings &Options)
    : F(F), Matter(Options.Leakage == Model::Transition && Options.Order > 0),
      WiresMayMeet(Options.Order == 1), Shares(Options.shares()),
      Verdicts(Matter ? Side * Side : 0) {}

bool Hazards::judge(VReg Old, VReg New) {
  return !F.Values[Old].isPublic() && !F.Values[New].isPublic() &&
         (Old != New || Old == AnyWord) &&
         !(F.Ranks ? harmlessByRank(Old, New)
                   : harmless(F.Values[Old], F.Values[New]));
}

bool Hazards::harmlessByRank(VReg A, VReg B) const {
  auto WordOf = [&](VReg V) {
    return V == anyShare(0)   ? F.Ranks->anyPlainZero()
           : V == anyShare(1) ? F.Ranks->anyMask()
                              : F.Values[V].Of;
  };
  return WordOf(A) != NoValue && WordOf(B) != NoValue &&
         F.Ranks->mayMeet(WordOf(A), WordOf(B));
}

bool Hazards::mayOverwrite(const MInst &I, VReg Source) {
  if (I.Code == MOp::Poll)
    return false;
  // It has no choice. If that is harmful, separate() refuses the function.
  if (I.Tied)
    return Source == I.A;
  // A load's separator lands in its register, while the address is needed.
  if (I.Code == MOp::Load)
    return !Matter || F.Values[I.wholeWord()].isPublic();
  return !harmful(Source, I.Dst);
}

VReg Hazards::afterEdge(VReg V) const {
  const WordLabel &Label = F.Values[V];
  if (Label.isPublic())
    return AnyPublic;
  // Two such words may have the same mask.
  if (Label.Shows.What == Exposure::Ranked && Label.Shows.Index == 0)
    return AnyWord;
  return Label.hasFixedShare() ? anyShare(Label.Shows.Index) : AnyWord;
}

bool Hazards::ask(const Exposure &A, const Exposure &B, Kinship Kin) {
  // For these kinds the answer does not depend on the serial numbers.
  if (!isBasicGadget(A.Gadget) || !isBasicGadget(B.Gadget))
    return Rule.harmless(A, B, Kin);
  auto Digest = [](const Exposure &E) {
    return uint64_t(E.What) << 24 | uint64_t(E.Gadget) << 16 | E.Index;
  };
  uint64_t Flags =
      (A.owner() == B.owner()) << 2 | Kin.AFromB << 1 | unsigned(Kin.BFromA);
  auto [It, IsNew] =
      Answers.try_emplace(Digest(A) << 32 | Digest(B) << 4 | Flags);
  if (IsNew)
    It->second = Rule.harmless(A, B, Kin);
  return It->second;
}

/// Beside anything but its own step and its own two shares, a wire is harmless
/// only while it is blinded, which is what the rule asks beside a LoopShare.
bool Hazards::harmlessInRoutine(const WordLabel &Wire, const WordLabel &Other,
                                Kinship Kin) {
  const Exposure Foreign{Exposure::LoopShare};
  if (Other.InPair) {
    if (Other.Gadget == Wire.Gadget)
      return ask(Wire.Shows, Other.Shows, Kin);
    return ask(Wire.Shows, Foreign, Kin) || ask(Foreign, Other.Shows, Kin);
  }
  if (Other.Shows.What != Exposure::Share)
    return false;
  for (uint16_t Side : {0, 1})
    if (Other.Shows.Index == Wire.Pair[Side])
      return ask(Wire.Shows, Exposure::share(Side), Kin);
  return ask(Wire.Shows, Foreign, Kin);
}

bool Hazards::harmlessByList(const WordLabel &Wire,
                             const WordLabel &Other) const {
  const auto ListOf = [&](const WordLabel &Label) -> const Neighbours * {
    const Neighbours *List = Neighbours::of(Label.Shows.Gadget, Shares);
    return List && !Label.InPair && Label.Gadget != 0 &&
                   Label.Shows.Index < List->Description.Wires.size()
               ? List
               : nullptr;
  };
  const Neighbours *Own = ListOf(Wire);
  if (!Own)
    return false;
  const WireId Id = Wire.Shows.Index, OtherId = Other.Shows.Index;
  if (Other.isWire()) {
    const Neighbours *Theirs = ListOf(Other);
    return Theirs &&
           ((Own->rowsOf(Id) & Theirs->rowsOf(OtherId)) != 0 ||
            (Wire.Gadget == Other.Gadget && Own->isListed(Id, OtherId)));
  }
  if (!Other.hasFixedShare())
    return false;
  if ((Own->rowsOf(Id) >> Other.Shows.Index & 1) != 0)
    return true;
  const unsigned Inputs = F.Inputs.lookup({Wire.Gadget, Other.AsInput});
  return Inputs != 0 && llvm::all_of(llvm::seq(2 * Shares), [&](WireId Input) {
           return (Inputs >> Input & 1) == 0 || Own->isListed(Id, Input);
         });
}

bool Hazards::harmless(const WordLabel &A, const WordLabel &B) {
  if (!A.isWire() && !B.isWire())
    return A.Shows.What == B.Shows.What &&
           (A.Shows.What == Exposure::LoopShare ||
            A.Shows.Index == B.Shows.Index);
  if (!WiresMayMeet)
    return A.isWire() ? harmlessByList(A, B) : harmlessByList(B, A);
  if (B.InPair && !A.InPair)
    return harmless(B, A);
  Kinship Kin{A.From.has(B.Gadget), B.From.has(A.Gadget), true};
  return A.InPair ? harmlessInRoutine(A, B, Kin) : ask(A.Shows, B.Shows, Kin);
}
