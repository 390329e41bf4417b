//===- Tracing.h - Marks or checks the accesses of an entry ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_TRACING_H
#define MASKPASS_LIB_FRONTEND_TRACING_H

#include "Attempt.h"

namespace maskpass {

/// Makes an entry trap before it reaches past the sizes in Limits.
class BoundsChecker : public AccessObserver {
public:
  BoundsChecker(const Entry &E, const Signature &Limits)
      : E(E), Limits(Limits) {}

  void access(const Workbench &On, const Pointer &At, unsigned Bytes,
              bool Writes) override;
  void escape(const Workbench &, const Pointer &) override {}

private:
  const Entry &E;
  const Signature &Limits;
};

/// Strategy is the plan that gave Done.
AccessTrace traceAccesses(ModuleFacts &Facts, const Entry &E, Plan Strategy,
                          const Translation &Done);

} // namespace maskpass

#endif
