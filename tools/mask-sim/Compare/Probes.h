//===- Probes.h - How the plain program reports what it does --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A probe is a function that only returns. The emulator sees it start,
/// and hands its arguments to the Monitor.
#ifndef MASKPASS_TOOLS_MASK_SIM_COMPARE_PROBES_H
#define MASKPASS_TOOLS_MASK_SIM_COMPARE_PROBES_H

#include <cstdint>
#include <string>
#include <vector>

namespace maskpass::sim::compare {

/// Bounds are two words, the start and the end. Zeros stand for unknown.
enum class Probe : uint8_t {
  /// (address, bytes, bounds of the object)
  Access,
  /// (address, bytes, bounds of the array or member within it)
  AccessPart,
  /// (key, pointer, bounds of the object). The key is where the pointer is
  /// stored, or 0 for a result, or 1 + the number of an argument.
  Keep,
  /// (bounds of the part), straight after Keep.
  KeepPart,
  /// (key, pointer). Both bounds are left in AnswerSymbol.
  Recall,
  /// (address, bytes) of a local that has no value yet.
  Fresh,
  /// (to, from, bytes) of a memcpy.
  Copy,
  /// (site, outcome, left operand, right operand)
  Decide,
  /// (left word, right word) of an XOR that may be part of a test for equality.
  MatchWords,
  /// (left, right, bytes, whether a zero ends them) of memcmp and its kin.
  MatchBytes,
  /// (Undefined)
  Doubt,
  /// The program gives up, as on a failed assertion.
  Abort,
  /// Where a call returns to.
  Stop,
};

enum class Undefined : uint8_t {
  Shift,
  Division,
  Overflow,
  Alignment,
  Part,
  Overlap,
};

inline std::string symbolOf(Probe P) {
  return "maskpass_probe_" + std::to_string(unsigned(P));
}

constexpr char AnswerSymbol[] = "maskpass_answer_";
/// What a local holds before it is first written.
constexpr char FillSymbol[] = "maskpass_fill_";
/// Stands for any function that an input points to, and returns 0.
constexpr char CallbackSymbol[] = "maskpass_callback_";

/// A place where the plain code decides something.
struct Site {
  /// "file.c:12:7"
  std::string Place;
  /// A comparison that is only used as a number guides the search too.
  bool IsBranch = true;
  /// Outcome i + 1 of a switch is its case i, and 0 its default. Otherwise the
  /// outcomes are false and true.
  std::vector<int64_t> Cases;

  unsigned outcomes() const { return Cases.empty() ? 2 : Cases.size() + 1; }
};

} // namespace maskpass::sim::compare

#endif
