//===- Arrays.cpp - Arrays of shares, reused by liveness ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Register allocation, with arrays for registers and none too few. Each
/// secret lives for some spans of time. A parameter joins its argument if their
/// lives are apart, hottest edge first. Then each takes the first free array.
///
///   b1($0):                   $0 and $2 join in array 0, so that the edge
///     $1 = rotr $0, 1         copies nothing. $1 is live beside $0, and $3
///     $3 = and.isw $0, $1     is written while both are still read, so they
///     $2 = not $3             take arrays 1 and 2.
///     jump b1($2)

#include "Plan.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"

#include <map>

using namespace llvm;

namespace maskpass {
namespace {

/// A group reads at an even time and writes at the next.
using Time = uint32_t;

/// Disjoint closed intervals of time.
class Life {
public:
  void add(Time From, Time To) { Spans.emplace(From, To); }
  void absorb(Life &Other) {
    if (Other.Spans.size() > Spans.size())
      std::swap(Spans, Other.Spans);
    Spans.merge(Other.Spans);
  }
  bool empty() const { return Spans.empty(); }
  Time start() const { return Spans.begin()->first; }

  bool overlaps(const Life &Other) const {
    if (Other.Spans.size() > Spans.size())
      return Other.overlaps(*this);
    return any_of(Other.Spans, [&](const auto &Span) {
      auto After = Spans.upper_bound(Span.second);
      return After != Spans.begin() && std::prev(After)->second >= Span.first;
    });
  }

private:
  std::map<Time, Time> Spans;
};

class ArrayAssigner {
public:
  ArrayAssigner(const Function &F, FunctionPlan &Plan)
      : F(F), Plan(Plan), Born(F.Values.size()), LastUse(F.Values.size()),
        Lives(F.Values.size()), Classes(F.Values.size()),
        Predecessors(F.Blocks.size()) {}
  void run();

private:
  void recordBlock(BlockId B, Time &Now);
  void recordGroup(BlockId B, const Group &S, Time Now);
  void use(ValueId V, BlockId B, Time When) {
    Time &Last = LastUse[V][B];
    Last = std::max(Last, When);
  }
  void findLife(ValueId V);
  void coalesce();
  void colour();

  const Function &F;
  FunctionPlan &Plan;
  std::vector<std::pair<BlockId, Time>> Born;
  std::vector<std::map<BlockId, Time>> LastUse;
  std::vector<Life> Lives;
  IntEqClasses Classes;
  std::vector<SmallVector<BlockId, 2>> Predecessors;
  std::vector<Time> Starts, Ends;
};

void ArrayAssigner::recordGroup(BlockId B, const Group &S, Time Now) {
  const bool Unrolled = F.Blocks[B].Form == BlockForm::Unrolled;
  // A product's result is written while its operands are still needed.
  const bool Overlap = S.What == Group::Gadget && S.Reads.size() > 1;
  for (ValueId V : S.Reads)
    if (!Unrolled || Born[V].first != B || F[V].Code == Op::Param)
      use(V, B, Now + (Overlap && !Unrolled));
  for (ValueId V : S.Insts)
    Born[V] = {B, Now + 1};
  if (S.What == Group::Gadget && !Unrolled)
    use(S.result(), B, Now + 1);
}

void ArrayAssigner::recordBlock(BlockId B, Time &Now) {
  Starts.push_back(Now);
  for (ValueId Param : F.Blocks[B].Params) {
    Born[Param] = {B, Now};
    if (F[Param].isSecret())
      use(Param, B, Now);
  }
  for (const Group &S : Plan.Groups[B])
    recordGroup(B, S, Now += 2);
  Ends.push_back(Now += 2);
  for (const Edge &E : F.Blocks[B].Edges) {
    Predecessors[E.To].push_back(B);
    for (ValueId Arg : E.Args)
      if (F[Arg].isSecret())
        use(Arg, B, Now);
  }
  Now += 2;
}

void ArrayAssigner::findLife(ValueId V) {
  const auto [Home, Birth] = Born[V];
  std::map<BlockId, Time> Until = std::move(LastUse[V]);
  SmallVector<BlockId> Work(make_first_range(Until));
  while (!Work.empty()) {
    const BlockId B = Work.pop_back_val();
    if (B == Home)
      continue;
    for (BlockId From : Predecessors[B])
      if (Until.insert_or_assign(From, Ends[From]).second)
        Work.push_back(From);
  }
  for (auto [B, Last] : Until)
    Lives[V].add(B == Home ? Birth : Starts[B], Last);
}

void ArrayAssigner::coalesce() {
  struct Copy {
    double Weight;
    ValueId From, To;
  };
  std::vector<Copy> Copies;
  for (const Block &B : F.Blocks)
    for (const Edge &E : B.Edges)
      for (auto [Arg, Param] : zip_equal(E.Args, F.Blocks[E.To].Params))
        if (F[Param].isSecret())
          Copies.push_back(
              {std::min(B.Weight, F.Blocks[E.To].Weight), Arg, Param});
  stable_sort(Copies,
              [](const Copy &A, const Copy &B) { return A.Weight > B.Weight; });
  for (const Copy &C : Copies) {
    const unsigned A = Classes.findLeader(C.From), B = Classes.findLeader(C.To);
    if (A == B || Lives[A].overlaps(Lives[B]))
      continue;
    const unsigned Leader = Classes.join(A, B);
    Lives[Leader].absorb(Lives[Leader == A ? B : A]);
  }
}

void ArrayAssigner::colour() {
  std::vector<ValueId> Leaders;
  for (ValueId V = 0; V < Lives.size(); ++V)
    if (!Lives[V].empty())
      Leaders.push_back(V);
  stable_sort(Leaders, [&](ValueId A, ValueId B) {
    return Lives[A].start() < Lives[B].start();
  });
  std::vector<Life> Taken;
  for (ValueId V : Leaders) {
    const auto Free =
        find_if(Taken, [&](const Life &L) { return !L.overlaps(Lives[V]); });
    const uint32_t Array = Plan.ArrayOf[V] = Free - Taken.begin();
    if (Free == Taken.end())
      Taken.emplace_back();
    Taken[Array].absorb(Lives[V]);
  }
  for (ValueId V = 0; V < Lives.size(); ++V)
    Plan.ArrayOf[V] = Plan.ArrayOf[Classes.findLeader(V)];
  Plan.Arrays = Taken.size();
}

void ArrayAssigner::run() {
  Time Now = 0;
  for (BlockId B = 0; B < F.Blocks.size(); ++B)
    recordBlock(B, Now);
  for (ValueId V = 0; V < F.Values.size(); ++V)
    findLife(V);
  coalesce();
  colour();
}

} // namespace

void assignArrays(const Function &F, FunctionPlan &Plan) {
  Plan.ArrayOf.assign(F.Values.size(), NoArray);
  if (any_of(F.Blocks,
             [](const Block &B) { return B.Form == BlockForm::Rolled; }))
    ArrayAssigner(F, Plan).run();
}

} // namespace maskpass
