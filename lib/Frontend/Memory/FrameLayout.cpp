//===- FrameLayout.cpp - Places the locals that are left in memory --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Locals that hold shares lie together in one slot, which has a copy for
/// each share. Every word of the stack thus always holds the same share index,
/// however it is reused.

#include "FrameLayout.h"

#include <array>

using namespace llvm;

namespace maskpass {
namespace {

bool isAccess(const Inst &I) {
  return I.Code == Op::Load || I.Code == Op::Store;
}
unsigned plainOperands(const Inst &I) { return I.Code == Op::Store ? 2 : 1; }

struct Placement {
  uint32_t Slot = 0, Offset = 0;
};

class FrameRewriter : public Rewriter {
public:
  FrameRewriter(Program &P, Function &F, ValueId Stride, uint32_t StrideBytes,
                const std::map<ObjectId, Placement> &Places)
      : Rewriter(P, F), Stride(Stride), StrideBytes(StrideBytes),
        Places(Places) {}

private:
  void rewriteBlock(const Block &From) override {
    if (B.Current == 0) {
      New.Blocks[0].Params.erase(New.Blocks[0].Params.begin());
      define(Stride, B.constant(StrideBytes));
      for (auto [V, I] : enumerate(Old.Values))
        if (const auto At = Places.find(I.Imm);
            I.Code == Op::SlotAddr && At != Places.end())
          define(V,
                 B.withConstant(Op::Add, B.leaf(Op::SlotAddr, At->second.Slot),
                                At->second.Offset));
    }
    Rewriter::rewriteBlock(From);
  }

  ValueId Stride;
  uint32_t StrideBytes;
  const std::map<ObjectId, Placement> &Places;
};

/// Decides where the locals of one function go.
class FrameLayout {
public:
  FrameLayout(Function &F, ObjectTable &Objects) : F(F), Objects(Objects) {}

  /// Drops stores that nothing can read, until that frees no more.
  void removeDeadLocals() {
    for (bool Changed = true; Changed;) {
      removeDeadCode(F);
      BitVector Needed = classesWhere([](const Object &O) {
        return O.What != Object::Local || O.NeedsShares;
      });
      forEachAccess([&](const Inst &I) {
        if (I.Code == Op::Load)
          Needed.set(classOf(I));
      });
      Changed = false;
      for (Block &B : F.Blocks)
        erase_if(B.Insts, [&](ValueId V) {
          const bool Dead = F[V].Code == Op::Store && !Needed[classOf(F[V])];
          Changed |= Dead;
          return Dead;
        });
    }
  }

  /// Locals that never hold a secret need only one copy.
  void findShared() {
    Shared = classesWhere([](const Object &O) {
      return O.What > Object::Local || (O.isTracked() && O.NeedsShares);
    });
    forEachAccess([&](const Inst &I) {
      if (I.Code == Op::Load ? I.isSecret() : F[I.Args[0]].isSecret())
        Shared.set(classOf(I));
    });
    forEachAccess([&](Inst &I) {
      if (!Shared[classOf(I)])
        I.Args.resize(plainOperands(I));
    });
  }

  /// First fit, among the locals that live at the same time. Returns the
  /// stride.
  uint32_t place(unsigned Shares) {
    const std::vector<unsigned> Uses = countUses(F);
    std::array<std::vector<ObjectId>, 2> Groups;
    for (auto [V, I] : enumerate(F.Values))
      if (I.Code == Op::SlotAddr && Uses[V])
        Groups[Shared[Objects.regionOf(I.Imm)]].push_back(I.Imm);
    uint32_t Stride = 4;
    for (auto [HasShares, Group] : enumerate(Groups)) {
      sort(Group);
      uint32_t Size = 4;
      for (auto [Index, Id] : enumerate(Group))
        Size = std::max(Size, fit(Id, ArrayRef(Group).take_front(Index)));
      if (HasShares)
        Stride = Size;
      if (!Group.empty())
        F.Slots.push_back(HasShares ? Slot{Size * Shares, Size, arraysOf(Group)}
                                    : Slot{Size, 0, arraysOf(Group)});
    }
    forEachAccess([&](Inst &I) { I.Mem.Region = classOf(I); });
    return Stride;
  }

  std::map<ObjectId, Placement> Places;

private:
  std::vector<ByteRange> arraysOf(ArrayRef<ObjectId> Group) {
    std::vector<ByteRange> All;
    for (ObjectId Id : Group)
      for (const auto [Begin, End] : Objects[Id].Arrays)
        addRange(All, {Places[Id].Offset + Begin, Places[Id].Offset + End});
    return All;
  }

  uint32_t fit(ObjectId Id, ArrayRef<ObjectId> Earlier) {
    auto End = [&](ObjectId O) {
      return Places[O].Offset + alignTo(Objects[O].Size, 4);
    };
    auto Overlaps = [&](ObjectId O) {
      return Places[O].Offset < End(Id) && Places[Id].Offset < End(O);
    };
    Places[Id] = {uint32_t(F.Slots.size()), 0};
    // Unmasked code may expect its arguments aligned as the ABI has them.
    const bool IsSeen = Objects.regionOf(Id) == Elsewhere ||
                        (Objects[Id].ShowsAddress && Objects[Id].Align > 4);
    const unsigned Align = IsSeen ? 8 : 4;
    for (bool Moved = true; std::exchange(Moved, false);)
      for (ObjectId Other : Earlier)
        if (Objects[Id].Born < Objects[Other].Died && Overlaps(Other)) {
          Places[Id].Offset = alignTo(End(Other), Align);
          Moved = true;
        }
    for (ObjectId Other : Earlier)
      if (Overlaps(Other))
        Objects.alias(Id, Other);
    return End(Id);
  }

  unsigned classOf(const Inst &I) const {
    return Objects.regionOf(I.Mem.Region);
  }

  BitVector classesWhere(function_ref<bool(const Object &)> Holds) const {
    BitVector Classes(Objects.size());
    for (auto [Id, O] : enumerate(Objects))
      if (Holds(O))
        Classes.set(Objects.regionOf(Id));
    return Classes;
  }

  void forEachAccess(function_ref<void(Inst &)> Visit) {
    for (const Block &B : F.Blocks)
      for (ValueId V : B.Insts)
        if (isAccess(F[V]))
          Visit(F[V]);
  }

  Function &F;
  ObjectTable &Objects;
  BitVector Shared;
};

} // namespace

/// Moves what a back edge alone computes to before the branch, so that the loop
/// can be one block. The last pass then does a little for nothing.
static void emptyBackEdges(Function &F) {
  std::vector<unsigned> Entries(F.Blocks.size());
  for (const Block &B : F.Blocks)
    for (const Edge &E : B.Edges)
      ++Entries[E.To];
  for (auto [Id, Latch] : enumerate(F.Blocks))
    for (const Edge &E : Latch.Edges) {
      Block &Back = F.Blocks[E.To];
      if (E.To > Id && Entries[E.To] == 1 && Back.Params.empty() &&
          Back.Ends == Block::Jump && Back.Edges[0].To <= Id &&
          all_of(Back.Insts, [&](ValueId V) { return F[V].isPure(); }))
        append_range(Latch.Insts, std::exchange(Back.Insts, {}));
    }
}

void layOutFrame(Workspace &W, ObjectTable &Objects) {
  for (ObjectId Id : Objects.secrets())
    for (ObjectId Other : Objects.secrets())
      if (Objects.mayAlias(Id, Other) && Objects[Id].Written &&
          (Objects[Other].Read || Objects[Other].Written))
        Objects.alias(Id, Other);
  FrameLayout Layout(W.F, Objects);
  Layout.removeDeadLocals();
  Layout.findShared();
  const uint32_t Stride = Layout.place(W.P.shares());
  emptyBackEdges(W.F);
  FrameRewriter(W.P, W.F, Objects.FrameStride, Stride, Layout.Places).run();
}

} // namespace maskpass
