//===- Probe.h - The leakage model ----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Turns instructions into words whose Hamming weights are the samples.
#ifndef MASKPASS_TOOLS_MASK_SIM_PROBE_H
#define MASKPASS_TOOLS_MASK_SIM_PROBE_H

#include "Machine.h"

#include "maskpass/Binary/Semantics.h"
#include "maskpass/Target/Cores.h"

namespace maskpass::sim {

/// The first three make up the value model.
enum class SampleKind : uint8_t {
  Register,
  Load,
  Store,
  RegisterOverwrite,
  Bus,
  LoadLoad,
  StoreStore,
  MemoryOverwrite,
  OperandA,
  OperandB,
  AluResult,
};
constexpr unsigned NumSampleKinds = 11;

inline constexpr std::string_view SampleKindNames[NumSampleKinds] = {
    "register",
    "load",
    "store",
    CortexM4[LeakSource::Register].Key,
    CortexM4[LeakSource::CommonBus].Key,
    CortexM4[LeakSource::LoadBus].Key,
    CortexM4[LeakSource::StoreBus].Key,
    CortexM4[LeakSource::MemoryWord].Key,
    CortexM4[LeakSource::OperandA].Key,
    CortexM4[LeakSource::OperandB].Key,
    CortexM4[LeakSource::AluResult].Key};
static_assert(NumSampleKinds == 3 + NumLeakSources, "a source has no samples");

inline llvm::StringRef nameOf(SampleKind Kind) {
  return SampleKindNames[unsigned(Kind)];
}

struct LeakModel {
  bool Transitions = false, AluResult = false;

  /// How many of the SampleKinds it has.
  unsigned kinds() const {
    return !Transitions ? 3 : AluResult ? NumSampleKinds : NumSampleKinds - 1;
  }
};

/// A Sink is called with each sample's kind and word.
class Probe {
public:
  Probe(Machine &M, LeakModel Model) : M(M), Model(Model) {}

  void beginTrace() {
    Before = M.Regs;
    Latches = {};
  }

  void willStore(const Instruction &I) {
    if (!Model.Transitions)
      return;
    const uint32_t Address = addressOf(I, Before);
    for (size_t N = 0; N < I.Transferred.size(); ++N) {
      const uint8_t *Bytes = M.memory(Address + 4 * N, I.Width);
      Overwritten[N] = Bytes ? readBytes(Bytes, I.Width) : 0;
    }
  }

  /// A skipped instruction has as many samples as an executed one, all zero.
  template <class Sink>
  void sample(const Instruction &I, bool Executed, Sink &&Emit) {
    if (Executed)
      return sample(I, Emit);
    Probe(*this).sample(I, [&](SampleKind Kind, uint32_t) { Emit(Kind, 0); });
  }

  /// The registers before the instruction that is to be sampled next.
  const Registers &registers() const { return Before; }

private:
  template <class Sink> void sample(const Instruction &I, Sink &&Emit) {
    const bool Transitions = Model.Transitions;
    const auto Drive = [&](SampleKind Latch, uint32_t Value) {
      if (Transitions)
        Emit(Latch, std::exchange(Latches[unsigned(Latch)], Value) ^ Value);
    };
    const auto Moved = [&](Reg R) {
      return Before[R] & ~0u >> (32 - 8 * I.Width);
    };

    if (I.Kind == Instruction::Compute && Transitions) {
      if (I.Sources[0] != binary::NoReg)
        Drive(SampleKind::OperandA, operand(I, 0));
      if (I.Sources[1] != binary::NoReg)
        Drive(SampleKind::OperandB, operand(I, 1));
      if (Model.AluResult)
        Drive(SampleKind::AluResult, result(I));
    } else if (I.Kind == Instruction::Store) {
      for (size_t N = 0; N < I.Transferred.size(); ++N) {
        const uint32_t Value = Moved(I.Transferred[N]);
        Emit(SampleKind::Store, Value);
        Drive(SampleKind::Bus, Value);
        Drive(SampleKind::StoreStore, Value);
        if (Transitions)
          Emit(SampleKind::MemoryOverwrite, Overwritten[N] ^ Value);
      }
    }
    for (const Reg R : I.Written) {
      const uint32_t Value = M.Regs[R];
      Emit(SampleKind::Register, Value);
      if (Transitions)
        Emit(SampleKind::RegisterOverwrite, Before[R] ^ Value);
      Before[R] = Value;
    }
    if (I.Kind == Instruction::Load) {
      for (const Reg R : I.Transferred) {
        const uint32_t Value = Moved(R);
        Emit(SampleKind::Load, Value);
        Drive(SampleKind::Bus, Value);
        Drive(SampleKind::LoadLoad, Value);
      }
    }
  }

  uint32_t operand(const Instruction &I, unsigned Port) const {
    const Reg Source = I.Sources[Port];
    return Source < binary::NumRegs ? Before[Source] : I.Constant;
  }

  /// A comparison's result is in no register.
  uint32_t result(const Instruction &I) const {
    if (!I.Written.empty())
      return M.Regs[I.Written[0]];
    if (I.Code == binary::Opcode::Opaque)
      return 0;
    return binary::compute(I, {operand(I, 0), operand(I, 1)}, {}).Low;
  }

  Machine &M;
  const LeakModel Model;
  Registers Before = {}, Overwritten = {};
  std::array<uint32_t, NumSampleKinds> Latches = {};
};

} // namespace maskpass::sim

#endif
