//===- Attempt.h - One try at translating an entry ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Some things are learnt only by evaluating: which fields of a buffer
/// are public, which helpers are too large to inline, and that a loop must be
/// unrolled to keep a counter public. The entry is then evaluated again.
#ifndef MASKPASS_LIB_FRONTEND_ATTEMPT_H
#define MASKPASS_LIB_FRONTEND_ATTEMPT_H

#include "Evaluator/Tally.h"
#include "Memory/FieldMap.h"
#include "Module/ModuleFacts.h"
#include "maskpass/Frontend/Frontend.h"

#include "llvm/ADT/BitVector.h"

namespace maskpass {

struct HelperShape;
struct HelperEffects;

/// How the calls of one helper become calls of functions.
struct HelperPlan {
  /// The arguments whose constants are written into the function.
  llvm::BitVector Specialized;
  /// If set, its pointers are windows. All the entries that call it have the
  /// same shape.
  std::shared_ptr<HelperShape> Shape;
};

/// What one attempt hands to the next.
struct Plan {
  /// Multiplies the size up to which loops are unrolled.
  unsigned UnrollScale = 1;
  /// Of each secret parameter and global.
  std::map<const void *, FieldMap> FieldMaps;
  /// A pointer to a first member is checked at run time to stay within it.
  bool GuardsFirstMembers = false;
  /// The calls and locals that need more than their usual treatment.
  std::shared_ptr<struct Promotions> Promoted;
  /// Locals of some size that are indexed at run time.
  llvm::DenseSet<const void *> LargeLocals;
  /// Helpers that stay functions.
  llvm::MapVector<const llvm::Function *, HelperPlan> Outlined;
};

/// A helper that was made a function, for calls of one pattern of secrecy.
struct Specialization {
  const llvm::Function *Callee = nullptr;
  unsigned Function = 0;
  Tally Totals;
  /// In place of Effects, if its pointers are windows.
  std::shared_ptr<HelperEffects> Windowed;
  /// For each object that is passed: which bytes it writes, and which are
  /// secret afterwards.
  struct Effect {
    llvm::BitVector Secret;
    bool Reads = false, Writes = false;
    std::vector<ByteRange> Arrays;
    LocId Mark = 0;
  };
  std::vector<Effect> Effects;
};

struct Pointer;
struct Reach;
struct Workbench;

/// Is told of each access as the source makes it, whatever the cache does.
class AccessObserver {
public:
  virtual ~AccessObserver() = default;
  virtual void access(const Workbench &On, const Pointer &At, unsigned Bytes,
                      bool Writes) = 0;
  /// Code that we cannot see gets the pointer.
  virtual void escape(const Workbench &On, const Pointer &To) = 0;
  /// A helper may touch R through a window at At, in the object Id. By default
  /// that is an access, if it lies within the bytes that are sure to be there.
  virtual void lent(const Workbench &On, const Pointer &At, uint32_t Id,
                    const Reach &R, uint32_t SureBytes);
};

class Attempt {
public:
  Attempt(ModuleFacts &Facts, const Entry &Source, Plan &Strategy,
          Translation &Out);

  /// Ends the attempt. Evaluation goes on with harmless values until the end of
  /// the current instruction, and only the first failure counts.
  void fail(LocId Loc, const llvm::Twine &Message,
            std::vector<Note> Notes = {});
  /// Ends the attempt because the plan has changed.
  void restart() { Restart = true; }
  bool stopped() const { return Failure || Restart; }
  /// A failure, unless what is learnt later restarts the attempt or makes
  /// StillHolds false.
  void doubt(LocId Loc, const llvm::Twine &Message,
             std::function<bool()> StillHolds = nullptr);
  void settleDoubts();
  void warn(LocId Loc, const llvm::Twine &Message);

  LocId locate(const llvm::Function &In, const llvm::DILocation *Line,
               LocId CalledFrom);
  LocId locate(const MarkSite &Site);
  unsigned symbolOf(llvm::GlobalValue &G);
  unsigned tableOf(Table T);
  /// Makes this undeclared pointer field the LastOrigin.
  void noteOrigin(std::string Name, std::string Declaration);
  /// What such a field points to is read here, or may be. 0 is no field.
  void warnOfOrigin(LocId Loc, unsigned Origin);

  ModuleFacts &Facts;
  const Entry &Source;
  Plan &Strategy;
  Translation &Out;
  AccessObserver *Observer = nullptr;

  std::optional<MaskError> Failure;
  bool Restart = false;
  /// Whether precision was given up, so that a failure may be spurious.
  bool Generalized = false;
  /// Whether the failure is only that the entry grew too large.
  bool Exhausted = false;
  /// Whether an access may have left a first member for the struct around it.
  bool LeftFirstMember = false;
  /// Whether a pointer into tracked memory has been used as a plain number.
  bool LostPointer = false;
  /// The undeclared pointer fields that were read: a name, and how to declare
  /// it. Pointer::Origin and LastOrigin count them from 1.
  std::vector<std::pair<std::string, std::string>> Origins;
  unsigned LastOrigin = 0;
  uint64_t Steps = 0;
  /// The Object::Key of each window.
  llvm::DenseSet<const void *> Windows;
  /// What each mark's location marks.
  std::map<LocId, std::string> MarkNames;
  std::map<std::vector<uint64_t>, Specialization> Specializations;
  /// The helpers that are being evaluated, outermost first.
  std::vector<const llvm::Function *> CallStack;

private:
  std::vector<std::pair<Note, std::function<bool()>>> Doubts;
  llvm::DenseMap<std::tuple<const void *, const void *, LocId>, LocId> Located;
};

/// A name as a message gives it.
std::string quoted(llvm::StringRef Name);

} // namespace maskpass

#endif
