//===- Extents.cpp - How far an entry reaches into its buffers ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Extents.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

using namespace llvm;

namespace maskpass {
namespace {

/// A number, or an offset from a parameter, table or slot.
struct Known {
  enum Origin : uint8_t { Unknown, Number, Parameter, Symbol, Slot };
  Origin From = Unknown;
  uint32_t Index = 0, Offset = 0;
};

class PublicRun {
public:
  explicit PublicRun(const Program &P) : P(P) {}

  /// Returns false if the run depends too much on the entry's arguments.
  bool call(unsigned Index, SmallVector<Known> Passed) {
    const Function &F = P.Functions[Index];
    std::vector<Known> Values(F.Values.size());
    for (auto [V, I] : enumerate(F.Values))
      if (I.Code == Op::Const)
        Values[V] = {Known::Number, 0, I.Imm};
      else if (I.isLeaf())
        Values[V] = {I.Code == Op::SymbolAddr ? Known::Symbol : Known::Slot,
                     I.Imm};
    return follow(F, 0, std::move(Passed), std::move(Values));
  }

  /// By the position of the parameter.
  std::map<unsigned, uint64_t> Ends;

private:
  bool follow(const Function &F, BlockId At, SmallVector<Known> Passed,
              std::vector<Known> Values) {
    auto ValuesOf = [&](ArrayRef<ValueId> Ids) {
      return to_vector(map_range(Ids, [&](ValueId V) { return Values[V]; }));
    };
    while (Fuel--) {
      const Block &B = F.Blocks[At];
      for (auto [Param, Value] : zip_equal(B.Params, Passed))
        Values[Param] = Value;
      for (ValueId V : B.Insts)
        if (!Fuel-- || !execute(F[V], ValuesOf(F[V].Args), Values[V]))
          return false;
      if (B.Edges.empty())
        return true;
      const Edge *Next = &B.Edges[0];
      if (B.Ends == Block::Branch && Values[B.Value].From == Known::Number)
        Next += !Values[B.Value].Offset;
      else if (B.Ends == Block::Branch &&
               (!Forks-- ||
                !follow(F, B.Edges[1].To, ValuesOf(B.Edges[1].Args), Values)))
        return false;
      Passed = ValuesOf(Next->Args);
      At = Next->To;
    }
    return false;
  }

  bool execute(const Inst &I, const SmallVector<Known> &In, Known &Out) {
    Out = {};
    if (I.Code == Op::Call)
      return call(I.Imm, In);
    if (I.Code == Op::Load || I.Code == Op::Store)
      return access(I, In[I.Code == Op::Store], Out);
    if (I.isSecret() || !isWordOperation(I.Code))
      return true;
    auto IsNumber = [](Known K) { return K.From == Known::Number; };
    if (I.Code == Op::Select && IsNumber(In[0])) {
      Out = In[In[0].Offset ? 1 : 2];
    } else if (all_of(In, IsNumber)) {
      Out = {Known::Number, 0,
             evaluate(I.Code, In[0].Offset, In.back().Offset)};
    } else if (I.Code == Op::Add && any_of(In, IsNumber)) {
      Out = In[IsNumber(In[0])];
      Out.Offset = In[0].Offset + In[1].Offset;
    }
    return true;
  }

  bool access(const Inst &I, Known Address, Known &Out) {
    const uint64_t At = Address.Offset + I.Imm, End = At + I.Mem.Bytes;
    if (Address.From == Known::Parameter)
      Ends[Address.Index] = std::max(Ends[Address.Index], End);
    if (Address.From == Known::Symbol &&
        End <= P.Symbols[Address.Index].Contents.size()) {
      Out.From = Known::Number;
      for (unsigned Byte = 0; Byte < I.Mem.Bytes; ++Byte)
        Out.Offset |= uint32_t(P.Symbols[Address.Index].Contents[At + Byte])
                      << 8 * Byte;
    }
    return Address.From != Known::Unknown || I.Mem.Region == 0;
  }

  const Program &P;
  uint64_t Fuel = 20'000'000;
  /// Both sides of an unknown test are run, so an unknown loop uses these up.
  unsigned Forks = 32;
};

} // namespace

void measureBuffers(Program &P) {
  auto Unsized = [](const Parameter &Buffer) {
    return Buffer.What == Parameter::Secret && !Buffer.Bytes;
  };
  if (none_of(P.Interface.Parameters, Unsized))
    return;
  SmallVector<Known> Arguments(P.Functions[0].Blocks[0].Params.size());
  for (const Parameter &Buffer : P.Interface.Parameters)
    if (Buffer.What == Parameter::Secret ||
        Buffer.What == Parameter::PublicPointer)
      Arguments[Buffer.Position] = {Known::Parameter, Buffer.Position};
  PublicRun Run(P);
  if (!Run.call(0, Arguments))
    return;
  for (Parameter &Buffer : P.Interface.Parameters)
    if (Unsized(Buffer) && Run.Ends[Buffer.Position] < INT32_MAX)
      Buffer.Bytes = Run.Ends[Buffer.Position];
}

} // namespace maskpass
