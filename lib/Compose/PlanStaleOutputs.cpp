//===- PlanStaleOutputs.cpp - Plans output refreshes from a flat circuit --===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Costs.h"
#include "OutputPlan.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetOperations.h"

using namespace llvm;
using namespace maskpass;
using namespace maskpass::composition;

namespace {

/// The stale bytes of one parameter.
struct StaleBuffer {
  BufferAccess How;
  std::set<InstId> Stores;
  /// By returning block.
  std::map<BlockId, std::set<uint32_t>> Offsets;
};

void findStale(const Program &P, const FlatProgram &Flat,
               const FlatProgram::Ending &End, uint64_t MaxSteps,
               std::map<unsigned, StaleBuffer> &Buffers) {
  MapVector<WireId, uint64_t> Surviving;
  for (const FlatProgram::OutputByte &Out : End.Outputs)
    Surviving[Out.Wire] |= 0xffull << 8 * Out.Byte;
  std::vector<WireBits> Outputs;
  for (auto [Wire, Bits] : Surviving)
    Outputs.push_back({Wire, Bits});
  std::vector<bool> Stale = staleOutputs(Flat.Gates, Outputs, MaxSteps);

  for (const FlatProgram::OutputByte &Out : End.Outputs) {
    if (!Stale[Surviving.find(Out.Wire) - Surviving.begin()])
      continue;
    InstId Store = Flat.Gates[Out.Wire].Origin;
    StaleBuffer &Buffer = Buffers[Out.Parameter];
    Buffer.How.note(Flat.Insts[Store].Function, Flat.instOf(P, Store).Mem,
                    Out.Offset - Out.Byte);
    Buffer.Stores.insert(Store);
    Buffer.Offsets[End.Return].insert(Out.Offset);
  }
}

/// These bytes are sure to exist, and to be secret, at that return.
std::set<uint32_t> alwaysWritten(const FlatProgram &Flat, BlockId Return,
                                 unsigned Parameter) {
  std::optional<std::set<uint32_t>> Common;
  for (const FlatProgram::Ending &End : Flat.Endings) {
    if (End.Return != Return)
      continue;
    std::set<uint32_t> Here;
    for (auto [Written, Offset] : End.Written)
      if (Written == Parameter && (!Common || Common->count(Offset)))
        Here.insert(Offset);
    Common = std::move(Here);
  }
  return *Common;
}

bool plan(const Program &P, const FlatProgram &Flat, unsigned Parameter,
          const StaleBuffer &Buffer, OutputPlan &Plan) {
  constexpr uint64_t Impossible = ~0ull;
  uint64_t AtStores = 0, AtReturn = 0;
  for (InstId Store : Buffer.Stores)
    AtStores += Flat.Runs[Store];
  AtStores = AtStores * refreshCycles(P) / Flat.Layouts;
  // The copy would reach later gadgets, and be stale again.
  if (any_of(Buffer.Stores, [&](InstId Id) { return Flat.ReadBack[Id]; }))
    AtStores = Impossible;

  std::map<BlockId, std::vector<OutputPlan::Stretch>> Passes;
  for (const auto &[Return, Needed] : Buffer.Offsets) {
    std::set<uint32_t> Allowed = alwaysWritten(Flat, Return, Parameter);
    if (!set_is_subset(Needed, Allowed))
      Allowed.merge(sureBytes(P.Interface.Parameters[Parameter]));
    Passes[Return] = Buffer.How.cover(P, Parameter, Needed, Allowed);
    AtReturn = std::max(AtReturn, set_is_subset(Needed, Allowed)
                                      ? cyclesOf(P, Passes[Return])
                                      : Impossible);
  }

  if (AtReturn < AtStores)
    for (const auto &[Return, Pass] : Passes)
      append_range(Plan.Passes[Return], Pass);
  else
    for (InstId Store : Buffer.Stores)
      Plan.Stores.emplace(Flat.Insts[Store].Function, Flat.Insts[Store].Value);
  return std::min(AtReturn, AtStores) != Impossible;
}

} // namespace

std::optional<OutputPlan> composition::planStaleOutputs(const Program &P,
                                                        const FlatProgram &Flat,
                                                        uint64_t MaxSteps) {
  std::map<unsigned, StaleBuffer> Buffers;
  for (const FlatProgram::Ending &End : Flat.Endings)
    findStale(P, Flat, End, MaxSteps / Flat.Endings.size(), Buffers);
  OutputPlan Plan;
  for (const auto &[Parameter, Buffer] : Buffers)
    if (!plan(P, Flat, Parameter, Buffer, Plan))
      return std::nullopt;
  return Plan;
}
