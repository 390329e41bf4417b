//===- CircuitFile.h - Circuits in tightPROVE's text formats --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_CIRCUIT_CIRCUITFILE_H
#define MASKPASS_CIRCUIT_CIRCUITFILE_H

#include "maskpass/Circuit/Circuit.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <string>

namespace maskpass {

struct CircuitLimits {
  /// Of the file, and of the names that it declares.
  size_t Bytes = 256u << 20;
  /// Inputs included.
  size_t Gates = 2'000'000;
};

struct CircuitFile {
  /// A stretch of Text.
  struct Range {
    uint32_t Begin = 0, Size = 0;
  };
  struct Source {
    std::string Name;
    /// The statement, without its comment, and where it names Gate::A and B.
    Range Statement, Operands[2];
  };

  /// A gate's origin is its line.
  Circuit Gates;
  std::vector<Source> Sources;
  /// The file as UTF-8, without a byte order mark.
  std::string Text;
  /// Whether values are named by their line, and then the `out` lines.
  bool Indexed = false;
  std::vector<WireId> Outputs;

  llvm::StringRef text(Range R) const {
    return llvm::StringRef(Text).substr(R.Begin, R.Size);
  }
};

/// Errors read "Name:line: cause".
llvm::Expected<CircuitFile> parseCircuit(llvm::StringRef Contents,
                                         llvm::StringRef Name,
                                         const CircuitLimits &Limits = {});

/// The file with the refreshes of withRefreshes(), in its own format.
std::string writeWithRefreshes(const CircuitFile &File,
                               llvm::ArrayRef<Reading> Readings);

} // namespace maskpass

#endif
