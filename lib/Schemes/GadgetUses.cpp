//===- GadgetUses.cpp - What the passes on gadgets ask of a program -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Schemes/GadgetUses.h"
#include "maskpass/Schemes/Scheme.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass {

static bool schemeHas(const MaskingScheme &S, unsigned Shares, const Inst &I,
                      GadgetKind Kind) {
  if (!existsOn(Kind, Shares))
    return false;
  switch (I.Code) {
  case Op::Toffoli:
    return S.reusesMasks() && I.Args.size() == Shares + 1;
  case Op::Recycle:
    return S.reusesMasks();
  case Op::Field:
    return S.TakesOtherGadgets &&
           is_contained({GadgetKind::Isw, GadgetKind::Pini}, Kind);
  case Op::And:
    if (Kind == GadgetKind::Thrifty || Kind == GadgetKind::Frugal)
      return S.TakesOtherGadgets;
    return Kind == S.Boolean.Usual || Kind == S.Boolean.Isolating;
  default:
    return true;
  }
}

Error checkGadgets(Program &P) {
  if (Error E = checkScheme(P))
    return E;
  const MaskingScheme &S = schemeOf(P.Options);
  for (const Function &F : P.Functions)
    for (const Block &B : F.Blocks)
      for (ValueId V : B.Insts) {
        const Inst &I = F[V];
        if (needsLinearMasks(I.Code) && !S.hasLinearMasks())
          return make_error<MaskError>(I.Loc, S.macro() + " has no '" +
                                                  nameOf(I.Code) + "'");
        const std::optional<GadgetKind> Kind =
            I.Code == Op::Field ? I.By : gadgetFor(F, V);
        if (Kind && !schemeHas(S, P.shares(), I, *Kind))
          return make_error<MaskError>(
              I.Loc, S.macro() + " has no gadget '" +
                         GadgetNames[unsigned(*Kind)] + "' for this '" +
                         nameOf(I.Code) + "' on " + Twine(P.shares()) +
                         " shares");
      }
  return Error::success();
}

std::vector<double> runsOfEachFunction(const Program &P) {
  const size_t Count = P.Functions.size();
  // For each function, its callees with the weights of the calls.
  std::vector<std::vector<std::pair<unsigned, double>>> Calls(Count);
  std::vector<unsigned> CallsLeft(Count), Ready;
  for (auto [Index, F] : enumerate(P.Functions))
    for (const Block &B : F.Blocks)
      for (ValueId V : B.Insts)
        if (F[V].Code == Op::Call) {
          Calls[Index].emplace_back(F[V].Imm, B.Weight);
          ++CallsLeft[F[V].Imm];
        }
  for (unsigned Index = 0; Index < Count; ++Index)
    if (!CallsLeft[Index])
      Ready.push_back(Index);
  std::vector<double> Runs(Count);
  Runs[0] = 1;
  for (size_t Next = 0; Next < Ready.size(); ++Next)
    for (auto [Callee, Weight] : Calls[Ready[Next]]) {
      Runs[Callee] += Runs[Ready[Next]] * Weight;
      if (!--CallsLeft[Callee])
        Ready.push_back(Callee);
    }
  return Runs;
}

BitMove moveOf(Op Code, uint32_t Amount) {
  BitMove From;
  From.fill(-1);
  for (unsigned Bit = 0; Bit < 32; ++Bit)
    for (unsigned To = 0; To < 32; ++To)
      if (evaluate(Code, 1u << Bit, Amount) >> To & 1)
        From[To] = Bit;
  return From;
}

BitVector escapingValues(const Function &F) {
  std::vector<const Block *> Home(F.Values.size());
  BitVector Escaping(F.Values.size());
  for (const Block &B : F.Blocks) {
    for (ValueId V : concat<const ValueId>(B.Params, B.Insts)) {
      Home[V] = &B;
      for (ValueId Arg : F[V].Args)
        if (Home[Arg] != &B)
          Escaping.set(Arg);
    }
    for (const Edge &E : B.Edges)
      for (ValueId Arg : E.Args)
        Escaping.set(Arg);
  }
  return Escaping;
}

std::vector<ValueId> soleReaders(const Function &F) {
  const BitVector Escaping = escapingValues(F);
  std::vector<ValueId> Readers(F.Values.size(), NoValue);
  BitVector Read(F.Values.size());
  for (const Block &B : F.Blocks) {
    for (ValueId V : B.Insts) {
      for (ValueId Arg : F[V].Args) {
        Readers[Arg] = Read[Arg] || Escaping[Arg] ? NoValue : V;
        Read.set(Arg);
      }
    }
  }
  return Readers;
}

} // namespace maskpass
