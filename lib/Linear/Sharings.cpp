//===- Sharings.cpp - The forms of a legal function's secrets -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Sharings.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass::linear {

bool isUnknownMap(const Function &F, const Inst &I) {
  auto IsVariable = [&](ValueId V) {
    return !F[V].isSecret() && !F.constant(V);
  };
  if (!I.isSecret())
    return false;
  return I.Code == Op::Select ||
         ((I.Code == Op::And || isShiftOrRotation(I.Code)) &&
          any_of(I.Args, IsVariable));
}

bool storesSecret(const Function &F, const Inst &I) {
  return I.Code == Op::Store && F[I.Args[0]].isSecret();
}

static bool isPlain(const Function &F, ValueId V, const BitVector &Plain) {
  const Inst &I = F[V];
  if (!I.isSecret() || I.Code == Op::Refresh || isUnknownMap(F, I))
    return true;
  return !needsLinearMasks(I.Code) && !F.isProduct(V) &&
         all_of(I.Args, [&](ValueId Arg) { return Plain[Arg]; });
}

BitVector plainValues(const Function &F, ArrayRef<ValueId> Declared) {
  BitVector Plain(F.Values.size(), true);
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const Block &B : F.Blocks) {
      for (ValueId V : B.Insts)
        Plain[V] = isPlain(F, V, Plain);
      for (const Edge &E : B.Edges)
        for (auto [Arg, Param] : zip_equal(E.Args, F.Blocks[E.To].Params))
          if (Plain[Param] && !Plain[Arg] && !is_contained(Declared, Param)) {
            Plain.reset(Param);
            Changed = true;
          }
    }
  return Plain;
}

static std::vector<SmallVector<BlockId, 2>> predecessors(const Function &F) {
  std::vector<SmallVector<BlockId, 2>> Before(F.Blocks.size());
  for (auto [Id, B] : enumerate(F.Blocks))
    for (const Edge &E : B.Edges)
      Before[E.To].push_back(Id);
  return Before;
}

std::vector<std::vector<ValueId>> liveMasks(const Function &F,
                                            const BitVector &Plain) {
  std::vector<BlockId> Home(F.Values.size());
  std::vector<SmallVector<BlockId, 2>> UsedIn(F.Values.size());
  for (auto [Id, B] : enumerate(F.Blocks)) {
    for (ValueId V : concat<const ValueId>(B.Params, B.Insts)) {
      Home[V] = Id;
      for (ValueId Arg : F[V].Args)
        UsedIn[Arg].push_back(Id);
    }
    for (const Edge &E : B.Edges)
      for (ValueId Arg : E.Args)
        UsedIn[Arg].push_back(Id);
  }
  const auto Before = predecessors(F);
  std::vector<std::vector<ValueId>> Live(F.Blocks.size());
  for (ValueId V = 0; V < F.Values.size(); ++V)
    for (auto &Work = UsedIn[V]; !Plain[V] && !Work.empty();) {
      const BlockId Id = Work.pop_back_val();
      if (Id == Home[V] || (!Live[Id].empty() && Live[Id].back() == V))
        continue;
      Live[Id].push_back(V);
      Work.append(Before[Id]);
    }
  return Live;
}

static bool loadsSecret(const Inst &I) {
  return I.Code == Op::Load && I.isSecret();
}

/// The blocks after which no path works on a secret.
static BitVector lastWithSecrets(const Function &F) {
  SmallVector<BlockId> Work;
  for (auto [Id, B] : enumerate(F.Blocks))
    if (any_of(B.Insts, [&](ValueId V) {
          return F[V].Code == Op::Call || F[V].isSecret() ||
                 any_of(F[V].Args,
                        [&](ValueId Arg) { return F[Arg].isSecret(); });
        }))
      Work.push_back(Id);
  const auto Before = predecessors(F);
  BitVector Last(F.Blocks.size(), true);
  while (!Work.empty())
    for (BlockId Id : Before[Work.pop_back_val()])
      if (Last[Id]) {
        Last.reset(Id);
        Work.push_back(Id);
      }
  return Last;
}

BitVector finalStores(const Function &Entry) {
  BitVector Final(Entry.Values.size());
  const BitVector Last = lastWithSecrets(Entry);
  for (BlockId Id : Last.set_bits()) {
    const Block &B = Entry.Blocks[Id];
    // A narrow load moves its whole word, and may be scheduled after a store to
    // the rest of that.
    if (any_of(B.Insts, [&](ValueId V) {
          return loadsSecret(Entry[V]) && Entry[V].Mem.Bytes < 4;
        }))
      continue;
    unsigned Count = 0;
    for (ValueId V : reverse(B.Insts)) {
      const Inst &I = Entry[V];
      if (I.Code == Op::Call || loadsSecret(I) || Count == MaxJointWords)
        break;
      if (storesSecret(Entry, I) && I.Mem.Output) {
        Final.set(V);
        ++Count;
      }
    }
  }
  return Final;
}

Sharings::Sharings(const Function &F, bool IsEntry,
                   ArrayRef<ValueId> DeclaredPlain)
    : F(F), Plain(plainValues(F, DeclaredPlain)),
      Final(IsEntry ? finalStores(F) : BitVector()), Live(liveMasks(F, Plain)),
      Forms(F.Values.size()) {
  unsigned Words = Final.count();
  for (BlockId Id = 0; Id < F.Blocks.size(); ++Id)
    Words = std::max(Words, jointWords(Id));
  New = Variables(std::min(Words, MaxJointWords));
}

unsigned Sharings::jointWords(BlockId Id) const {
  const unsigned Params =
      count_if(F.Blocks[Id].Params, [&](ValueId V) { return !Plain[V]; });
  return Params ? Params + Live[Id].size() : 0;
}

void Sharings::enter(ValueId Param) {
  if (F[Param].isSecret())
    Forms[Param] = Plain[Param] ? New.fresh({Form::PlainZero, Form::Partner})
                                : New.fresh({Form::Secret, Form::Drawn});
}

Form Sharings::formOf(const Inst &I) {
  if (!I.isSecret() || I.Code == Op::Share)
    return {};
  switch (I.Code) {
  case Op::Draw:
    return New.fresh({Form::Drawn});
  case Op::MaskOf:
    return Forms[I.Args[0]].maskTwice();
  case Op::Gate:
    return New.fresh({Form::Secret}) ^ Forms[I.Args[2]];
  default:
    if (std::optional<Form> Known = linearForm(F, I, Forms))
      return std::move(*Known);
    return New.fresh({Form::PlainZero, Form::Partner},
                     I.Code == Op::Load ? 8 * I.Mem.Bytes : WordBits);
  }
}

void Sharings::define(ValueId V) {
  Forms.resize(F.Values.size());
  Plain.resize(F.Values.size(), true);
  Plain[V] = linear::isPlain(F, V, Plain);
  Forms[V] = formOf(F[V]);
}

} // namespace maskpass::linear
