//===- Figures.h - Named numbers, for people and for programs -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_FIGURES_H
#define MASKPASS_TOOLS_MASK_SIM_FIGURES_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

#include <string>

namespace maskpass::sim {

/// Each has its number as it is printed.
using Figures = llvm::SmallVector<std::pair<llvm::StringRef, std::string>>;

/// "cycles=12 instructions=7"
inline std::string toLine(const Figures &All) {
  std::string Line;
  llvm::ListSeparator Space(" ");
  for (const auto &[Name, Number] : All)
    Line += (llvm::StringRef(Space) + Name + "=" + Number).str();
  return Line;
}

inline void addAttributes(llvm::json::OStream &Json, const Figures &All) {
  for (const auto &[Name, Number] : All) {
    Json.attributeBegin(Name);
    Json.rawValue(Number);
    Json.attributeEnd();
  }
}

} // namespace maskpass::sim

#endif
