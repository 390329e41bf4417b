//===- Json.h - JSON objects with their keys in order ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_JSON_H
#define MASKPASS_TOOLS_MASK_SIM_JSON_H

#include "Checkers.h"

#include "llvm/Support/Format.h"

namespace maskpass::sim {

/// Writes `{"key": value, ...}` on one line, or `key=value ...`.
class Fields {
public:
  Fields(llvm::raw_ostream &OS, bool Json) : OS(OS), Json(Json) {
    OS << (Json ? "{" : "");
  }
  Fields(const Fields &) = delete;
  ~Fields() { OS << (Json ? "}" : ""); }

  /// The caller writes the value.
  llvm::raw_ostream &operator[](llvm::StringRef Key) {
    if (std::exchange(Started, true))
      OS << (Json ? ", " : " ");
    return Json ? OS << '"' << Key << "\": " : OS << Key << '=';
  }

  void text(llvm::StringRef Key, llvm::StringRef Value) {
    (*this)[Key] << llvm::json::Value(jsonText(Value));
  }

  /// A JSON array of one object for each item, which Fill writes.
  template <class Range, class Filler>
  void list(llvm::StringRef Key, const Range &Items, Filler Fill) {
    (*this)[Key] << '[';
    const char *Separator = "";
    for (const auto &Item : Items) {
      Fields Inner(OS << std::exchange(Separator, ", "), true);
      Fill(Inner, Item);
    }
    OS << ']';
  }

private:
  llvm::raw_ostream &OS;
  const bool Json;
  bool Started = false;
};

} // namespace maskpass::sim

#endif
