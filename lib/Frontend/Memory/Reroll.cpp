//===- Reroll.cpp - Long runs of loads and stores as loops ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The evaluator follows a fill or a copy byte by byte where it must know
/// which fields are public or constant. What that leaves is rolled up here:
///
///   store 0, p + 4                   for (at = 0; at != 4000; at += 16) {
///   store 0, p + 8          -->        store 0, p + at + 4
///   ...                                ...
///   store 0, p + 4000                  store 0, p + at + 16 }
#include "Reroll.h"
#include "maskpass/Program/Builder.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass {
namespace {

/// Passes repeats of Length accesses, each Step bytes after the last.
struct Run {
  size_t Begin = 0, Length = 0, Passes = 0;
  uint32_t Step = 0;

  size_t size() const { return Length * Passes; }
};

class Reroller {
public:
  Reroller(Program &P, Function &F) : F(F), B(P, F), Uses(countUses(F)) {}

  void run() {
    const size_t Shortest = B.program().Machine.ForSize ? 24 : 96;
    const size_t Blocks = F.Blocks.size();
    for (BlockId Id = 0; Id < Blocks; ++Id) {
      Insts = F.Blocks[Id].Insts;
      for (auto [At, V] : enumerate(Insts))
        Places[V] = At;
      SmallVector<Run> Runs;
      for (size_t At = 0; At + Shortest <= Insts.size(); ++At)
        if (const Run R = longestRun(At); R.size() >= Shortest) {
          Runs.push_back(R);
          At += R.size() - 1;
        }
      for (const Run &R : reverse(Runs))
        roll(Id, R);
      Places.clear();
    }
    if (F.Blocks.size() > Blocks)
      removeDeadCode(F);
  }

private:
  static constexpr size_t LeastPerPass = 4, MostPerPass = 128, FewestPasses = 3;

  bool isAccess(size_t At) const {
    const Inst &I = F[Insts[At]];
    return (I.Code == Op::Load || I.Code == Op::Store) && !I.Mem.Volatile;
  }

  /// Whether the pass that starts at From does what the first does, Moved bytes
  /// on, and keeps what it loads to itself.
  bool repeats(const Run &R, size_t From, uint32_t Moved) const {
    auto Manner = [](const Inst &I) {
      return std::tuple(I.Code, I.Domain, I.Args.size(), I.Mem.Region,
                        I.Mem.Bytes, I.Mem.Align, I.Mem.Output, I.Mem.Constant);
    };
    size_t Loose = 0;
    for (size_t At = 0; At < R.Length; ++At) {
      const Inst &First = F[Insts[R.Begin + At]], &I = F[Insts[From + At]];
      if (!isAccess(From + At) || Manner(First) != Manner(I) ||
          I.Imm != First.Imm + Moved)
        return false;
      Loose += Uses[Insts[From + At]];
      for (auto [Theirs, Own] : zip_equal(First.Args, I.Args)) {
        const auto Place = Places.find(Theirs);
        const bool IsLoaded = Place != Places.end() && Place->second >= R.Begin;
        if (Own !=
                (IsLoaded ? Insts[Place->second - R.Begin + From] : Theirs) ||
            (IsLoaded && (I.Code != Op::Store || &Own != I.Args.begin())))
          return false;
        Loose -= IsLoaded;
      }
    }
    return !Loose;
  }

  /// The one with the shortest passes, unless another goes much further.
  Run longestRun(size_t Begin) const {
    Run Best;
    for (size_t Length = 1; Length <= MostPerPass &&
                            Begin + FewestPasses * Length <= Insts.size() &&
                            isAccess(Begin + Length - 1);
         ++Length) {
      Run R = {Begin, Length, 0,
               F[Insts[Begin + Length]].Imm - F[Insts[Begin]].Imm};
      while (Length >= LeastPerPass && R.Step &&
             Begin + R.size() + Length <= Insts.size() &&
             repeats(R, Begin + R.size(), R.Passes * R.Step))
        ++R.Passes;
      if (R.Passes >= FewestPasses && R.size() > 2 * Best.size())
        Best = R;
    }
    return Best;
  }

  /// Ends block Id before R, and adds the loop and a block for what follows.
  void roll(BlockId Id, const Run &R) {
    const Block Whole = F.Blocks[Id];
    const BlockId Loop = B.addBlock(Whole.Depth + 1, Whole.Weight * R.Passes),
                  Rest = B.addBlock();
    F.Blocks[Rest] = Whole;
    F.Blocks[Rest].Params.clear();
    F.Blocks[Rest].Insts = ArrayRef(Whole.Insts).drop_front(R.Begin + R.size());

    B.Current = Loop;
    const ValueId At = B.addParam(Loop, SharingDomain::Public);
    for (ValueId V : ArrayRef(Insts).slice(R.Begin, R.Length)) {
      B.Loc = F[V].Loc;
      const unsigned Address = F[V].Code == Op::Store;
      const ValueId Moved = B.add(F[V].Args[Address], At);
      F[V].Args[Address] = Moved;
      F.Blocks[Loop].Insts.push_back(V);
    }
    const ValueId Next = B.withConstant(Op::Add, At, R.Step);
    const ValueId More = B.withConstant(Op::Ne, Next, R.Step * R.Passes);
    const BlockId Back = B.addBlock(Whole.Depth + 1, Whole.Weight * R.Passes);
    F.Blocks[Loop].Ends = Block::Branch;
    F.Blocks[Loop].Value = More;
    F.Blocks[Loop].Edges = {{Back, {}}, {Rest, {}}};
    jump(Back, Loop, Next);
    F.Blocks[Id].Insts.resize(R.Begin);
    jump(Id, Loop, B.constant(0));
  }

  void jump(BlockId From, BlockId To, ValueId With) {
    Block &Last = F.Blocks[From];
    Last.Ends = Block::Jump;
    Last.Value = NoValue;
    Last.Edges = {{To, {With}}};
  }

  Function &F;
  Builder B;
  const std::vector<unsigned> Uses;
  /// The block that is being searched, and the place of each value in it.
  std::vector<ValueId> Insts;
  DenseMap<ValueId, size_t> Places;
};

} // namespace

void rerollAccesses(Program &P, Function &F) { Reroller(P, F).run(); }

} // namespace maskpass
