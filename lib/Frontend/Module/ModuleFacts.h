//===- ModuleFacts.h - What all translations of a module share ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MODULE_MODULEFACTS_H
#define MASKPASS_LIB_FRONTEND_MODULE_MODULEFACTS_H

#include "Marks/Layout.h"
#include "maskpass/Frontend/Marks.h"
#include "maskpass/Program/Signature.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"

#include <map>

namespace maskpass {

/// A copy of a function in the form that the evaluator walks: scalars in SSA,
/// no switch, loops rotated and in LCSSA.
struct Body {
  llvm::Function *Copy = nullptr;
  llvm::LoopInfo Loops;
  llvm::PostDominatorTree PostDominators;
  /// Reverse post-order, and each block's place in it.
  std::vector<const llvm::BasicBlock *> Order;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> Rank;
  bool Irreducible = false;
  /// Of the locals that are structs or unions.
  llvm::DenseMap<const llvm::Value *, const SourceType *> LocalTypes;
};

/// Calls that the working copies make to the evaluator.
enum class Marker : uint8_t {
  /// (i1): the rest of this block has an effect only if that is true.
  Guard,
  /// (value): whether a secret reaches it.
  IsSecret,
  /// (i32, constant array): the entry at the low bits of the index.
  Lookup,
};

/// The two contents that a table can have, which may be the same.
struct Filling {
  std::vector<uint8_t> Before, After;
};

class ModuleFacts {
public:
  ModuleFacts(llvm::Module &M, const Marks &Found);
  ~ModuleFacts();

  const Body &bodyOf(llvm::Function &F);
  /// Code, a step nearer to a form in which both sides of this branch on a
  /// secret meet again. Null if there is none.
  const Body *reshaped(const Body &Code, const llvm::BranchInst &Secret);
  llvm::Function &marker(Marker Kind);
  std::optional<Marker> markerOf(const llvm::Instruction &I) const;
  /// Whether F is a working copy, an adapter or a thunk.
  bool isTemporary(const llvm::Function &F) const {
    return llvm::is_contained(Temporaries, &F);
  }

  /// One of the loops of BulkLoops.cpp.
  llvm::Function &bulkLoop(llvm::StringRef Name);
  bool isOurs(const llvm::Function &F) const;

  /// Calls E on a pointer for each secret, with public arguments as they are.
  llvm::Function &adapterOf(const Entry &E);

  /// A function of one pointer that runs I on operands that it finds there, and
  /// leaves the result there. Each takes a multiple of ThunkAlign bytes.
  llvm::Function &thunkOf(const llvm::Instruction &I,
                          const llvm::Function &Like);
  static bool isPassedToThunk(const llvm::Value &Operand);
  static constexpr unsigned ThunkAlign = 8;
  /// Spares a thunk from being erased with the working copies.
  void keep(const llvm::GlobalValue *Used) { Kept.insert(Used); }

  /// Whether nothing in this module can write G.
  bool isNeverWritten(const llvm::GlobalVariable &G) const {
    return NeverWritten.contains(&G);
  }

  /// Null unless G is only ever filled with constants: see FilledTables.cpp.
  const Filling *fillingOf(const llvm::GlobalVariable &G);
  /// A pointer that is no field of a struct.
  const Layout &barePointer() const { return BarePointer; }

  llvm::Module &M;
  const llvm::DataLayout &DL;
  const Marks &Found;
  Layouts Shapes;

private:
  llvm::Function &addTemporary(llvm::FunctionType *Type,
                               const llvm::Twine &Name);

  /// By their function, or by the branch that they were reshaped for.
  std::map<const llvm::Value *, std::unique_ptr<Body>> Bodies;
  std::array<llvm::Function *, 3> Markers = {};
  std::map<const llvm::GlobalVariable *, std::optional<Filling>> Fillings;
  llvm::DenseMap<const llvm::Value *, llvm::Function *> Made;
  std::vector<llvm::Function *> Temporaries;
  llvm::DenseSet<const llvm::GlobalValue *> Kept, NeverWritten, Adapters;
  Layout BarePointer;
  std::unique_ptr<llvm::Module> BulkLoops;
};

/// Brings a working copy into the form of a Body.
void normalize(ModuleFacts &Facts, llvm::Function &F);
/// Restores that form after a change that has added variables.
void renormalize(llvm::Function &F);
/// Gives each large switch a second form, for when it is on a secret.
void tabulateSwitches(ModuleFacts &Facts, llvm::Function &F);
/// The change behind ModuleFacts::reshaped. Returns whether it made one.
bool deferExit(ModuleFacts &Facts, llvm::BranchInst &Secret);

/// Of a global with an initialiser. Empty unless every byte is a number.
std::vector<uint8_t> initialBytes(const llvm::GlobalVariable &G);

/// Whether a value of type T is returned in one word.
bool isWordResult(llvm::Type *T, const llvm::DataLayout &DL);

} // namespace maskpass

#endif
