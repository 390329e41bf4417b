//===- FilledTables.cpp - Tables that are filled at run time --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Finds all that a static table can hold when it is read, whichever
/// functions were called before and in whatever order.
///
///   if (!ready) {                     The stretch is the loop. It turns zeros
///     for (i = 0; i < 4; i++)         into {0, 3, 6, 9}, and that into itself.
///       t[i] = 3 * i;                 Nothing else writes t, so it holds one
///     ready = 1;                      of the two, and a bit of t[1] tells
///   }                                 which. The flag plays no part.
///
/// Every writer must lie in a stretch of code that runs to its end on constants
/// alone. Each stretch is then run on each of the contents found so far.
#include "Module/Rehearsal.h"
#include "maskpass/Frontend/Annotations.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace maskpass {
namespace {

using Instructions = SmallSetVector<const Instruction *, 8>;

class History {
public:
  History(ModuleFacts &Facts, const GlobalVariable &Table)
      : Facts(Facts), Table(Table), States{initialBytes(Table)} {}

  std::optional<Filling> find() {
    SmallSetVector<Function *, 8> Users;
    if (States[0].empty() || !findUsers(Table, Users))
      return std::nullopt;
    for (Function *F : Users) {
      Instructions Writers;
      if (!findWriters(Table, *Facts.bodyOf(*F).Copy, Writers) ||
          !cover(*F, Writers, 0))
        return std::nullopt;
    }
    for (size_t Next = 1; Next < States.size(); ++Next)
      for (const Stretch &Code : Stretches)
        if (!add(rehearse(Facts, Code, Table, States[Next], Fuel)))
          return std::nullopt;
    return Filling{States.front(), States.back()};
  }

private:
  static constexpr unsigned MostCallers = 4;

  /// The source's functions that name V. False if anything else does.
  bool findUsers(const Value &V, SmallSetVector<Function *, 8> &Users) {
    return all_of(V.users(), [&](const User *By) {
      const auto *I = dyn_cast<Instruction>(By);
      if (!I)
        return isa<ConstantExpr>(By) && findUsers(*By, Users);
      if (!Facts.isTemporary(*I->getFunction()))
        Users.insert(const_cast<Function *>(I->getFunction()));
      return true;
    });
  }

  /// Collects what may write through Start in F. False if the address may get
  /// out of sight.
  bool findWriters(const Value &Start, const Function &F,
                   Instructions &Writers) {
    SmallSetVector<const Value *, 16> Addresses;
    Addresses.insert(&Start);
    for (size_t Next = 0; Next < Addresses.size(); ++Next)
      for (const Use &U : Addresses[Next]->uses()) {
        const User *By = U.getUser();
        const auto *I = dyn_cast<Instruction>(By);
        if ((I && I->getFunction() != &F) || isa<LoadInst, ICmpInst>(By))
          continue;
        if (isa<GEPOperator, PHINode, SelectInst>(By) ||
            (I && Annotation::of(*I)))
          Addresses.insert(By);
        else if (isa<StoreInst>(By) && U.getOperandNo() == 1)
          Writers.insert(I);
        else if (!isa<CallInst>(By) || !followCall(U, Writers))
          return false;
      }
    return true;
  }

  bool followCall(const Use &U, Instructions &Writers) {
    const auto &Call = *cast<CallInst>(U.getUser());
    if (!bulkCallee(Call).empty()) {
      if (!U.getOperandNo())
        Writers.insert(&Call);
      return U.getOperandNo() || Call.use_empty();
    }
    Function *Callee = Call.getCalledFunction();
    if (!Callee || Callee->isDeclaration() || Callee->isInterposable() ||
        U.getOperandNo() >= Callee->arg_size() ||
        !Following.insert(Callee).second)
      return false;
    const Function &Code = *Facts.bodyOf(*Callee).Copy;
    Instructions Inner;
    const bool InSight =
        findWriters(*Code.getArg(U.getOperandNo()), Code, Inner);
    Following.erase(Callee);
    if (!Inner.empty())
      Writers.insert(&Call);
    return InSight;
  }

  /// False if there are no contents, or too many.
  bool add(std::optional<std::vector<uint8_t>> Contents) {
    if (Contents && !is_contained(States, *Contents))
      States.push_back(std::move(*Contents));
    return Contents && States.size() <= 2;
  }

  /// The longest stretch around Writer that runs on constants, and its result.
  std::optional<std::pair<Stretch, std::vector<uint8_t>>>
  stretchAround(const Instruction &Writer, const Instructions &Writers,
                const DominatorTree &Dominators) {
    SmallVector<const Instruction *> Starts = {&Writer};
    for (const DomTreeNode *Node = Dominators[Writer.getParent()]; Node;
         Node = Node->getIDom())
      Starts.push_back(&*Node->getBlock()->getFirstNonPHIIt());
    for (const Instruction *Start : reverse(Starts)) {
      Stretch Code = {Start, {}};
      for (const Instruction *Other : Writers)
        if (Other == Start || Dominators.dominates(Start, Other))
          Code.Writers.insert(Other);
      if (auto After = rehearse(Facts, Code, Table, States[0], Fuel))
        return std::pair(std::move(Code), std::move(*After));
    }
    return std::nullopt;
  }

  /// Finds stretches for the writers in F, or else for the calls of F.
  bool cover(Function &F, const Instructions &Writers, unsigned Height) {
    Function &Code = *Facts.bodyOf(F).Copy;
    const DominatorTree Dominators(Code);
    std::vector<std::pair<Stretch, std::vector<uint8_t>>> Found;
    for (const BasicBlock *Block : Facts.bodyOf(F).Order)
      for (const Instruction &I : *Block) {
        if (!Writers.contains(&I) || any_of(Found, [&](const auto &Earlier) {
              return Earlier.first.Writers.contains(&I);
            }))
          continue;
        auto Around = stretchAround(I, Writers, Dominators);
        if (!Around)
          return coverCalls(F, Height);
        Found.push_back(std::move(*Around));
      }
    for (auto &[Each, After] : Found) {
      Stretches.push_back(std::move(Each));
      if (!add(std::move(After)))
        return false;
    }
    return true;
  }

  bool coverCalls(Function &F, unsigned Height) {
    SmallSetVector<Function *, 8> Callers;
    if (Height == MostCallers || !F.hasLocalLinkage() || F.hasAddressTaken() ||
        any_of(Facts.Found.Entries,
               [&](const Entry &E) { return E.Source == &F; }) ||
        !findUsers(F, Callers))
      return false;
    return all_of(Callers, [&](Function *Caller) {
      Instructions Calls;
      for (const Instruction &I : instructions(Facts.bodyOf(*Caller).Copy))
        if (is_contained(I.operand_values(), &F))
          Calls.insert(&I);
      return cover(*Caller, Calls, Height + 1);
    });
  }

  ModuleFacts &Facts;
  const GlobalVariable &Table;
  std::vector<std::vector<uint8_t>> States;
  std::vector<Stretch> Stretches;
  SmallPtrSet<const Function *, 8> Following;
  uint64_t Fuel = 4'000'000;
};

} // namespace

const Filling *ModuleFacts::fillingOf(const GlobalVariable &G) {
  constexpr uint64_t Largest = 1 << 16;
  const auto [Place, IsNew] = Fillings.try_emplace(&G);
  // Another file, or the start-up code, could write any other.
  if (IsNew && G.hasLocalLinkage() && G.hasDefinitiveInitializer() &&
      !G.hasSection() && DL.getTypeAllocSize(G.getValueType()) <= Largest)
    Place->second = History(*this, G).find();
  return Place->second ? &*Place->second : nullptr;
}

} // namespace maskpass
