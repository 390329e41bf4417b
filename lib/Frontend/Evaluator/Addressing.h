//===- Addressing.h - Locals, element addresses, loads and stores ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_ADDRESSING_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_ADDRESSING_H

#include "Evaluator/Forks.h"

namespace maskpass {

class Addressing : EvaluatorPart {
public:
  Addressing(const EvaluatorPart &Base, Forks &Branches)
      : EvaluatorPart(Base), Branches(Branches) {}

  Datum allocate(const llvm::AllocaInst &I);
  Datum elementAddress(const llvm::GetElementPtrInst &I);
  Datum load(const llvm::LoadInst &I);
  /// As the Accessor's, also under a secret test, at a secret index and
  /// through a mixed pointer.
  Datum load(PointerId From, unsigned Bytes, Manner How);
  void store(PointerId To, Datum Value, unsigned Bytes, Manner How);

  /// Whether an access is not known to stay within an object of known size.
  bool mayOverrun(const Pointer &P, unsigned Bytes);

private:
  void requireKnownEnd(const Pointer &P, int64_t End);
  PointerId keepWithinStride(PointerId Id, unsigned Bytes);
  PointerId confine(PointerId Id, unsigned Bytes);
  std::optional<Span> startsAllowed(const Pointer &P, unsigned Bytes);
  std::optional<PointerId> clamp(PointerId Id, unsigned Bytes);

  Forks &Branches;
};

} // namespace maskpass

#endif
