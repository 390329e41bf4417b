//===- Flags.cpp - Words of which only the value and the sources are kept -===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Flags.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace maskpass::binary;

namespace maskpass::verify {

/// More are mixed into one, or a chain of carries would gather them all.
static constexpr size_t MaxSources = 4;

void Flags::collect(Location From, ArrayRef<TracedWord> Words,
                    SourceList &Into) const {
  for (const TracedWord Each :
       isFlagOrHidden(From) ? sourcesOf(From) : ArrayRef(Words[From]))
    if (!Graph.isPublic(Each) && !is_contained(Into, Each))
      Into.push_back(Each);
}

TracedWord Flags::mixed(ArrayRef<TracedWord> All) {
  TracedWord Result;
  for (const TracedWord Each : All)
    Result = Graph.isPublic(Result) ? Each : Graph.mix(Result, Each);
  return Result;
}

void Flags::compute(const Operation &Op, ArrayRef<TracedWord> Words) {
  const auto ValueOf = [&](Operand X) {
    return X.of(isFlagOrHidden(X.From) ? Values[X.From]
                                       : Graph.value(Words[X.From]));
  };
  const uint32_t A = ValueOf(Op.A);
  SourceList From;
  collect(Op.A.From, Words, From);
  const bool Chooses = Op.Code == Opcode::Select && From.empty();
  if (!Op.B.isConstant() && (!Chooses || A != 0))
    collect(Op.B.From, Words, From);
  if (!Op.C.isConstant() && (!Chooses || A == 0))
    collect(Op.C.From, Words, From);
  if (From.size() > MaxSources)
    From = {mixed(From)};

  Values[Op.To] = evaluate(Op.Code, A, ValueOf(Op.B), ValueOf(Op.C));
  if (SourceList &Kept = Sources[Op.To - FirstFlag];
      !Kept.empty() || !From.empty())
    Kept = From;
}

TracedWord Flags::read(Location From) {
  if (sourcesOf(From).empty())
    return TracedWord::constant(Values[From]);
  return Graph.mix(mixed(sourcesOf(From).drop_back()), sourcesOf(From).back());
}

TracedWord Flags::sourceOf(Predicate Test) {
  SourceList All;
  for (unsigned Flag = 0; Flag < NumFlags; ++Flag)
    if (!Sources[Flag].empty() && Test.reads(Flag))
      collect(FirstFlag + Flag, {}, All);
  return mixed(All);
}

} // namespace maskpass::verify
