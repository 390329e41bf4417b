//===- Pads.cpp - Shows that the variables of cuts are independent --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Pads.h"

#include "LiveForms.h"

#include <set>

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr uint64_t MaxSteps = 20'000'000'000;
// How many nodes are let in at first when no cut fits.
constexpr NodeId Stride = 128;
constexpr size_t LongForm = 24;

/// A task is a demand, or the placing of a node. It waits for some nodes to be
/// placed, and wants their masks until it is done.
class Follower {
public:
  Follower(const Trace &Graph, const Cuts &Found, Demands Asked,
           function_ref<void(size_t, Valuation)> Meet)
      : Graph(Graph), Found(Found), Meet(Meet), Tasks(std::move(Asked)),
        Outside(Tasks.size()), TaskOf(Graph.size(), NoTask),
        Waiting(Graph.size()),
        Parts{{Found, Cuts::Mask}, {Found, Cuts::Secret}} {
    for (size_t Demand = 0; Demand < Outside; ++Demand)
      enlist(Demand);
    for (NodeId Id = Graph.size() - 1; Id > 0; --Id) {
      if (Waiting[Id].empty())
        continue;
      TaskOf[Id] = Tasks.size();
      Placing.push_back(Id);
      Tasks.add(operandsOf(Id));
      enlist(TaskOf[Id]);
    }
  }

  void run() {
    for (size_t Demand = 0; Demand < Outside; ++Demand)
      if (Missing[Demand] == 0)
        meet(Demand);
    for (NodeId More = Stride; !isSpent();) {
      if (takeCuts()) {
        More = Stride;
        continue;
      }
      if (Horizon == Graph.size())
        break;
      advance(std::min(Graph.size(), Horizon + More));
      if (!Ready.empty())
        More = std::min(2 * More, Graph.size());
    }
  }

private:
  static constexpr uint32_t NoTask = ~0u;

  /// The masks of the placed nodes that are wanted, or their secrets.
  struct Part {
    Part(const Cuts &Found, Cuts::Part Which)
        : Found(Found), Which(Which), Wants(Found.entries(Which)),
          Live(Found.entries(Which)) {}

    uint32_t keyOf(NodeId Id) const {
      return Found.handleOf(Id, Which).entry();
    }
    int rotationOf(NodeId Id) const {
      return Found.handleOf(Id, Which).rotation();
    }
    Form formOf(TracedWord W) const {
      return rotated(Live[keyOf(W.node())],
                     rotationOf(W.node()) + W.rotation());
    }

    const Cuts &Found;
    const Cuts::Part Which;
    /// By key, how many tasks want it.
    std::vector<uint32_t> Wants;
    LiveForms Live;
  };

  bool isSpent() const {
    return Steps + Parts[0].Live.Steps + Parts[1].Live.Steps > MaxSteps;
  }
  /// The cut whose variable is Id, if it depends on a pad.
  const Cut *paddedCutAt(NodeId Id) const {
    const Cut *C = Found.cutOf(Id);
    return C && C->Shares[0] == Id && C->Fresh == 0 ? C : nullptr;
  }
  /// The node whose variable is all the mask of Id, if Id is no operation. A
  /// public word is its own.
  NodeId variableAt(NodeId Id) const {
    if (Found.isGiven(Id))
      return Id;
    const Cut *C = Found.cutOf(Id);
    if (Graph[Id].Op > NodeOp::Random && !(C && is_contained(C->Shares, Id)))
      return 0;
    return Found.maskOf(Id).front().variable();
  }

  SmallVector<NodeId, 8> operandsOf(NodeId Id) const {
    if (const Cut *C = paddedCutAt(Id))
      return C->Sums[0].nodes();
    const NodeId Variable = variableAt(Id);
    if (Variable == Id)
      return {};
    if (Variable != 0)
      return {Variable};
    return {Graph[Id].A.node(), Graph[Id].B.node()};
  }

  void enlist(uint32_t Task) {
    Missing.push_back(0);
    for (const NodeId Id : Tasks[Task])
      if (Parts[0].keyOf(Id) != 0 || Parts[1].keyOf(Id) != 0) {
        Waiting[Id].push_back(Task);
        ++Missing.back();
      }
  }

  void finish(uint32_t Task) {
    for (const NodeId Id : Tasks[Task])
      for (Part &P : Parts)
        if (P.keyOf(Id) != 0 && --P.Wants[P.keyOf(Id)] == 0)
          P.Live.erase(P.keyOf(Id));
  }

  /// The live masks leave out the fresh random words.
  Affine valueOf(TracedWord W) {
    Affine Value = {Parts[Cuts::Mask].formOf(W), Found.constantOf(W)};
    Form Fresh;
    for (const Piece P : Found.maskOf(W.node()))
      if (Found.cutWithFresh(P.variable()))
        Fresh.push_back({P.Ref | MaxVariables << 5, P.Keep});
    Value.Pieces.append(
        rotated(Fresh, Parts[Cuts::Mask].rotationOf(W.node()) + W.rotation()));
    for (const Piece P : Parts[Cuts::Secret].formOf(W))
      Value.Pieces.push_back({P.Ref | SecretFlag << 5, P.Keep});
    Steps += 100 + 20 * Value.Pieces.size();
    return Value;
  }

  void meet(uint32_t Demand) {
    if (!isSpent())
      Meet(Demand, [&](TracedWord W) { return valueOf(W); });
    finish(Demand);
  }

  /// A second share wants the first, so of it only the secret is new.
  Form newForm(Part &P, NodeId Id) const {
    if (Found.cutWithFresh(Id))
      return {};
    if (variableAt(Id) != 0)
      return P.Live.fresh();
    const Node &N = Graph[Id];
    return Found.apply(N, P.formOf(N.A), P.formOf(N.B));
  }

  void place(NodeId Id) {
    for (Part &P : Parts) {
      const uint32_t Key = P.keyOf(Id);
      if (Key != 0 && P.Wants[Key] == 0) {
        P.Live.insert(Key, rotated(newForm(P, Id), -P.rotationOf(Id)));
        if (P.Live[Key].size() > LongForm)
          P.Live.compact(Key);
      }
      P.Wants[Key] += Waiting[Id].size();
    }
    finish(TaskOf[Id]);
    for (const uint32_t Task : Waiting[Id]) {
      if (--Missing[Task] != 0)
        continue;
      if (Task < Outside)
        meet(Task);
      else if (Placing[Task - Outside] < Horizon)
        Open.push_back(Placing[Task - Outside]);
    }
  }

  void drain() {
    while (!Open.empty() && !isSpent()) {
      const NodeId Id = Open.pop_back_val();
      if (paddedCutAt(Id))
        Ready.insert(Id);
      else
        place(Id);
    }
  }

  void advance(NodeId To) {
    while (Horizon < To) {
      const NodeId Id = Horizon++;
      if (TaskOf[Id] != NoTask && Missing[TaskOf[Id]] == 0)
        Open.push_back(Id);
      drain();
    }
  }

  /// The one want that is left on the pad is the cut's own, as an addend.
  bool fits(const Cut &C) {
    Part &Masks = Parts[Cuts::Mask];
    const uint32_t Key = Masks.keyOf(C.Pad);
    Steps += 50;
    return Key != 0 && Masks.Wants[Key] == 1 && Masks.Live.isIndependent(Key);
  }

  bool takeCuts() {
    bool Took = false;
    for (auto Next = Ready.begin(); Next != Ready.end() && !isSpent();) {
      if (!fits(*paddedCutAt(*Next))) {
        ++Next;
        continue;
      }
      place(*Next);
      drain();
      Next = Ready.erase(Next);
      Took = true;
    }
    return Took;
  }

  const Trace &Graph;
  const Cuts &Found;
  const function_ref<void(size_t, Valuation)> Meet;
  /// First so many demands from Outside, then a task for each node of Placing.
  Demands Tasks;
  const size_t Outside;
  std::vector<NodeId> Placing;
  /// By task, how many of its nodes are not placed yet.
  std::vector<uint32_t> Missing;
  /// By node: the task that places it, and those that wait for it.
  std::vector<uint32_t> TaskOf;
  std::vector<SmallVector<uint32_t, 4>> Waiting;
  Part Parts[2];
  /// No node from here on is placed yet, which keeps the live set small.
  NodeId Horizon = 1;
  SmallVector<NodeId, 16> Open;
  /// The cuts that wait for nothing but their pads.
  std::set<NodeId> Ready;
  uint64_t Steps = 0;
};

} // namespace

void followPads(const Trace &Graph, const Cuts &Found, Demands Asked,
                function_ref<void(size_t, Valuation)> Meet) {
  Follower(Graph, Found, std::move(Asked), Meet).run();
}

} // namespace maskpass::verify
