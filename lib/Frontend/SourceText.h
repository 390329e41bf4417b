//===- SourceText.h - What only the source file still says ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Clang discards the names of parameters and fields, and the type behind
/// a pointer. What is read here gives labels, and tells which struct a buffer
/// holds. Each result is empty if the text cannot be found.
#ifndef MASKPASS_LIB_FRONTEND_SOURCETEXT_H
#define MASKPASS_LIB_FRONTEND_SOURCETEXT_H

#include "maskpass/Frontend/Marks.h"

namespace maskpass {

struct Declaration {
  /// The last is its name.
  std::vector<std::string> Words;
  /// Stars and pairs of square brackets.
  unsigned Indirections = 0;
};
std::vector<Declaration> declaredParameters(const Entry &E);

struct MarkedFields {
  /// How many fields the MASK_PUBLICs of the line declare, bit-fields aside.
  unsigned Count = 0;
  /// The tag and the typedef names of the struct around them.
  std::vector<std::string> Structs;
};
std::optional<MarkedFields> publicFieldsAt(const MarkSite &Site);

} // namespace maskpass

#endif
