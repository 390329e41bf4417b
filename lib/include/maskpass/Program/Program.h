//===- Program.h - The word-level form of an entry ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Every stage after the frontend works on a Program: SSA over 32-bit
/// words, with block parameters in place of phis. Narrow C values are
/// zero-extended words, and wide ones are several words. It has three levels:
///
///   source  any operation may have secret operands, except where noted
///   legal   secrets meet only Xor, Not, And, shifts by a public amount,
///           ByteSwap, Select on a public test, Field, Share, Refresh,
///           Declassify, Load, Store and edges
///   shared  no value is Secret: each share is a word with an Exposure
#ifndef MASKPASS_PROGRAM_PROGRAM_H
#define MASKPASS_PROGRAM_PROGRAM_H

#include "maskpass/Program/Signature.h"
#include "maskpass/Support/MaskError.h"
#include "maskpass/Support/Settings.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace maskpass {

using ValueId = uint32_t;
using BlockId = uint32_t;
constexpr ValueId NoValue = ~0u;

enum class Op : uint8_t {
  // Leaves. They stand in no block and are available everywhere.
  Const,      ///< Imm.
  SlotAddr,   ///< Address of Function::Slots[Imm].
  SymbolAddr, ///< Address of Program::Symbols[Imm].
  TableAddr,  ///< Address of Program::Tables[Imm].

  Param, ///< Of a block; the first block's are the function's.

  Xor,
  And, ///< With two secret operands, a gadget; Imm is then its AndGadget.
  Or,
  Not,
  // The amount is public and below 32.
  Shl,
  LShr,
  AShr,
  RotR,
  ByteSwap,

  Add,
  Sub,
  Carry, ///< The carry out of A + B, as 0 or 1.
  Mul,
  MulHigh, ///< The upper word of the unsigned product.
  UDiv,    ///< Public only.
  SDiv,    ///< Public only.
  // Comparisons give 0 or 1.
  Eq,
  Ne,
  ULt,
  SLt,
  Select, ///< (Test, IfOne, IfZero); Test is 0 or 1.

  /// Program::Tables[Imm].Entries[A] for a secret A. The table has 2^k entries,
  /// k <= 8, and A is below that.
  Lookup,
  /// A gadget for one of Program::FieldOperations, on one or two secrets. Imm
  /// is its number, shifted, with an AndGadget below.
  Field,

  Share,      ///< The public A as the secret (A, 0, ..., 0).
  Refresh,    ///< A under fresh masks, on all 32 bits. Never merged.
  Declassify, ///< Refreshes, then recombines.

  /// (Address) for a public word, (Address, Stride) for a secret one. Reads
  /// Access::Bytes at Address + Imm and zero-extends. Addresses are public.
  Load,
  /// (Value, Address), or (Value, Address, Stride) to write every share. Value
  /// may be public even then: the other shares are set to zero.
  Store,
  /// Program::Functions[Imm] on public words. Yields its result, if any.
  Call,
  /// The plain function Program::Symbols[Imm] on public words; no result. It
  /// touches no share, but may touch any public memory.
  CallPlain,

  // Only with Target::WideAddresses.
  JoinAddress, ///< (Low, High).
  LowWord,
  HighWord,

  // Only at the shared level.
  Random, ///< A fresh random word.
  /// The out-of-line gadget Imm on arrays of adjacent shares, given by their
  /// addresses: the result, then the operands.
  Gadget,
};

/// How a secret And is computed. A scheme may name another: see byGadget().
enum class AndGadget : uint32_t { Isw, Pini };

struct Access {
  /// Accesses to different regions never overlap. 0 is all public memory
  /// outside the frame.
  uint32_t Region = 0;
  uint8_t Bytes = 4;
  /// Known alignment of the address. Below Bytes only with UnalignedAccess.
  uint8_t Align = 1;
  bool Volatile = false;
  /// A store of secret bytes that the entry's caller can see.
  bool Output = false;
  /// A load from memory that nothing writes.
  bool Constant = false;
};

/// What a word of the shared level may reveal.
struct Exposure {
  enum Kind : uint8_t {
    Public,
    /// A function of share Index of any secrets.
    Share,
    /// The same, for the index of this pass of a share loop. A share loop is
    /// one block, and no such value outlives the pass.
    LoopShare,
    /// Inside gadget number Gadget, where Index names the wire.
    Wire,
    /// A random word as it was drawn, for gadget number Gadget.
    Random,
  };
  Kind What = Public;
  uint16_t Index = 0;
  uint32_t Gadget = 0;
};

struct Inst {
  Op Code = Op::Const;
  bool Secret = false;
  /// A 64-bit address. It meets only Add (as the first operand; the second is
  /// a signed word), Select, LowWord, HighWord, memory, calls and edges.
  bool Wide = false;
  uint32_t Imm = 0;
  llvm::SmallVector<ValueId, 3> Args;
  Access Mem;
  Exposure Shows;
  /// For a Param: bits of the value that are always zero. Its shares may still
  /// have them set.
  uint32_t KnownZero = 0;
  LocId Loc = 0;

  bool isLeaf() const { return Code <= Op::TableAddr; }
  /// Whether it must run even if its result is unused.
  bool hasEffect() const;
  /// Whether equal operands always give the same result.
  bool isPure() const;
};

/// Of a product, or of an Op::Field.
inline AndGadget gadgetOf(const Inst &I) { return AndGadget(I.Imm & 0xff); }
inline void setGadget(Inst &I, AndGadget Which) {
  I.Imm = (I.Code == Op::Field ? I.Imm & ~0xffu : 0) | uint32_t(Which);
}

struct Edge {
  BlockId To = 0;
  /// One for each parameter of To, secret exactly where that is.
  llvm::SmallVector<ValueId, 4> Args;
};

struct Block {
  enum Exit : uint8_t {
    Jump,   ///< To Edges[0].
    Branch, ///< To Edges[0] if the public Value is not zero, else Edges[1].
    Return, ///< With the public Value, or NoValue.
    Trap,
  };
  std::vector<ValueId> Params, Insts;
  Exit Ends = Trap;
  ValueId Value = NoValue;
  llvm::SmallVector<Edge, 2> Edges;
  /// Loop depth, and an estimate of runs per call of the function.
  unsigned Depth = 0;
  double Weight = 1;
};

/// Stack memory, aligned to 8.
struct Slot {
  uint32_t Bytes = 0;
  /// Nonzero if it holds shares: share i then starts at i * Stride.
  uint32_t Stride = 0;
};

struct Function {
  std::string Name;
  /// Indexed by ValueId. An instruction that no block lists is dead.
  std::vector<Inst> Values;
  /// In reverse post-order; the graph is reducible. No edge enters block 0.
  std::vector<Block> Blocks;
  std::vector<Slot> Slots;

  const Inst &operator[](ValueId V) const { return Values[V]; }
  Inst &operator[](ValueId V) { return Values[V]; }
  std::optional<uint32_t> constant(ValueId V) const;
  /// Whether V is an And of two secrets.
  bool isProduct(ValueId V) const;
};

/// Read-only data. In memory each entry takes EntryBytes.
struct Table {
  std::vector<uint32_t> Entries;
  uint8_t EntryBytes = 4;
};

/// The same operation in GF(2^Bits) on each of the lowest Lanes nibbles or
/// bytes of a word. Other bits are ignored, and are zero in the result.
struct FieldOperation {
  static constexpr unsigned NumberShift = 8;

  unsigned Bits = 0, Modulus = 0, Lanes = 0;
  /// A function of degree two that is zero at zero; empty for the product.
  std::vector<uint32_t> Quadratic;

  unsigned laneBits() const { return Bits <= 4 ? 4 : 8; }
  /// Of two elements.
  uint32_t times(uint32_t A, uint32_t B) const;
  /// On whole words.
  uint32_t apply(uint32_t A, uint32_t B) const;
  bool operator==(const FieldOperation &O) const {
    return Bits == O.Bits && Lanes == O.Lanes && Quadratic == O.Quadratic;
  }
};

/// Something that the module defines or declares.
struct Symbol {
  /// As LLVM and the assembler know it.
  std::string Name;
  /// The contents, if it is constant data without addresses in it.
  std::vector<uint8_t> Contents;
};

struct Location {
  /// Line is 0 without debug information.
  std::string File, Function;
  unsigned Line = 0, Column = 0;
  /// The call through which Function was reached; 0 in the entry.
  LocId CalledFrom = 0;
};

/// One entry with all that it calls.
struct Program {
  Settings Options;
  Target Machine;
  Signature Interface;
  /// The entry comes first. There is no recursion. Parameters and results are
  /// public words: secrets travel through memory.
  std::vector<Function> Functions;
  std::vector<Table> Tables;
  std::vector<FieldOperation> FieldOperations;
  std::vector<Symbol> Symbols;
  std::vector<Location> Locations;
  /// What the stages have to say under -Rpass-analysis=mask.
  std::vector<Note> Remarks;

  unsigned shares() const { return Options.shares(); }
};

/// The result of an operation from Xor to Select. Division by zero gives 0.
uint32_t evaluate(Op Code, uint32_t A, uint32_t B = 0, uint32_t C = 0);

llvm::StringRef nameOf(Op Code);
void print(const Program &P, llvm::raw_ostream &OS);

/// How often each value is an operand, edge argument, test or result.
std::vector<unsigned> countUses(const Function &F);

/// The first Access::Region that P does not use.
uint32_t unusedRegion(const Program &P);

/// Drops unreachable blocks and unused values and parameters, merges chains of
/// blocks and restores reverse post-order. Values keep their numbers, and
/// nothing is re-associated, so it is safe at every level.
void removeDeadCode(Function &F);

} // namespace maskpass

#endif
