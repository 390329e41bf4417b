//===- Marks.h - What mask.h's marks say about a module -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_FRONTEND_MARKS_H
#define MASKPASS_FRONTEND_MARKS_H

#include "maskpass/Support/Settings.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"

#include <memory>
#include <vector>

namespace llvm {
class Function;
class GlobalVariable;
class Module;
class Type;
} // namespace llvm

namespace maskpass {

struct SourceType;
class SourceTypes;

/// Where a mark stands. Known even without debug information.
struct MarkSite {
  std::string File;
  unsigned Line = 0;
};

/// A parameter as the source has it. The ABI may spread it over arguments.
struct SourceParameter {
  enum Kind : uint8_t { Public, SecretBuffer, SecretValue };
  /// An argument of the LLVM function, and its place in the value.
  struct Piece {
    unsigned Argument;
    uint32_t Offset;
  };

  Kind What = Public;
  std::string Name;
  /// Null if the types of its file could not be had.
  const SourceType *Declared = nullptr;
  MarkSite Site;
  std::vector<Piece> Pieces;
  /// Of a secret value: its type, and whether its one piece is its address.
  llvm::Type *Type = nullptr;
  bool Indirect = false;
};

/// What the passes aim at: as at -O2, -Os and -Oz.
enum class SizeGoal : uint8_t { Speed, Size, MinSize };

struct Entry {
  llvm::Function *Source = nullptr;
  /// The name in the source.
  std::string Name;
  MarkSite Site;
  Settings Options;
  SizeGoal Goal = SizeGoal::Speed;
  /// Without the hidden argument of a secret result.
  std::vector<SourceParameter> Parameters;
  /// The type of the result, if that is secret.
  llvm::Type *SecretResult = nullptr;
  /// Null if the types of its file could not be had.
  const SourceType *DeclaredResult = nullptr;
};

struct SecretGlobal {
  MarkSite Site;
  unsigned Order = 0;
  const SourceType *Declared = nullptr;
};

/// A mark that is misplaced, or has no effect.
struct MarkProblem {
  const llvm::Function *In = nullptr;
  MarkSite Site;
  std::string Message;
  bool IsError = true;
  /// No hazard to security, so that -Werror must not stop the build for it.
  bool IsRemark = false;
};

struct Marks {
  std::vector<Entry> Entries;
  llvm::MapVector<llvm::GlobalVariable *, SecretGlobal> Globals;
  /// The functions, entries or not, whose result is marked.
  llvm::DenseSet<const llvm::Function *> SecretResults;
  std::shared_ptr<const SourceTypes> Types;
  /// Functions that are not entries, with a secret parameter or result.
  llvm::MapVector<llvm::Function *, MarkSite> MarkedHelpers;
  std::vector<MarkProblem> Problems;
};

/// Overrides, as "key=value;...", take precedence over the macros.
Marks readMarks(llvm::Module &M, llvm::StringRef Overrides = "");

/// The functions that the entries can reach, themselves included.
llvm::DenseSet<llvm::Function *> reachedFromEntries(const llvm::Module &M);

/// Removes the marks, and the guard that stops a build without the plugin.
void removeMarks(llvm::Module &M);

/// What MASK_ENTRY(Name) expands to.
std::string maskedName(llvm::StringRef Name, unsigned Order);

} // namespace maskpass

#endif
