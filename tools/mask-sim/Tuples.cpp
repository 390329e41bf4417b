//===- Tuples.cpp - How often an attacker sees each masked word -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Tuples.h"

#include "llvm/ADT/DenseMap.h"

using namespace llvm;
using namespace maskpass::binary;

namespace maskpass::sim {
namespace {

/// A varying word, numbered from 1 where it is first computed or loaded.
using Wire = uint32_t;
constexpr Wire Constant = 0;

bool isTransfer(const Event &E) {
  return E.What == LeakEvent::Load || E.What == LeakEvent::Store;
}

/// The register or constant that I moves into To unchanged, if it does.
std::optional<Location> copiedInto(Location To, const Instruction &I) {
  for (const Operation &Op : I.Operations)
    if (Op.To == To && Op.A.isPlain() &&
        (Op.Code == Opcode::Move || Op.Code == Opcode::Copy) &&
        (isRegister(Op.A.From) || Op.A.isConstant()))
      return Op.A.From;
  return std::nullopt;
}

class Dataflow {
public:
  /// Varies says whether a register that the step writes does.
  void follow(const Retired &Step, bool Varies, bool Counted) {
    const Instruction &I = *Step.What;
    if (any_of(I.Events, isTransfer))
      return transfer(Step, Varies);
    Wire A = Constant, B = Constant;
    for (const Event &E : I.Events)
      if (E.What == LeakEvent::ReadFirst || E.What == LeakEvent::ReadSecond)
        (E.What == LeakEvent::ReadFirst ? A : B) = InRegister[E.From];

    bool Computes = false;
    for (const Event &E : I.Events) {
      if (E.What != LeakEvent::WriteRegister)
        continue;
      const std::optional<Location> Original = copiedInto(E.From, I);
      Computes |= !Original;
      InRegister[E.From] = Original ? InRegister[*Original] : fresh(Varies);
    }
    if (Counted && Varies && Computes && (A || B)) {
      Operations.emplace_back(A, B);
      ++Uses[A];
      ++Uses[B];
    }
  }

  std::map<uint32_t, uint64_t> histogram() {
    std::map<uint32_t, uint64_t> ByUses;
    Uses[Constant] = 0;
    for (const auto &[A, B] : Operations)
      ++ByUses[std::max(Uses[A], Uses[B])];
    return ByUses;
  }

private:
  Wire fresh(bool Varies) {
    if (!Varies)
      return Constant;
    Uses.push_back(0);
    return Uses.size() - 1;
  }

  void transfer(const Retired &Step, bool Varies) {
    const bool InDevice = Step.Address >= 0x40000000;
    uint32_t Address = Step.Address;
    for (const Event &E : make_filter_range(Step.What->Events, isTransfer)) {
      if (E.What == LeakEvent::Store) {
        if (!InDevice)
          InMemory[Address] = InRegister[E.From];
      } else if (InDevice) {
        InRegister[E.From] = fresh(Varies);
      } else {
        const auto [Cell, IsNew] = InMemory.try_emplace(Address);
        if (IsNew)
          Cell->second = fresh(Varies);
        InRegister[E.From] = Cell->second;
      }
      InRegister[AllOnes] = Constant;
      Address += 4;
    }
  }

  std::array<Wire, NumLocations> InRegister = {};
  DenseMap<uint32_t, Wire> InMemory;
  std::vector<uint32_t> Uses = {0};
  std::vector<std::pair<Wire, Wire>> Operations;
};

} // namespace

std::map<uint32_t, uint64_t> countOperations(const Survey &First,
                                             const Welch &Statistics,
                                             uint64_t FirstStep,
                                             uint64_t EndStep) {
  std::vector<bool> Varies(First.Path.size());
  for (size_t I = 0; I < First.Origins.size(); ++I)
    if (First.Origins[I].Kind == LeakModel::RegisterValue &&
        Statistics.varies(I))
      Varies[First.Origins[I].Step] = true;

  Dataflow Flow;
  for (size_t I = 0; I < First.Path.size(); ++I)
    if (First.Path[I].Executed)
      Flow.follow(First.Path[I], Varies[I], I >= FirstStep && I < EndStep);
  return Flow.histogram();
}

} // namespace maskpass::sim
