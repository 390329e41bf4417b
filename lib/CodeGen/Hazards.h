//===- Hazards.h - Which of a function's words may meet -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_CODEGEN_HAZARDS_H
#define MASKPASS_LIB_CODEGEN_HAZARDS_H
#include "maskpass/CodeGen/MachineIR.h"

#include "maskpass/Gadgets/Succession.h"

#include "llvm/ADT/DenseMap.h"

namespace maskpass::codegen {

/// Judges pairs of words of one run of a block. In the value model no pair is
/// harmful.
class Hazards {
public:
  Hazards(const MFunction &F, const Settings &Options);

  bool matter() const { return Matter; }
  /// Whether any two random words may follow each other.
  bool randomsMayMeet() const { return !Matter || WiresMayMeet; }

  /// Whether New must not directly follow Old in one place.
  bool harmful(VReg Old, VReg New) {
    if (!Matter)
      return false;
    Verdict &Recent = Verdicts[Old % Side * Side + New % Side];
    if (Recent.Old != Old || Recent.New != New)
      Recent = {Old, New, judge(Old, New)};
    return Recent.Harmful;
  }

  /// Whether I may put its result in the register of its operand Source.
  bool mayOverwrite(const MInst &I, VReg Source);

  /// What is still known of V in another block, or in another run of its own.
  VReg afterEdge(VReg V) const;

private:
  struct Verdict {
    VReg Old = None, New = None;
    bool Harmful = false;
  };
  static constexpr unsigned Side = 128;

  bool judge(VReg Old, VReg New);
  bool harmless(const WordLabel &A, const WordLabel &B);
  bool harmlessByList(const WordLabel &Wire, const WordLabel &Other) const;
  bool harmlessByRank(VReg A, VReg B) const;
  bool harmlessInRoutine(const WordLabel &Wire, const WordLabel &Other,
                         Kinship Kin);
  bool ask(const Exposure &A, const Exposure &B, Kinship Kin);

  const MFunction &F;
  bool Matter;
  /// A random word hides a pair from one probe only: a second may cancel it. So
  /// above order 1 wires meet only what Neighbours lists.
  bool WiresMayMeet;
  unsigned Shares;
  SuccessionRule Rule;
  llvm::DenseMap<uint64_t, bool> Answers;
  std::vector<Verdict> Verdicts;
};

} // namespace maskpass::codegen

#endif
