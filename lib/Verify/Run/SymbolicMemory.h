//===- SymbolicMemory.h - Symbolic memory ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each pointer parameter, and the target of each secret pointer, has a
/// region of its own. A word gets its contents when it is first touched: a
/// share in a secret's region, the file's bytes in a section, and public bytes
/// anywhere else.
#ifndef MASKPASS_LIB_VERIFY_RUN_SYMBOLICMEMORY_H
#define MASKPASS_LIB_VERIFY_RUN_SYMBOLICMEMORY_H

#include "../Trace.h"
#include "Scenario.h"

#include <array>

namespace maskpass::verify {

/// The pointer fields that a run touched.
struct PointersSeen {
  /// Without those that the user fixed.
  std::vector<const PointerField *> Secret;
  bool Public = false;
  /// Some secret pointer was made null to end a list.
  bool EndedList = false;
};

class SymbolicMemory {
public:
  /// The stack pointer at the call.
  static constexpr uint32_t StackTop = 0x3f000000, StackBytes = 0x1000000;
  static constexpr unsigned MaxParameters = 63;
  /// Shares are further apart than their stated size, which is only a least
  /// size.
  static constexpr uint32_t Slack = 0x10000;
  /// How many targets a list or a tree of secret pointers has.
  static constexpr unsigned MaxListLength = 8;

  struct ShareAddress {
    SecretWord Where;
    unsigned Share;
  };
  /// One pointer field in one buffer.
  struct PointerPlace {
    unsigned Buffer;
    int32_t Offset;
    const PointerField *Field;
  };

  SymbolicMemory(Trace &Graph, const binary::Image &File,
                 const Scenario &Chosen);

  /// Why the buffers cannot be laid out; empty while they can.
  const std::string &obstacle() const { return Obstacle; }
  uint32_t addressOf(unsigned Buffer) const { return Regions[Buffer].Start; }
  uint32_t strideOf(unsigned Buffer) const { return Regions[Buffer].Stride; }
  std::optional<ShareAddress> locate(uint32_t Address) const;
  bool isShare(uint32_t Address) const { return locate(Address).has_value(); }
  /// The arguments above the stack pointer included.
  static bool isStack(uint32_t Address) {
    return Address - (StackTop - StackBytes) < StackBytes + Slack;
  }
  /// The public pointer parameter that leads there.
  std::optional<unsigned> publicBufferAt(uint32_t Address) const;
  /// Whether that byte of a secret is in a public field or a pointer.
  bool isPublicByte(unsigned Buffer, int32_t Offset) const;
  /// Whether the run has stored to all those bytes.
  bool wasWritten(uint32_t Address, unsigned Bytes) const;

  /// The pointer field that has that byte.
  std::optional<PointerPlace> pointerOver(unsigned Buffer,
                                          int32_t Offset) const;
  bool isNearNull(uint32_t Address) const;
  /// Whether an access there seems to follow a secret pointer that is null.
  bool followsNull(uint32_t Address) const {
    return HasNullPointer && isNearNull(Address);
  }
  const PointersSeen &pointersSeen() const { return Seen; }

  /// Zero-extends.
  TracedWord read(uint32_t Address, unsigned Bytes);
  void write(uint32_t Address, unsigned Bytes, TracedWord Value);

  /// Fills in Trace::Outputs.
  void collectOutputs();
  struct Residue {
    uint32_t Address;
    TracedWord Value;
    SiteId StoredAt;
  };
  /// The words that are not public, outside the secrets or in a public field.
  std::vector<Residue> residue() const;
  struct StrayPointer {
    std::string Name;
    SiteId StoredAt;
  };
  /// The secret pointers among the outputs that lead to no sharing.
  std::vector<StrayPointer> strayPointers();

private:
  // Regions lie where a microcontroller has only external memory: those of the
  // parameters, those of the targets, and last what public pointers lead to.
  static constexpr uint32_t FirstRegion = 0x60000000, RegionBytes = 0x2000000;
  static constexpr uint32_t PublicTarget =
      FirstRegion + MaxParameters * RegionBytes + RegionBytes / 2;

  struct Region {
    uint32_t Start = 0, Stride = 0;
    /// How far before Start the first share is taken to begin.
    uint32_t Lead = 0;
    /// It is an array of sharings, each of Stride bytes a share.
    bool Packed = false;
    /// For a target: the buffer that has its pointer, and how many more of its
    /// kind were asked for behind it.
    std::optional<unsigned> Owner = std::nullopt;
    unsigned Successors = 0;
  };
  /// Where a secret pointer points.
  struct Link {
    unsigned Buffer;
    uint32_t Offset;
  };
  struct Cell {
    /// Byte i is byte i of Bytes[i].
    std::array<TracedWord, 4> Bytes;
    SiteId StoredAt = 0;
    uint32_t Written = 0;
  };

  // SymbolicMemory.cpp: shares and public bytes.
  static std::optional<uint32_t> describedOffset(const Parameter &P,
                                                 int32_t Offset);
  void placeParameter(unsigned Position);
  std::optional<ShareAddress> locateIn(unsigned Buffer, uint32_t Address) const;
  uint32_t addressOf(ShareAddress At) const;
  Cell &cellAt(uint32_t Address);
  void fillShare(Cell &Fresh, ShareAddress At);
  uint8_t publicByte(uint32_t Address) const;
  std::optional<uint8_t> fixedByte(unsigned Parameter, uint32_t Offset) const;
  uint8_t fieldByte(ShareAddress At);
  uint32_t publicBits(SecretWord Where) const;

  // PointerFields.cpp: pointer fields.
  std::string nameOf(PointerPlace At) const;
  bool endsList(PointerPlace At);
  std::optional<Link> makeTarget(PointerPlace At);
  uint32_t initialPointer(PointerPlace At, unsigned Share);
  bool areSharesOfPointer(llvm::ArrayRef<uint32_t> Values) const;

  Trace &Graph;
  const binary::Image &File;
  const Scenario &Chosen;
  const std::vector<Parameter> &Parameters;
  /// By Trace::Buffers.
  std::vector<Region> Regions;
  /// The buffers of the targets by their lowest address, and the next such one.
  std::map<uint32_t, unsigned> Targets;
  uint32_t NextTarget = FirstRegion;
  /// By the buffer and offset of a secret pointer; nothing if it is null.
  std::map<std::pair<unsigned, int32_t>, std::optional<Link>> Links;
  bool HasNullPointer = false;
  PointersSeen Seen;
  std::string Obstacle;
  /// By aligned address.
  llvm::DenseMap<uint32_t, Cell> Cells;
  std::map<std::pair<unsigned, int32_t>, uint32_t> InputNumbers;
};

} // namespace maskpass::verify

#endif
