//===- Circuit.h - A flat circuit on sharings -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Straight-line code on words of up to 64 bits. A wire stands for a
/// sharing, not for a value: a gadget's output has a fresh mask on every bit,
/// even on those whose value is known.
#ifndef MASKPASS_CIRCUIT_CIRCUIT_H
#define MASKPASS_CIRCUIT_CIRCUIT_H

#include "llvm/ADT/ArrayRef.h"

#include <array>
#include <cstdint>
#include <map>
#include <vector>

namespace maskpass {

/// A gate and its output. Operands come before their users.
using WireId = uint32_t;
constexpr WireId NoWire = ~0u;

/// For each bit of a result, the bit of the operand that it copies, or NoBit.
using BitMap = std::array<int16_t, 64>;
constexpr int16_t NoBit = -1;

struct Gate {
  enum Kind : uint8_t {
    /// A uniform sharing, independent of every other.
    Input,
    /// Shares of which nothing is known, such as uninitialised memory.
    Garbage,
    /// A value without masks: a constant, or public and unknown.
    Public,

    // Share by share.
    Xor,
    /// A, or A XORed with a public value, as by NOT.
    Copy,
    /// A's bits as Circuit::bitMap() says: shifts, rotations, known masks.
    Move,
    /// A ANDed with a public value that is not known.
    Mask,
    /// Any linear function of A's bits, such as a shift by an unknown amount.
    Mix,

    // Gadgets.
    /// The ISW product: a probe may see a share of A and another share of B.
    Product,
    /// A product that is PINI as well as SNI: a probe sees one share index.
    PiniProduct,
    /// An SNI refresh.
    Refresh,
  };

  Kind What = Public;
  /// For a Move.
  uint32_t Map = 0;
  WireId A = NoWire, B = NoWire;
  /// Whatever the circuit's maker uses to find the gate's source.
  uint32_t Origin = 0;

  bool isProduct() const { return What == Product || What == PiniProduct; }
  bool isGadget() const { return What >= Product; }
  bool isFresh() const { return What == Input || isGadget(); }
  WireId operand(unsigned Side) const { return Side ? B : A; }
  WireId &operand(unsigned Side) { return Side ? B : A; }
};

/// Each method appends exactly one gate; nothing is folded or merged.
class Circuit {
public:
  static constexpr unsigned MaxWidth = 64;

  explicit Circuit(unsigned Width = 32);

  unsigned width() const { return Width; }
  uint64_t allOnes() const { return ~0ull >> (MaxWidth - Width); }
  WireId size() const { return Gates.size(); }
  llvm::ArrayRef<Gate> gates() const { return Gates; }
  const Gate &operator[](WireId W) const { return Gates[W]; }
  Gate &operator[](WireId W) { return Gates[W]; }
  const BitMap &bitMap(const Gate &Move) const { return Maps[Move.Map]; }
  uint64_t count(Gate::Kind What) const;

  /// Given to the gates that follow.
  uint32_t Origin = 0;

  WireId add(Gate::Kind What, WireId A = NoWire, WireId B = NoWire);
  WireId input() { return add(Gate::Input); }
  WireId publicValue() { return add(Gate::Public); }
  WireId bitXor(WireId A, WireId B) { return add(Gate::Xor, A, B); }
  WireId copy(WireId A) { return add(Gate::Copy, A); }
  WireId product(WireId A, WireId B) { return add(Gate::Product, A, B); }
  WireId refresh(WireId A) { return add(Gate::Refresh, A); }

  /// Entries from width() up are ignored. The identity gives a Copy.
  WireId move(WireId A, const BitMap &From);
  /// Rotates right, then clears the bits outside Keep.
  WireId rotateRight(WireId A, unsigned By, uint64_t Keep = ~0ull);
  WireId mask(WireId A, uint64_t Keep) { return rotateRight(A, 0, Keep); }
  WireId shiftLeft(WireId A, unsigned By);
  WireId shiftRight(WireId A, unsigned By);
  WireId shiftRightSigned(WireId A, unsigned By);
  /// One bit of A in every position.
  WireId spread(WireId A, unsigned Bit);

  /// A circuit without gates to which this one's can be appended as they are.
  Circuit emptyLike() const;
  WireId append(const Gate &G);

private:
  unsigned Width;
  std::vector<Gate> Gates;
  std::vector<BitMap> Maps;
  std::map<BitMap, uint32_t> MapNumbers;
};

/// Numbers the operands of all gates.
inline size_t useOf(WireId User, unsigned Side) {
  return 2 * size_t(User) + Side;
}

/// What a use reads.
enum class Reading : uint8_t {
  Original,
  /// The wire's one refreshed copy, which other uses may read too.
  SharedCopy,
  /// A refreshed copy of its own.
  OwnCopy,
};

/// C with a Refresh before the first reader of each copy. Readings are indexed
/// by useOf(). Before, if given, gets each gate's number in C, or NoWire.
Circuit withRefreshes(const Circuit &C, llvm::ArrayRef<Reading> Readings,
                      std::vector<WireId> *Before = nullptr);

} // namespace maskpass

#endif
