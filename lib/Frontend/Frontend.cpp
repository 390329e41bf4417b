//===- Frontend.cpp - Evaluates an entry until a plan works ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Evaluator/Evaluator.h"
#include "Extents.h"
#include "Tracing.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace llvm;

namespace maskpass {
namespace {

/// Picks the helper whose copies waste the most code. Returns whether any does.
bool outlineOneMore(const Tally &Done, const Attempt &Try, Plan &Strategy) {
  const bool Small = Try.Out.Code.Machine.ForSize;
  const double Acceptable = Small ? 0 : 16000, WorthACall = Small ? 300 : 900;
  const double Total = Done.CodeBytes + Try.OutlinedBytes;
  if (Total <= Acceptable)
    return false;
  // A call moves its state through memory, which only long work makes up for.
  constexpr double Excessive = 64000, LongWork = 12000;
  const double LeastWork = Small || Total > Excessive ? 0 : LongWork;
  MapVector<const llvm::Function *, std::vector<const InlinedCall *>> Calls;
  for (const InlinedCall &Call : Done.Inlined)
    if (Call.CodeBytes >= WorthACall && Call.Work >= LeastWork &&
        !Strategy.Outlined.count(Call.Callee) &&
        !Call.Callee->hasFnAttribute(Attribute::AlwaysInline))
      Calls[Call.Callee].push_back(&Call);
  const std::vector<const InlinedCall *> *Best = nullptr;
  double BestSaving = 0;
  for (const auto &[Callee, Runs] : Calls) {
    double Saving = 0;
    for (const InlinedCall *Run : drop_begin(Runs))
      Saving += Run->CodeBytes;
    if (Saving > BestSaving)
      std::tie(Best, BestSaving) = std::pair(&Runs, Saving);
  }
  if (!Best || (!Small && BestSaving < Done.CodeBytes / 8))
    return false;

  // An argument with one or two values, like a number of rounds, stays
  // constant.
  const llvm::Function *Callee = Best->front()->Callee;
  BitVector &Specialized = Strategy.Outlined[Callee];
  Strategy.LastInlinedBytes = 0;
  for (const InlinedCall *Run : *Best)
    Strategy.LastInlinedBytes =
        std::max(Strategy.LastInlinedBytes, Run->CodeBytes);
  for (unsigned Arg = 0; Arg < Callee->arg_size(); ++Arg) {
    std::set<std::optional<uint64_t>> Values;
    for (const InlinedCall *Run : *Best)
      Values.insert(Run->Constants[Arg]);
    Specialized.push_back(Values.size() <= (Best->size() > 2 ? 2 : 1));
  }
  return true;
}

/// A helper may lose much by not knowing its arguments, such as amounts to
/// shift by. It then gets a function for each set of constants. Returns whether
/// so.
bool specializeMore(const Attempt &Try, Plan &Strategy) {
  if (Strategy.Outlined.empty())
    return false;
  auto &[Callee, Specialized] = Strategy.Outlined.back();
  const double Tolerated = Try.Out.Code.Machine.ForSize ? 2 : 1.25;
  if (Specialized.all() || Try.LargestOutlined.lookup(Callee) <=
                               Tolerated * Strategy.LastInlinedBytes)
    return false;
  Specialized.set();
  return true;
}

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

Error Frontend::evaluate(const Entry &E, Plan &Strategy,
                         AccessObserver *Observer, Translation &Out) {
  constexpr unsigned MostUnrolling = 64, MostOutlined = 6;
  bool MayOutline = true;
  std::optional<std::pair<MaskError, Translation>> Refusal;
  for (;;) {
    Attempt Try(*Facts, E, Strategy, Out);
    if (Facts->DL.isBigEndian() || Facts->DL.getPointerSize() < 4)
      return make_error<MaskError>(
          0, "only little-endian targets of 32 or 64 bits can be masked");
    Try.Observer = Observer;
    const Tally Done = evaluateEntry(Try);
    if (Try.Restart)
      continue;
    if (!Try.Failure) {
      if (specializeMore(Try, Strategy))
        continue;
      if (MayOutline && Strategy.Outlined.size() < MostOutlined &&
          outlineOneMore(Done, Try, Strategy))
        continue;
      return Error::success();
    }
    if (!Strategy.Outlined.empty()) {
      // Only the last choice is taken back: the plan worked without it.
      Strategy.Outlined.pop_back();
      Strategy.LastInlinedBytes = std::numeric_limits<double>::max();
      MayOutline = false;
      continue;
    }
    // The more precise attempt has the truer reason, unless it ran out of room.
    if (!Refusal || !Try.Exhausted)
      Refusal.emplace(std::move(*Try.Failure), std::exchange(Out, {}));
    if (!Try.Generalized || Try.Exhausted ||
        Strategy.UnrollScale >= MostUnrolling) {
      if (Try.LeftFirstMember && !Strategy.GuardsFirstMembers) {
        Strategy.GuardsFirstMembers = true;
        Strategy.UnrollScale = 1;
        continue;
      }
      Out = std::move(Refusal->second);
      return make_error<MaskError>(std::move(Refusal->first));
    }
    Strategy.UnrollScale *= 8;
  }
}

Error Frontend::translate(const Entry &E, Translation &Out) {
  Plan Strategy;
  if (Error Failure = evaluate(E, Strategy, nullptr, Out))
    return Failure;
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
    Out.Accesses = traceAccesses(*Facts, E, std::move(Strategy), Out);
  return Error::success();
}

Error Frontend::translateChecked(const Entry &E, const Signature &Limits,
                                 Translation &Out) {
  Plan Strategy;
  BoundsChecker Checker(E, Limits);
  if (Error Failure = evaluate(E, Strategy, &Checker, Out))
    return Failure;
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
