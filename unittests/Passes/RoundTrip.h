//===- RoundTrip.h - Print, parse and compare -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_UNITTESTS_PASSES_ROUNDTRIP_H
#define MASKPASS_UNITTESTS_PASSES_ROUNDTRIP_H

#include "maskpass/Program/Program.h"

namespace maskpass {

std::string textOf(const Program &P);

/// Names a part in which two verified programs differ; empty if none does. It
/// compares the structures, and knows nothing of the text form. The numbers of
/// the values do not count, nor do dead ones.
std::string difference(const Program &A, const Program &B);

/// Why P does not come back from its text; empty if it does.
std::string lossInText(const Program &P);

} // namespace maskpass

#endif
