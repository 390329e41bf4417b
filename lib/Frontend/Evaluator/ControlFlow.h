//===- ControlFlow.h - Functions, blocks and branches ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_CONTROLFLOW_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_CONTROLFLOW_H

#include "Evaluator/Forks.h"

namespace maskpass {

class Instructions;
class Loops;

/// Paths that wait at a block, by its rank. Returns come after every block.
using Waiting = std::map<unsigned, std::vector<Arrival>>;

/// A stretch of a function: a loop's body, or what lies before Stop.
struct Scope {
  const llvm::Loop *Loop = nullptr;
  const llvm::BasicBlock *Stop = nullptr;
  Waiting Inside, Outside;
};

class ControlFlow : EvaluatorPart {
public:
  ControlFlow(const EvaluatorPart &Base, Forks &Branches, Instructions &Steps,
              Loops &Looping)
      : EvaluatorPart(Base), Branches(Branches), Steps(Steps),
        Looping(Looping) {}

  /// Nothing if the function never returns.
  std::optional<Datum> runFunction(llvm::Function &Callee,
                                   llvm::ArrayRef<Datum> Args,
                                   const llvm::Instruction *Site);
  void runScope(Scope &S);
  void runBlock(const llvm::BasicBlock &Block, Arrival Start, Scope &S);

private:
  Waiting runBody(Frame &Run, llvm::ArrayRef<Datum> Args, Arrival Start);
  bool runInstructions(const llvm::BasicBlock &Block);
  Datum answer(const llvm::Instruction &Call, Marker Kind);
  void branch(const llvm::BranchInst &I, Scope &S);
  void branchOnSecret(const llvm::BranchInst &I, ValueId Test, Scope &S);
  void follow(const llvm::BasicBlock &From, const llvm::BasicBlock &To,
              Scope &S);
  void route(unsigned Rank, Arrival Path, Scope &S);

  Forks &Branches;
  Instructions &Steps;
  Loops &Looping;
  /// Numbers each Frame::Path, by its caller's and the call.
  llvm::DenseMap<std::pair<unsigned, const void *>, unsigned> Paths;
};

} // namespace maskpass

#endif
