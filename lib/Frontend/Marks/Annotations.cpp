//===- Annotations.cpp - Finds and removes the annotations ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "maskpass/Frontend/Annotations.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace maskpass {
namespace {

constexpr StringLiteral Guard = "MaskPass did not run";
/// `#pragma comment` is the one directive that may stand in a struct and that
/// reaches the IR. Each record is "maskpass.public:LINE:FILE".
constexpr StringLiteral Records = "llvm.dependent-libraries";

std::optional<StringRef> recordIn(const MDNode &Row) {
  const auto *Text =
      Row.getNumOperands() ? dyn_cast<MDString>(Row.getOperand(0)) : nullptr;
  StringRef Record = Text ? Text->getString() : "";
  if (Record.consume_front(PublicMark) && Record.consume_front(":"))
    return Record;
  return std::nullopt;
}

void removeRecords(Module &M) {
  NamedMDNode *Rows = M.getNamedMetadata(Records);
  if (!Rows)
    return;
  const SmallVector<MDNode *> Before(Rows->operands());
  Rows->clearOperands();
  for (MDNode *Row : Before)
    if (!recordIn(*Row))
      Rows->addOperand(Row);
  if (!Rows->getNumOperands())
    Rows->eraseFromParent();
}

/// Erases the strings and argument lists that only the marks used.
void eraseIfUnused(Value *V) {
  auto *G = dyn_cast_or_null<GlobalVariable>(V);
  if (!G || !G->hasPrivateLinkage())
    return;
  G->removeDeadConstantUsers();
  if (!G->use_empty())
    return;
  const SmallVector<WeakVH> Parts(G->getInitializer()->operand_values());
  G->eraseFromParent();
  for_each(Parts, eraseIfUnused);
}

void removeGlobalMarks(Module &M, SmallVectorImpl<WeakVH> &Leftovers) {
  SmallVector<Constant *> Kept;
  SmallPtrSet<Constant *, 4> Holders;
  const std::vector<Annotation> Rows = globalAnnotations(M);
  for (const Annotation &A : Rows) {
    if (A.isOurs())
      for (const Use &Part : drop_begin(A.Row.operands()))
        Leftovers.emplace_back(Part.get());
    else
      Kept.push_back(cast<Constant>(const_cast<User *>(&A.Row)));
    // These variables are only there to be annotated.
    if (auto *Holder = dyn_cast<GlobalVariable>(A.subject());
        Holder && (A.text() == SourceMark || A.text().starts_with(TableNote))) {
      Holder->setLinkage(GlobalValue::PrivateLinkage);
      Holders.insert(Holder);
      Leftovers.emplace_back(Holder);
    }
  }
  if (Kept.size() == Rows.size())
    return;
  setGlobalAnnotations(M, Kept);
  removeFromUsedLists(M, [&](Constant *C) { return Holders.contains(C); });
}

} // namespace

std::vector<std::string> Annotation::arguments() const {
  std::vector<std::string> Texts;
  const auto *Holder = dyn_cast<GlobalVariable>(Row.getOperand(4));
  if (!Holder || !Holder->hasInitializer())
    return Texts;
  for (unsigned I = 0;
       const Constant *Item = Holder->getInitializer()->getAggregateElement(I);
       ++I) {
    if (const auto *Cast = dyn_cast<ConstantExpr>(Item); Cast && Cast->isCast())
      Item = Cast->getOperand(0);
    if (const auto *Number = dyn_cast<ConstantInt>(Item))
      Texts.push_back(toString(Number->getValue(), 10, false));
    else
      Texts.push_back(isa<GlobalVariable>(Item) ? stringAt(Item).str() : "?");
  }
  return Texts;
}

std::vector<Annotation> globalAnnotations(const Module &M) {
  std::vector<Annotation> Rows;
  const GlobalVariable *Table = M.getNamedGlobal(AnnotationTable);
  if (Table && Table->hasInitializer())
    for (const Value *Row : Table->getInitializer()->operand_values())
      if (const auto *S = dyn_cast<ConstantStruct>(Row);
          S && S->getNumOperands() == 5)
        Rows.push_back({*S});
  return Rows;
}

void setGlobalAnnotations(Module &M, ArrayRef<Constant *> Rows) {
  if (GlobalVariable *Old = M.getNamedGlobal(AnnotationTable))
    Old->eraseFromParent();
  if (Rows.empty())
    return;
  auto *Type = ArrayType::get(Rows[0]->getType(), Rows.size());
  (new GlobalVariable(M, Type, false, GlobalValue::AppendingLinkage,
                      ConstantArray::get(Type, Rows), AnnotationTable))
      ->setSection("llvm.metadata");
}

std::set<std::string> fieldMarkSites(const Module &M) {
  std::set<std::string> Sites;
  if (const NamedMDNode *Rows = M.getNamedMetadata(Records))
    for (const MDNode *Row : Rows->operands())
      if (const std::optional<StringRef> Record = recordIn(*Row))
        Sites.insert(Record->str());
  return Sites;
}

DenseSet<Function *> reachedFromEntries(const Module &M) {
  DenseSet<Function *> Reached;
  DenseSet<const Value *> Seen;
  SmallVector<Value *> Work;
  for (const Annotation &A : globalAnnotations(M))
    if (A.text() == EntryMark)
      Work.push_back(A.subject());
  while (!Work.empty()) {
    auto *C = dyn_cast<Constant>(Work.pop_back_val());
    if (!C || isa<ConstantData>(C) || !Seen.insert(C).second)
      continue;
    append_range(Work, C->operand_values());
    if (auto *F = dyn_cast<Function>(C)) {
      Reached.insert(F);
      for (Instruction &I : instructions(F))
        append_range(Work, I.operand_values());
    }
  }
  return Reached;
}

void removeMarks(Module &M) {
  SmallVector<WeakVH> Leftovers;
  removeGlobalMarks(M, Leftovers);
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (std::optional<Annotation> A = Annotation::of(I); A && A->isOurs()) {
        append_range(Leftovers, drop_begin(I.operand_values()));
        if (!I.use_empty())
          I.replaceAllUsesWith(A->subject());
        I.eraseFromParent();
      }
  for_each(Leftovers, eraseIfUnused);
  removeRecords(M);
  // In the plain copy of a helper, these leave their argument as it is.
  for (StringRef Name : {"maskpass_declassify_", "maskpass_refresh_"})
    if (Function *Operation = M.getFunction(Name))
      for (User *Call : make_early_inc_range(Operation->users()))
        if (auto *I = dyn_cast<CallInst>(Call))
          I->eraseFromParent();

  std::string Assembly;
  for (StringRef Line : split(M.getModuleInlineAsm(), '\n'))
    if (!Line.empty() && !Line.contains(Guard))
      Assembly += Line.str() + "\n";
  M.setModuleInlineAsm(Assembly);
}

} // namespace maskpass
