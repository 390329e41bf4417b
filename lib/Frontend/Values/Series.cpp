//===- Series.cpp - Public values over the passes of a counted loop -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Series.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass {

size_t Sequence::period(size_t Count) const {
  size_t Period = 1;
  while (Period < Count && !std::equal(Values.begin() + Period,
                                       Values.begin() + Count, Values.begin()))
    ++Period;
  return Period;
}

std::optional<Sequence> Series::read(const Inst &Load) {
  const Inst &Address = F[Load.Args[0]];
  if (!Load.Mem.Constant || Address.Code != Op::Add)
    return std::nullopt;
  const unsigned Side = F[Address.Args[0]].Code != Op::SymbolAddr;
  const Inst &Start = F[Address.Args[Side]];
  const Sequence *Offsets = of(Address.Args[!Side]);
  if (Start.Code != Op::SymbolAddr || !Offsets)
    return std::nullopt;
  const std::vector<uint8_t> &Bytes = P.Symbols[Start.Imm].Contents;
  Sequence Out = *Offsets;
  for (uint32_t &Value : Out.Values) {
    const uint32_t At = std::exchange(Value, 0) + Load.Imm;
    for (uint32_t I = 0; I < Load.Mem.Bytes && At + I < Bytes.size(); ++I)
      Value |= uint32_t(Bytes[At + I]) << 8 * I;
  }
  return Out;
}

std::optional<Sequence> Series::compute(const Inst &I) {
  if (I.Code == Op::Load)
    return read(I);
  if (!isWordOperation(I.Code))
    return std::nullopt;
  std::array<const Sequence *, 3> In = {};
  const Sequence *Any = nullptr;
  for (auto [Index, Arg] : enumerate(I.Args)) {
    if (F.constant(Arg))
      continue;
    In[Index] = of(Arg);
    if (!In[Index] || (Any && Any->Loop != In[Index]->Loop))
      return std::nullopt;
    Any = In[Index];
  }
  if (!Any)
    return std::nullopt;
  Sequence Out = *Any;
  for (auto [Pass, Value] : enumerate(Out.Values)) {
    std::array<uint32_t, 3> Args = {};
    for (auto [Index, Arg] : enumerate(I.Args))
      Args[Index] = In[Index] ? In[Index]->Values[Pass] : F[Arg].Imm;
    Value = evaluate(I.Code, Args[0], Args[1], Args[2]);
  }
  return Out;
}

const Sequence *Series::of(ValueId V) {
  if (F[V].isSecret() || F[V].Wide || F[V].isLeaf())
    return nullptr;
  auto Found = Known.find(V);
  if (Found == Known.end())
    Found = Known.emplace(V, compute(F[V])).first;
  return Found->second ? &*Found->second : nullptr;
}

std::optional<uint32_t> Series::constant(ValueId V) {
  const Sequence *S = Reached.empty() ? nullptr : of(V);
  const size_t Count = S ? Reached.lookup(S->Loop) : 0;
  if (!Count || !all_equal(ArrayRef(S->Values).take_front(Count)))
    return std::nullopt;
  return S->Values[0];
}

} // namespace maskpass
