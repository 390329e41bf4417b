//===- Frames.h - The values of the functions that are running ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_FRAMES_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_FRAMES_H

#include "Memory/Memory.h"
#include "Values/Integers.h"

#include "llvm/IR/Instructions.h"

namespace maskpass {

/// One run of a function.
struct Frame {
  llvm::Function &Source;
  const Body &Code;
  LocId CalledFrom;
  /// Tells apart the chains of calls that lead here.
  unsigned Path;
  llvm::DenseMap<const llvm::Value *, Datum> Values = decltype(Values)();
  std::vector<ObjectId> Locals = {};
  /// Set when the run is given up, to start again with this code.
  const Body *Instead = nullptr;
};

class Frames : Workbench {
public:
  explicit Frames(Memory &Mem) : Workbench(Mem.Bench), Mem(Mem) {}

  Datum valueOf(const llvm::Value *V);
  Limbs limbsOf(const llvm::Value *V);
  PointerId pointerOf(const llvm::Value *V) {
    return Pointers.pointerIn(valueOf(V));
  }
  void bindPhis(const llvm::BasicBlock &Block, llvm::ArrayRef<Word> Words);
  /// What is written next comes from I.
  void locate(const llvm::Instruction &I);

  Frame *Top = nullptr;

private:
  Memory &Mem;
};

/// The base of each class that evaluates a kind of LLVM's code.
class EvaluatorPart : protected Workbench {
public:
  EvaluatorPart(Memory &Mem, Frames &Stack)
      : Workbench(Mem.Bench), Mem(Mem), Stack(Stack) {}

protected:
  unsigned bytesOf(llvm::Type *T) const { return DL.getTypeStoreSize(T); }
  Integers integersOf(llvm::Type *T);
  /// The bits that each word of a value, or of a block's phis, can use.
  std::vector<uint32_t> widthsOf(llvm::Type *T) const;
  std::vector<uint32_t> widthsOf(const llvm::BasicBlock &Block) const;

  Memory &Mem;
  Frames &Stack;
};

Datum datumOf(const Limbs &Number);

} // namespace maskpass

#endif
