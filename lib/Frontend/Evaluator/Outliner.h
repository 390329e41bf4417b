//===- Outliner.h - Helpers that stay functions ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A helper that stays a function gets public words as parameters, and
/// finds secret values, and leaves its result, in a block of the caller's
/// frame. Its pointers are windows (Windows/Shape.h), or it borrows the
/// caller's whole objects. The second way knows more, but takes a function for
/// each pattern of objects, secret bytes and constant arguments.
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_OUTLINER_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_OUTLINER_H

#include "Evaluator/Forks.h"

namespace maskpass {

/// A call, as the caller describes it.
struct Outline {
  /// How one word of an argument travels.
  struct Slot {
    enum Kind : uint8_t { Fixed, Passed, InBlock };
    Kind How = Fixed;
    /// The constant, or the offset in the block.
    uint32_t Number = 0;
    /// For a pointer, whose offset is what travels: its index in Objects.
    std::optional<Pointer> Address;
    unsigned Target = 0;
    bool High = false;
  };

  llvm::Function &Callee;
  const llvm::CallInst &Site;
  /// The block comes first.
  llvm::SmallVector<ObjectId> Objects;
  std::vector<llvm::SmallVector<Slot, 2>> Args;
  llvm::SmallVector<ValueId> Passed;
  Datum Secrets;
  std::vector<uint64_t> Key;
};

class Outliner : EvaluatorPart {
public:
  Outliner(const EvaluatorPart &Base, Forks &Branches)
      : EvaluatorPart(Base), Branches(Branches) {}

  /// Nothing if this call must be inlined after all.
  std::optional<Datum> callOutlined(const llvm::CallInst &I,
                                    llvm::Function &Callee,
                                    llvm::ArrayRef<Datum> Args);

private:
  std::optional<Datum> callOnObjects(const llvm::CallInst &I,
                                     llvm::Function &Callee,
                                     llvm::ArrayRef<Datum> Args);
  bool describeSlot(Outline &Call, Word Part, bool Specialize);
  void describeObject(Outline &Call, ObjectId Id,
                      llvm::SmallVectorImpl<ValueId> &Words);
  void applyEffect(ObjectId Id, const Specialization::Effect &Effect);

  Forks &Branches;
};

/// Writes the function that Call needs.
void writeOutlined(const Outline &Call, Memory &Caller, Specialization &Out);

} // namespace maskpass

#endif
