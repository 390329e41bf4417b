//===- Describe.h - From a signature and its plain function to a call -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_COMPARE_DESCRIBE_H
#define MASKPASS_TOOLS_MASK_SIM_COMPARE_DESCRIBE_H

#include "Call.h"

#include "llvm/ADT/SetVector.h"

namespace llvm {
class GlobalObject;
class Module;
} // namespace llvm

namespace maskpass::binary {
class Image;
} // namespace maskpass::binary

namespace maskpass::sim::compare {

/// Defined by the plain build if the source declares members by their names.
constexpr char DeclaresMembersSymbol[] = "maskpass_declares_members_";

using Reach = llvm::SetVector<llvm::GlobalObject *>;

/// The functions and variables that Start refers to, directly or not.
Reach reachOf(llvm::GlobalObject *Start);

/// Finds the entry's function in the plain module, and adds the adapters.
/// Call::Sites is left empty.
llvm::Expected<Call> describeCall(const Manifest &Entry, llvm::Module &Plain,
                                  const binary::Image &Masked);

} // namespace maskpass::sim::compare

#endif
