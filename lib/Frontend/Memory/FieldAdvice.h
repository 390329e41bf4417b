//===- FieldAdvice.h - Names the field that a secret came from ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_FIELDADVICE_H
#define MASKPASS_LIB_FRONTEND_MEMORY_FIELDADVICE_H

#include "Memory/Workbench.h"

namespace maskpass {

/// A field that holds a number or two, as MASK_PUBLIC_MEMBER would name it.
struct NumberField {
  std::string Owner, Path;
  bool IsMarked = false;
};

/// The field that the code names to get Address, if it is such a one.
std::optional<NumberField> fieldNamedBy(const llvm::Value *Address,
                                        ModuleFacts &Facts);

/// Only words the errors: what it finds never makes a field public.
class FieldAdvice : Workbench {
public:
  explicit FieldAdvice(const Workbench &Bench);

  /// A load from Address, which is From, gave Value.
  void noteRead(const llvm::Value *Address, const Pointer &From,
                const Datum &Value);
  void rollBack(ValueId First) {
    Reads.erase(Reads.lower_bound(First), Reads.end());
  }

private:
  bool mayHoldContext(const Object &O) const;
  std::string advise(ValueId Secret, bool Steers) const;

  std::map<ValueId, NumberField> Reads;
};

} // namespace maskpass

#endif
