//===- OutlinedBody.cpp - The callee's side of a helper -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Evaluator/Evaluator.h"

using namespace llvm;

namespace maskpass {
namespace {

class OutlinedBody : EvaluatorPart {
public:
  explicit OutlinedBody(Evaluator &Run) : EvaluatorPart(Run.Base), Run(Run) {}

  void runOutlined(const Outline &Call, Memory &Caller, Specialization &Out);

private:
  ObjectId borrow(ObjectId Id, Memory &Caller);

  Evaluator &Run;
};

} // namespace

ObjectId OutlinedBody::borrow(ObjectId Id, Memory &Caller) {
  Object O = Caller.Objects[Id];
  if (O.Global)
    return Objects.objectOf(*O.Global);
  O.Read = O.Written = false;
  O.Arrays.clear();
  if (O.What == Object::Local)
    O.What = Object::Borrowed;
  if (O.What == Object::Borrowed)
    O.Large = O.Size > Object::LargestInValues;
  if (O.Size)
    O.Base = B.addParam(0, SharingDomain::Public, 0, W.P.Machine.WideAddresses);
  if (O.Size && O.isTracked())
    O.Stride = B.addParam(0, SharingDomain::Public);
  const ObjectId Own = Objects.add(O);
  if (!O.isTracked())
    return Own;
  const Contents &Before = Caller.Cache.contents(Id);
  Contents &C = Cache.change(Own);
  std::tie(C.Align, C.Mark) = std::tie(Before.Align, Before.Mark);
  if (O.What == Object::Borrowed)
    C.cover(O.Size);
  for (auto [At, Byte] : enumerate(C.Bytes)) {
    Byte.Where = Cell::InMemory;
    if (O.What == Object::Borrowed)
      Byte.Secret = Before.at(At).Secret;
  }
  return Own;
}

void OutlinedBody::runOutlined(const Outline &Call, Memory &Caller,
                               Specialization &Out) {
  Out.Function = W.P.Functions.size();
  W.P.Functions.emplace_back();
  Run.begin();
  SmallVector<ObjectId> Own;
  for (ObjectId Id : Call.Objects)
    Own.push_back(borrow(Id, Caller));
  SmallVector<Datum> Args;
  for (auto [Slots, Formal] : zip(Call.Args, Call.Callee.args())) {
    Datum &Arg = Args.emplace_back();
    for (auto [S, Width] : zip_equal(Slots, widthsOf(Formal.getType()))) {
      const ValueId Number =
          S.How == Outline::Slot::Fixed ? B.constant(S.Number)
          : S.How == Outline::Slot::Passed
              ? B.addParam(0, SharingDomain::Public, ~Width)
              : B.mask(Cache.read(Own[0], S.Number, 4).V, Width);
      if (!S.Address) {
        Arg.push_back({Number});
        continue;
      }
      Pointer P = Pointers.moved(Pointers.to(Own[S.Target]), Number);
      P.Within = S.Address->Within;
      Arg.push_back(Pointers.part(std::move(P), S.High));
    }
  }
  const std::optional<Datum> Result =
      Run.Flow.runFunction(Call.Callee, Args, &Call.Site);
  if (Result && !Result->empty())
    Mem.Accesses.store(Pointers.intern(Pointers.to(Own[0]))[0].Ptr, *Result,
                       4 * Result->size(), {4});
  for (ObjectId Id : Own) {
    const Object &O = Objects[Id];
    Specialization::Effect &Effect = Out.Effects.emplace_back();
    Effect.Reads = O.Read;
    Effect.Writes = O.Written;
    Effect.Arrays = O.Arrays;
    if (O.What != Object::Borrowed)
      continue;
    Effect.Mark = Cache.contents(Id).Mark;
    for (uint32_t At = 0; At < O.Size; ++At)
      Effect.Secret.push_back(Cache.contents(Id).at(At).Secret);
  }
  // Both functions made the floating objects first, in the same order.
  for (auto [Id, Inner] : enumerate(Objects))
    if (Inner.IsFloating && (Inner.Read || Inner.Written)) {
      Object &Outer = Caller.Objects[Id];
      Outer.Read |= Inner.Read;
      Outer.Written |= Inner.Written;
      Outer.Reach = Object::Unbounded;
      for (const ByteRange Array : Inner.Arrays)
        addRange(Outer.Arrays, Array);
    }
  Run.finish(Out.Function, NoValue, Result.has_value());
}

void writeOutlined(const Outline &Call, Memory &Caller, Specialization &Out) {
  Attempt &Try = Caller.Bench.Try;
  Evaluator Inner(Try);
  Inner.W.B.Loc = Caller.Bench.B.Loc;
  OutlinedBody(Inner).runOutlined(Call, Caller, Out);
  Out.Callee = &Call.Callee;
  Out.Totals = std::move(Inner.Totals);
}

} // namespace maskpass
