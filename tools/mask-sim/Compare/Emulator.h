//===- Emulator.h - Calls functions of either program ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Unlike a Machine, this has no timing and much memory, and lets Unicorn
/// run whole blocks at a time.
#ifndef MASKPASS_TOOLS_MASK_SIM_COMPARE_EMULATOR_H
#define MASKPASS_TOOLS_MASK_SIM_COMPARE_EMULATOR_H

#include "Programs.h"

#include "llvm/Support/Memory.h"

struct uc_struct;

namespace maskpass::sim::compare {

/// How a run ended.
struct Ending {
  enum Kind : uint8_t {
    Returned,
    /// Outside the buffer of an input, or where there is no memory.
    Strayed,
    Trapped,
    Faulted,
    TooLong,
    /// It needs a symbol that nothing defines.
    Missing,
  };
  Kind How = Returned;
  /// Completes "the code ...".
  std::string Why;
  /// About the number of instructions.
  uint64_t Cost = 0;
};

using ProbeArguments = std::array<uint32_t, 4>;
using ProbeHandler = llvm::function_ref<void(Probe, const ProbeArguments &)>;

class Emulator {
public:
  /// Where the buffers of an input go.
  static constexpr uint32_t ArenaBase = 0x60000000, ArenaBytes = 0x30000000;

  explicit Emulator(const Programs &Code) : Code(Code) {}
  Emulator(const Emulator &) = delete;
  ~Emulator();

  /// Loads both programs, and runs their constructors.
  llvm::Error start();
  /// Gives the globals their first values, and the generator a new seed.
  void reset(uint64_t Seed);
  /// Null if the range is not all there.
  uint8_t *at(uint32_t Address, uint32_t Bytes);

  /// Calls Function(First, Second). First may be a function that it calls.
  Ending call(uint32_t Function, uint32_t First, uint32_t Second,
              uint64_t Budget, ProbeHandler OnProbe = nullptr);
  /// Ends the call, from a probe.
  void stop(Ending::Kind How, const llvm::Twine &Why);
  /// Where the probe returns to, and the function there.
  uint32_t returnAddress() const;
  std::string caller() const;

  /// Makes the generator answer where an entry expects it.
  llvm::Error fitGenerator(const Settings &Masking);

private:
  struct Area {
    uint32_t Base, Bytes;
    llvm::sys::OwningMemoryBlock Host;
    /// Of a program's globals.
    std::vector<uint8_t> Initial;
  };
  struct DeviceArea {
    Emulator *Owner;
    uint32_t Base, Bytes;
  };

  llvm::Error map(uint32_t Base, uint32_t End, unsigned Rights);
  llvm::Error mapDevices(uint32_t Base, uint32_t Bytes);
  llvm::Error load(const binary::Image &Program);
  llvm::Error addHooks();
  llvm::Error construct(const binary::Image &Program);
  void enterBlock(uint32_t Address, uint32_t Bytes);
  void missMemory(uint32_t Address);

  const Programs &Code;
  uc_struct *Cpu = nullptr;
  void *ResetState = nullptr;
  std::vector<Area> Areas;
  std::deque<DeviceArea> DeviceAreas;
  Counters Unused;
  DeviceConfig Generator;
  std::optional<Devices> Board;
  uint32_t FirstProbe = 0;

  ProbeHandler Handler;
  uint64_t Limit = 0;
  Ending End;
};

} // namespace maskpass::sim::compare

#endif
