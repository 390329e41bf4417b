//===- FlatMemory.h - Memory during flattening ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_COMPOSE_FLATMEMORY_H
#define MASKPASS_LIB_COMPOSE_FLATMEMORY_H

#include "FlatValue.h"

#include "maskpass/Compose/Flatten.h"

#include <set>

namespace maskpass::composition {

/// Which bytes of the secret parameters a run touched, and in what order.
class OverlapLog {
public:
  /// A helper numbers its regions for itself, so they say nothing of overlaps.
  static constexpr uint32_t InHelper = ~0u;

  explicit OverlapLog(llvm::ArrayRef<Parameter> Parameters)
      : Parameters(Parameters), Uses(Parameters.size()) {}

  /// The byte is read as the caller left it.
  void takeAsInput(ObjectId Parameter, uint32_t Offset);
  void read(ObjectId Parameter, uint32_t Region, uint32_t Offset);
  void write(ObjectId Parameter, uint32_t Region, uint32_t Offset);

  /// The inputs that would be read differently if Output lay over them.
  std::vector<ObjectId> clobberedBy(ObjectId Output) const;

private:
  struct Use {
    std::optional<uint32_t> Region;
    bool IsWrittenByHelper = false;
    std::vector<bool> Written, ReadAsInput;
  };

  bool mayOverlap(ObjectId Written, ObjectId Read, uint32_t Region) const;

  llvm::ArrayRef<Parameter> Parameters;
  std::vector<Use> Uses;
  std::set<std::pair<ObjectId, ObjectId>> Hazards;
};

/// The first objects are the entry's parameters, in the signature's order.
class FlatMemory {
public:
  /// Offsets from here up are not followed.
  static constexpr uint32_t MaxOffset = 1u << 20;

  /// Parameter i lies over parameter Over[i], which is i for most.
  FlatMemory(const Program &P, llvm::ArrayRef<ObjectId> Over, FlatProgram &Flat,
             OverlapLog &Log);

  FlatValue symbol(unsigned Index) const;
  FlatValue table(unsigned Index) const;
  /// Adds a function's slots, and gives the first.
  ObjectId enter(const Function &F);
  void leave(ObjectId FirstSlot) { Objects.resize(FirstSlot); }

  FlatValue loadPublic(FlatValue At, const Access &How) const;
  void storePublic(FlatValue At, const Access &How, FlatValue Value);
  /// After a store to an unknown place.
  void forgetPublic(bool InSlotsToo);

  bool holdsShares(FlatValue At, const Access &How) const;
  /// Ends with a new gate that holds the result. If that is only refreshed and
  /// stored, the circuit is the same whatever lies at that place.
  void loadShares(FlatValue At, const Access &How, bool OnlyRefreshed);
  /// Plain is the value, if it is public.
  void storeShares(FlatValue At, const Access &How, WireId Wire,
                   FlatValue Plain);

  void listOutputs(FlatProgram::Ending &End) const;

private:
  struct Cell {
    /// The shares: byte Byte of Wire. NoWire if nobody has touched them.
    WireId Wire = NoWire;
    uint8_t Byte = 0;
    bool Written = false, Output = false;
    /// The parameter through which it was written.
    uint32_t Through = 0;
    /// The public value: byte PlainByte of Plain, as of Time.
    uint8_t PlainByte = 0;
    FlatValue Plain;
    uint32_t Time = 0;
  };
  struct Object {
    std::vector<Cell> Cells;
    bool HoldsShares = false;
    /// Public values from before this may have been overwritten.
    uint32_t ValidFrom = 0;
  };

  bool isParameter(ObjectId Id) const { return Id < Over.size(); }
  ObjectId resolve(ObjectId Id) const {
    return isParameter(Id) ? Over[Id] : Id;
  }
  bool isFollowed(FlatValue At, const Access &How) const;
  Cell &cell(ObjectId Id, uint32_t Offset);
  std::optional<uint8_t> constantByte(ObjectId Id, uint32_t Offset) const;
  void initialise(FlatValue At, unsigned Bytes);
  void remember(FlatValue At, const Access &How, FlatValue Value);

  const Program &P;
  llvm::ArrayRef<ObjectId> Over;
  FlatProgram &Flat;
  OverlapLog &Log;
  ObjectId FirstSymbol, FirstTable, FirstSlot;
  std::vector<Object> Objects;
  uint32_t Now = 1;
};

} // namespace maskpass::composition

#endif
