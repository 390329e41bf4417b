//===- Frontend.cpp - From entries to their programs ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Extents.h"
#include "HelperChoice.h"
#include "Tracing.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace maskpass {
namespace {

/// Drops the functions and symbols that only abandoned passes had used.
void prune(Translation &Out, ModuleFacts &Facts) {
  Program &P = Out.Code;
  std::vector<unsigned> Order = {0};
  std::vector<Function> Kept;
  BitVector Used(Out.Symbols.size());
  for (size_t Next = 0; Next < Order.size(); ++Next) {
    Function &F = Kept.emplace_back(std::move(P.Functions[Order[Next]]));
    F.Name = P.Interface.Symbol + (Next ? ".helper" + utostr(Next) : ".body");
    const std::vector<unsigned> Uses = countUses(F);
    for (auto [V, I] : enumerate(F.Values))
      if (I.Code == Op::SymbolAddr && Uses[V])
        Used.set(I.Imm);
    for (const Block &B : F.Blocks)
      for (ValueId V : B.Insts) {
        if (F[V].Code == Op::CallPlain)
          Used.set(F[V].Imm);
        if (F[V].Code != Op::Call)
          continue;
        if (!is_contained(Order, F[V].Imm))
          Order.push_back(F[V].Imm);
        F[V].Imm = find(Order, F[V].Imm) - Order.begin();
      }
  }
  P.Functions = std::move(Kept);
  for (auto [Index, Global] : enumerate(Out.Symbols))
    if (Used[Index])
      Facts.keep(Global);
    else
      Global = nullptr;
}

} // namespace

Frontend::Frontend(Module &M, const Marks &Found)
    : Facts(std::make_unique<ModuleFacts>(M, Found)) {}

Frontend::~Frontend() = default;

Error Frontend::finish(const EntryPlanner &Done, Translation &Out) {
  const Entry &E = Done.source();
  Out = Done.translation();
  const std::vector<Parameter> &Parameters = Out.Code.Interface.Parameters;
  if (none_of(Parameters, [](const Parameter &P) { return P.isSecret(); }))
    return make_error<MaskError>(
        0, "entry " + quoted(E.Name) +
               " has no secret; put MASK_SECRET on its secret parameters (on "
               "a typedef or an extern declaration the mark has no effect)");
  prune(Out, *Facts);
  measureBuffers(Out.Code);
  if (!obstacleToDropIn(Out.Code.Interface) &&
      any_of(E.Parameters, [](const SourceParameter &P) {
        return P.What == SourceParameter::SecretBuffer;
      }))
    Out.Accesses = traceAccesses(*Facts, E, Done.plan(), Out);
  LastPlans[E.Source] = std::make_unique<Plan>(Done.plan());
  return Error::success();
}

Error Frontend::translate(const Entry &E, Translation &Out) {
  EntryPlanner Planner(*Facts, E);
  if (Error Failure = Planner.start(Out))
    return Failure;
  chooseHelpers(Planner);
  return finish(Planner, Out);
}

bool Frontend::translateTogether(ArrayRef<const Entry *> Entries,
                                 ArrayRef<Translation *> Out) {
  std::vector<EntryPlanner> Planners;
  for (auto [E, Own] : zip_equal(Entries, Out))
    if (errorToBool(Planners.emplace_back(*Facts, *E).start(*Own)))
      return false;
  chooseHelpers(Planners);
  for (auto [Planner, Own] : zip_equal(Planners, Out))
    if (errorToBool(finish(Planner, *Own)))
      return false;
  return true;
}

Error Frontend::translateChecked(const Entry &E, const Signature &Limits,
                                 Translation &Out) {
  BoundsChecker Checker(E, Limits);
  EntryPlanner Planner(*Facts, E, &Checker);
  if (Error Failure = Planner.start(Out))
    return Failure;
  if (const std::unique_ptr<Plan> &Unchecked = LastPlans[E.Source];
      Unchecked && !Unchecked->Outlined.empty())
    Planner.outline({Unchecked->Outlined.begin(), Unchecked->Outlined.end()});
  chooseHelpers(Planner);
  Out = Planner.translation();
  Out.Code.Interface.Symbol += ".checked";
  prune(Out, *Facts);
  measureBuffers(Out.Code);
  return Error::success();
}

const Parameter *obstacleToDropIn(const Signature &Interface) {
  for (const Parameter &P : Interface.Parameters)
    if (P.What == Parameter::SecretTarget)
      return &P;
  for (const Parameter &P : Interface.Parameters)
    if (P.What == Parameter::Secret && !P.Bytes && (P.Read || P.Written))
      return &P;
  return nullptr;
}

} // namespace maskpass
