//===- Frontend.h - From LLVM IR to a Program -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The frontend is a partial evaluator. It runs an entry's unoptimised IR
/// with constants as constants and all else as symbols, and what it cannot
/// settle is left as the Program. Secrecy is thus exact for each call path and
/// byte, and does not depend on -O.
#ifndef MASKPASS_FRONTEND_FRONTEND_H
#define MASKPASS_FRONTEND_FRONTEND_H

#include "maskpass/Frontend/AccessTrace.h"
#include "maskpass/Frontend/Marks.h"
#include "maskpass/Program/Program.h"

#include <memory>

namespace llvm {
class DILocation;
class GlobalValue;
} // namespace llvm

namespace maskpass {

class EntryPlanner;
class ModuleFacts;
struct Plan;

/// An entry at the source level, with its ties to the module.
struct Translation {
  struct Place {
    const llvm::Function *In = nullptr;
    /// Null without debug information.
    const llvm::DILocation *Line = nullptr;
  };

  Program Code;
  /// For each of Code.Locations.
  std::vector<Place> Places;
  /// For each of Code.Symbols; null where the code has no use for it.
  std::vector<llvm::GlobalValue *> Symbols;
  std::vector<Note> Warnings;
  /// A public result that is no single word is stored through one more
  /// parameter, after the others.
  bool ResultInMemory = false;
  /// For the drop-in, if there is one and it takes a pointer to a secret.
  std::optional<AccessTrace> Accesses;
};

class Frontend {
public:
  /// Adds working copies of functions to M, until it is destroyed.
  Frontend(llvm::Module &M, const Marks &Found);
  ~Frontend();

  /// On a MaskError, Out still has the locations that it refers to.
  llvm::Error translate(const Entry &E, Translation &Out);
  /// The same for entries of one goal and one set of settings. A large helper
  /// that several of them call becomes the same function in each of their
  /// programs. Returns false if any is refused; translate() then says why.
  bool translateTogether(llvm::ArrayRef<const Entry *> Entries,
                         llvm::ArrayRef<Translation *> Out);
  /// A copy of E for its drop-in, which traps before it reaches past the sizes
  /// of the buffers in Limits. It keeps the helpers of E's last translation.
  llvm::Error translateChecked(const Entry &E, const Signature &Limits,
                               Translation &Out);

private:
  llvm::Error finish(const EntryPlanner &Done, Translation &Out);

  std::unique_ptr<ModuleFacts> Facts;
  llvm::DenseMap<const llvm::Function *, std::unique_ptr<Plan>> LastPlans;
};

/// A parameter whose shares the drop-in cannot make; null if there is none.
const Parameter *obstacleToDropIn(const Signature &Interface);

/// What F is compiled for, apart from its entry's SizeGoal.
Target targetOf(const llvm::Function &F);

} // namespace maskpass

#endif
