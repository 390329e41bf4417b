//===- Types.h - What debug information says of C types -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_COMPARE_TYPES_H
#define MASKPASS_TOOLS_MASK_SIM_COMPARE_TYPES_H

#include "Call.h"

namespace llvm {
class DINode;
class DIType;
} // namespace llvm

namespace maskpass::sim::compare {

/// The plain build turns the marks into these tags.
constexpr char EntryTag[] = "maskpass.entry", PublicTag[] = "maskpass.public";

struct TypedField : Field {
  const llvm::DIType *Pointee = nullptr;
};

// A null type is void, or one that is not known.

/// Without typedefs and qualifiers.
const llvm::DIType *bare(const llvm::DIType *T);
const llvm::DIType *pointeeOf(const llvm::DIType *T);
uint32_t bytesOf(const llvm::DIType *T);
bool isRecord(const llvm::DIType *T);
/// Whether Outer is a struct with a Part at its very start.
bool startsWith(const llvm::DIType *Outer, const llvm::DIType *Part);
bool endsInFlexibleArray(const llvm::DIType *T);
bool hasTag(const llvm::DINode *Node, llvm::StringRef Tag);

/// Whether T is or leads to a struct with a public or pointer field.
bool mentionsPublicFields(const llvm::DIType *T);

/// The scalars of Count objects of type T, without bit-fields and unions.
/// Those under MASK_PUBLIC, and pointers, are Public.
std::vector<TypedField> fieldsOf(const llvm::DIType *T, uint32_t Count);

} // namespace maskpass::sim::compare

#endif
