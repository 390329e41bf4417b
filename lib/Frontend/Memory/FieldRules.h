//===- FieldRules.h - Accesses that public fields rule out ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_FIELDRULES_H
#define MASKPASS_LIB_FRONTEND_MEMORY_FIELDRULES_H

#include "Memory/Footprints.h"

namespace maskpass {

class FieldRules : Workbench {
public:
  FieldRules(const Workbench &Bench, Footprints &Places)
      : Workbench(Bench), Places(Places) {}

  /// What an access through P may meet in the Secret Id.
  KindSet kindsUnder(const Pointer &P, ObjectId Id, unsigned Bytes);
  bool splitsIntoBytes(const Pointer &P, unsigned Bytes);
  void checkRead(const Pointer &P, unsigned Bytes);
  void checkWrite(const Pointer &P, ValueId Value, unsigned Bytes);

private:
  Footprints &Places;
};

} // namespace maskpass

#endif
