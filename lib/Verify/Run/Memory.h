//===- Memory.h - Symbolic memory -----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each pointer parameter has a region of its own. A word gets its
/// contents when it is first touched: a share in a secret's region, the file's
/// bytes in a section, and public bytes anywhere else.
#ifndef MASKPASS_LIB_VERIFY_RUN_MEMORY_H
#define MASKPASS_LIB_VERIFY_RUN_MEMORY_H

#include "../Trace.h"
#include "Scenario.h"

#include <array>

namespace maskpass::verify {

class Memory {
public:
  /// The stack pointer at the call.
  static constexpr uint32_t StackTop = 0x3f000000, StackBytes = 0x1000000;
  static constexpr unsigned MaxParameters = 63;

  Memory(Trace &Graph, const binary::Image &File, const Scenario &Chosen);

  /// Why the parameters cannot be laid out; empty if they can.
  const std::string &obstacle() const { return Obstacle; }
  uint32_t addressOf(unsigned Parameter) const {
    return Regions[Parameter].Start;
  }
  uint32_t strideOf(unsigned Parameter) const {
    return Regions[Parameter].Stride;
  }
  bool isShare(uint32_t Address) const { return locate(Address).has_value(); }

  /// Zero-extends.
  Word read(uint32_t Address, unsigned Bytes);
  void write(uint32_t Address, unsigned Bytes, Word Value);

  /// Fills in Trace::Outputs.
  void collectOutputs();
  struct Residue {
    uint32_t Address;
    Word Value;
    SiteId StoredAt;
  };
  /// The words that are not public, outside the secrets or in a public field.
  std::vector<Residue> residue() const;

private:
  struct Region {
    uint32_t Start = 0, Stride = 0;
    /// How far before Start the first share is taken to begin.
    uint32_t Lead = 0;
    /// It is an array of sharings, each of Stride bytes a share.
    bool Packed = false;
  };
  struct ShareAddress {
    SecretWord Where;
    unsigned Share;
  };
  struct Cell {
    /// Byte i is byte i of Bytes[i].
    std::array<Word, 4> Bytes;
    SiteId StoredAt = 0;
    uint32_t Written = 0;
  };

  void placeParameter(unsigned Position);
  std::optional<ShareAddress> locate(uint32_t Address) const;
  uint32_t addressOf(ShareAddress At) const;
  Cell &cellAt(uint32_t Address);
  void fillShare(Cell &Fresh, ShareAddress At);
  uint8_t publicByte(uint32_t Address) const;
  std::optional<uint8_t> fixedByte(unsigned Parameter, uint32_t Offset) const;
  uint32_t publicBits(SecretWord Where) const;

  Trace &Graph;
  const binary::Image &File;
  const Scenario &Chosen;
  const std::vector<Parameter> &Parameters;
  std::vector<Region> Regions;
  std::string Obstacle;
  /// By aligned address.
  llvm::DenseMap<uint32_t, Cell> Cells;
  std::map<std::pair<unsigned, int32_t>, uint32_t> InputNumbers;
};

} // namespace maskpass::verify

#endif
