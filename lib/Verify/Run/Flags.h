//===- Flags.h - Words of which only the value and the sources are kept ---===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A flag is no probe, so computing one from a share must not add a node.
/// It keeps the words that it came from until something reads it:
///
///   Z = IsZero r0        r0 is share 1 of x      Z comes from {x_1}
///   C = Carry r1, r2     both are public         C is public
///   r3 = Add r3, 0, Z                            a node: some function of x_1
///
/// The hidden words of an instruction are kept in the same way.
#ifndef MASKPASS_LIB_VERIFY_RUN_FLAGS_H
#define MASKPASS_LIB_VERIFY_RUN_FLAGS_H

#include "../Trace.h"

#include <array>

namespace maskpass::verify {

class Flags {
public:
  explicit Flags(Trace &Graph) : Graph(Graph) {}

  /// Runs an operation that writes a flag or a hidden word. Words has the
  /// other locations.
  void compute(const binary::Operation &Op, llvm::ArrayRef<TracedWord> Words);
  /// As an operand: a constant, or else an unknown function of its sources.
  TracedWord read(binary::Location From);

  /// A word that is public only if all that Test reads is.
  TracedWord sourceOf(binary::Predicate Test);
  bool satisfy(binary::Predicate Test) const { return Test.holds(Values); }

  /// The words that it came from and that are not public.
  llvm::ArrayRef<TracedWord> sourcesOf(binary::Location From) const {
    return Sources[From - binary::FirstFlag];
  }

private:
  using SourceList = llvm::SmallVector<TracedWord, 4>;

  void collect(binary::Location From, llvm::ArrayRef<TracedWord> Words,
               SourceList &Into) const;
  TracedWord mixed(llvm::ArrayRef<TracedWord> All);

  Trace &Graph;
  /// Only the flags and hidden words are current.
  binary::State Values;
  std::array<SourceList, binary::NumFlags + binary::NumHidden> Sources;
};

} // namespace maskpass::verify

#endif
