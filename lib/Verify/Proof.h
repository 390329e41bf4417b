//===- Proof.h - Judges one run -------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_PROOF_H
#define MASKPASS_LIB_VERIFY_PROOF_H

#include "Prover.h"

namespace maskpass::verify {

/// If the run is not Complete, only leaks in its start are looked for.
Proof prove(Trace &Graph, bool Complete);

} // namespace maskpass::verify

#endif
