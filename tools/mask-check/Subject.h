//===- Subject.h - What mask-check examines -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_CHECK_SUBJECT_H
#define MASKPASS_TOOLS_MASK_CHECK_SUBJECT_H

#include "maskpass/Circuit/CircuitFile.h"
#include "maskpass/Probing/Placement.h"
#include "maskpass/Program/Program.h"

namespace maskpass::tool {

struct Place {
  std::string File;
  /// 0 if unknown.
  unsigned Line = 0, Column = 0;

  std::string text() const;
};

/// A circuit, with the words to speak of its gates.
class Subject {
public:
  virtual ~Subject() = default;

  /// The entry's name; empty for a circuit file.
  std::string Entry;
  /// Why there is no circuit; empty if there is one.
  std::string Obstacle;
  /// An entry whose scheme is PINI needs no circuit.
  bool AllPini = false;
  /// Nor does one without a product.
  bool Linear = false;
  /// The public integers that --arg could fix, and as "n=3" those that it did.
  std::vector<std::string> Open, Given;
  /// The entry's scheme, if its gadgets are neither ISW nor PINI.
  std::string OtherScheme;
  /// What the compiler does with an entry, if that was asked for.
  std::optional<Composition> Compiled;

  virtual const Circuit &circuit() const = 0;
  virtual Choices choices() const = 0;
  virtual Place placeOf(WireId W) const = 0;
  virtual std::string describe(WireId W) const = 0;
  virtual std::string operandName(WireId W, unsigned Side) const = 0;
};

class FileSubject : public Subject {
public:
  FileSubject(std::string Path, CircuitFile File)
      : File(std::move(File)), Path(std::move(Path)) {}

  const Circuit &circuit() const override { return File.Gates; }
  Choices choices() const override { return Choices::separate(File.Gates); }
  Place placeOf(WireId W) const override {
    return {Path, File.Gates[W].Origin, 0};
  }
  std::string describe(WireId W) const override {
    return File.text(File.Sources[W].Statement).str();
  }
  std::string operandName(WireId W, unsigned Side) const override {
    return (File.Indexed ? "#" : "") +
           File.Sources[File.Gates[W].operand(Side)].Name;
  }

  const CircuitFile File;

private:
  std::string Path;
};

} // namespace maskpass::tool

#endif
