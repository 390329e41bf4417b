//===- Dependences.cpp - What must come before what -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Dependences.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace maskpass;
using namespace maskpass::codegen;

namespace {

using NodeList = llvm::SmallVector<uint32_t, 2>;

/// The accesses to one region through one base, whose offsets can be compared.
struct Family {
  Family(VReg Base, VReg Index, Area In, int32_t Share)
      : Base(Base), Index(Index), In(In), Share(Share) {}

  VReg Base, Index;
  Area In;
  /// The share that all of them belong to, if there is one.
  int32_t Share;
  NodeList Loads, Stores;
  struct Cell {
    uint32_t Store = None;
    NodeList Loads;
  };
  llvm::DenseMap<uint32_t, Cell> Cells;
};

class GraphBuilder {
public:
  explicit GraphBuilder(Dependences &G) : G(G) {}
  void add(const MInst &I);

private:
  uint32_t append(const MInst &I, NodeList Before);
  void follow(NodeList &All, NodeList &Before);
  Family &familyOf(const MInst &I, NodeList &Before);
  void addAccess(const MInst &I, NodeList Before);

  Dependences &G;
  llvm::DenseMap<VReg, uint32_t> Definitions;
  llvm::DenseMap<uint64_t, std::vector<Family>> Regions;
  uint32_t LastVolatile = None;
};

} // namespace

uint32_t GraphBuilder::append(const MInst &I, NodeList Before) {
  uint32_t Node = G.size();
  for (uint32_t Earlier : Before)
    G.After[Earlier].push_back(Node);
  G.Nodes.push_back(I);
  G.Before.push_back(std::move(Before));
  G.After.emplace_back();
  if (I.Dst != None)
    Definitions[I.Dst] = Node;
  return Node;
}

/// Adds All to Before as one node, which keeps the graph linear in size.
void GraphBuilder::follow(NodeList &All, NodeList &Before) {
  if (All.size() > 1)
    All = {append(MInst(), All)};
  Before.append(All);
}

/// Also orders I after what it may overlap in the other families.
Family &GraphBuilder::familyOf(const MInst &I, NodeList &Before) {
  constexpr size_t MaxFamilies = 64;
  std::vector<Family> &All = Regions[I.Region];
  if (All.size() > MaxFamilies) {
    Family Merged(AnyWord, None, Area::Elsewhere, -1);
    for (const Family &Each : All) {
      Merged.Loads.append(Each.Loads);
      Merged.Stores.append(Each.Stores);
    }
    All = {Merged};
  }
  VReg Index = I.Code == MOp::Load ? I.B : None;
  Family *Own = nullptr;
  for (Family &Each : All) {
    if (Each.Base == I.A && Each.Index == Index && Each.In == I.In) {
      Own = &Each;
    } else if (Each.Share < 0 || I.Share < 0 || Each.Share == I.Share) {
      follow(Each.Stores, Before);
      if (I.Code == MOp::Store)
        follow(Each.Loads, Before);
    }
  }
  if (!Own)
    return All.emplace_back(I.A, Index, I.In, I.Share);
  if (Own->Share != I.Share)
    Own->Share = -1;
  return *Own;
}

void GraphBuilder::addAccess(const MInst &I, NodeList Before) {
  Family &Own = familyOf(I, Before);
  bool Stores = I.Code == MOp::Store;
  llvm::SmallVector<uint32_t, 2> Touched{I.Imm / 4};
  if (uint32_t Last = (I.Imm + I.Width - 1) / 4; Last != Touched[0])
    Touched.push_back(Last);
  for (uint32_t Offset : Touched) {
    const Family::Cell &Cell = Own.Cells[Offset];
    if (Cell.Store != None)
      Before.push_back(Cell.Store);
    if (Stores)
      Before.append(Cell.Loads);
  }
  uint32_t Node = append(I, std::move(Before));
  (Stores ? Own.Stores : Own.Loads).push_back(Node);
  for (uint32_t Offset : Touched) {
    if (Stores)
      Own.Cells[Offset] = {Node, {}};
    else
      Own.Cells[Offset].Loads.push_back(Node);
  }
}

void GraphBuilder::add(const MInst &I) {
  NodeList Before;
  for (VReg Operand : {I.A, I.B})
    if (Operand != None)
      if (auto It = Definitions.find(Operand); It != Definitions.end())
        Before.push_back(It->second);
  if (I.Volatile && LastVolatile != None)
    Before.push_back(LastVolatile);
  if (I.isMemory() && !I.ReadOnly && !I.Draws && I.In != Area::Outgoing &&
      I.In != Area::Spill)
    addAccess(I, std::move(Before));
  else
    append(I, std::move(Before));
  if (I.Volatile)
    LastVolatile = G.size() - 1;
}

Dependences::Dependences(llvm::ArrayRef<MInst> Code) {
  GraphBuilder Builder(*this);
  for (const MInst &I : Code)
    Builder.add(I);
}

std::vector<MInst> Dependences::arrange(llvm::ArrayRef<uint32_t> Order) const {
  std::vector<MInst> Code;
  Code.reserve(Order.size());
  for (uint32_t Node : Order)
    if (Nodes[Node].Code != MOp::Fence)
      Code.push_back(Nodes[Node]);
  return Code;
}

std::vector<MInst> codegen::reorderRuns(
    llvm::ArrayRef<MInst> Code,
    llvm::function_ref<std::vector<MInst>(llvm::ArrayRef<MInst>, size_t)>
        Reorder) {
  std::vector<MInst> Result;
  Result.reserve(Code.size());
  for (size_t Begin = 0, End = 0; Begin < Code.size(); Begin = ++End) {
    while (End < Code.size() && !isBarrier(Code[End]))
      ++End;
    if (End > Begin)
      llvm::append_range(Result, Reorder(Code.slice(Begin, End - Begin), End));
    if (End < Code.size())
      Result.push_back(Code[End]);
  }
  return Result;
}
