//===- Marks.cpp - Reads and removes the marks ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Annotations.h"
#include "UnseenFields.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/ValueHandle.h"

using namespace llvm;

namespace maskpass {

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

namespace {

constexpr StringLiteral TableName = "llvm.global.annotations";
constexpr StringLiteral Guard = "MaskPass did not run";

std::vector<Annotation> globalAnnotations(const Module &M) {
  std::vector<Annotation> Rows;
  const GlobalVariable *Table = M.getNamedGlobal(TableName);
  if (Table && Table->hasInitializer())
    for (const Value *Row : Table->getInitializer()->operand_values())
      if (const auto *S = dyn_cast<ConstantStruct>(Row);
          S && S->getNumOperands() == 5)
        Rows.push_back({*S});
  return Rows;
}

/// MASK_ENTRY pastes the name as the source has it, so C++ names are unmangled.
std::string sourceName(const Function &F) {
  ItaniumPartialDemangler Demangler;
  const std::string Mangled = F.getName().str();
  if (Demangler.partialDemangle(Mangled.c_str()))
    return GlobalValue::dropLLVMManglingEscape(Mangled).str();
  char *Base = Demangler.getFunctionBaseName(nullptr, nullptr);
  const std::string Name = Base ? Base : Mangled;
  std::free(Base);
  return Name;
}

Error readSettings(Settings &Options, const Annotation &A,
                   StringRef Overrides) {
  const std::vector<std::string> Items = A.arguments();
  for (size_t I = 0; I + 1 < Items.size(); I += 2)
    if (Error E = Options.set(Items[I], Items[I + 1]))
      return E;
  return Options.parse(Overrides);
}

void addEntry(Marks &Found, Function &F, const Annotation &A,
              StringRef Overrides) {
  if (F.isDeclaration() ||
      any_of(Found.Entries, [&](const Entry &E) { return E.Source == &F; }))
    return;
  Entry E;
  E.Source = &F;
  E.Name = sourceName(F);
  E.Site = A.site();
  if (Error Bad = readSettings(E.Options, A, Overrides))
    Found.Problems.push_back({&F, E.Site, toString(std::move(Bad))});
  if (F.isVarArg())
    Found.Problems.push_back(
        {&F, E.Site,
         "entry '" + E.Name + "' is variadic; give it fixed parameters"});
  Found.Entries.push_back(std::move(E));
}

void addGlobal(Marks &Found, GlobalVariable &G, const Annotation &A,
               StringRef Overrides) {
  Settings Options;
  if (const std::vector<std::string> Given = A.arguments(); !Given.empty())
    consumeError(Options.set("order", Given[0]));
  consumeError(Options.parse(Overrides));
  Found.Globals[&G] = {A.site(), Options.Order};
  if (G.isThreadLocal())
    Found.Problems.push_back({nullptr, A.site(),
                              "secret global '" + G.getName().str() +
                                  "' is thread-local; pass it as a parameter"});
}

void readLocalMark(Marks &Found, Function &F, const Instruction &I,
                   const Annotation &A) {
  const bool OnField = !I.getType()->isVoidTy();
  if (A.text() == PublicMark) {
    const auto *Field = dyn_cast<GEPOperator>(A.subject());
    if (OnField && Field && Field->getNumIndices() == 2 &&
        Field->getSourceElementType()->isStructTy())
      Found.PublicFields.insert(
          {Field->getSourceElementType(),
           cast<ConstantInt>(Field->getOperand(2))->getZExtValue()});
  } else if (OnField) {
    Found.Problems.push_back({&F, A.site(),
                              "MASK_SECRET cannot go on a field; mark the "
                              "parameter, and its public fields MASK_PUBLIC"});
  } else if (piecesOf(I).empty()) {
    Found.Problems.push_back(
        {&F, A.site(),
         "MASK_SECRET has no effect on a local, which is secret only if it is "
         "computed from a secret; mark a parameter or a global",
         false});
  } else {
    Found.MarkedHelpers.insert({&F, A.site()});
  }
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
  const std::vector<Annotation> Rows = globalAnnotations(M);
  for (const Annotation &A : Rows) {
    if (A.isOurs())
      for (const Use &Part : drop_begin(A.Row.operands()))
        Leftovers.emplace_back(Part.get());
    else
      Kept.push_back(cast<Constant>(const_cast<User *>(&A.Row)));
  }
  if (Kept.size() == Rows.size())
    return;
  M.getNamedGlobal(TableName)->eraseFromParent();
  if (Kept.empty())
    return;
  auto *Type = ArrayType::get(Kept[0]->getType(), Kept.size());
  (new GlobalVariable(M, Type, false, GlobalValue::AppendingLinkage,
                      ConstantArray::get(Type, Kept), TableName))
      ->setSection("llvm.metadata");
}

} // namespace

Marks readMarks(Module &M, StringRef Overrides) {
  Marks Found;
  DenseSet<const Value *> SecretResults;
  for (const Annotation &A : globalAnnotations(M)) {
    auto *F = dyn_cast<Function>(A.subject());
    auto *G = dyn_cast<GlobalVariable>(A.subject());
    if (A.text() == EntryMark && F) {
      addEntry(Found, *F, A, Overrides);
    } else if (A.text() == SecretMark && G) {
      addGlobal(Found, *G, A, Overrides);
    } else if (A.text() == SecretMark && F && !F->isDeclaration()) {
      SecretResults.insert(F);
      Found.MarkedHelpers.insert({F, A.site()});
    } else if (A.text() == EntryMark) {
      Found.Problems.push_back({nullptr, A.site(),
                                "MASKED goes on a function; mark a secret "
                                "global MASK_SECRET"});
    }
  }
  for (Function &F : M)
    for (const Instruction &I : instructions(F))
      if (std::optional<Annotation> A = Annotation::of(I); A && A->isOurs())
        readLocalMark(Found, F, I, *A);
  for (Entry &E : Found.Entries) {
    Found.MarkedHelpers.erase(E.Source);
    readParameters(E, SecretResults.contains(E.Source), Found);
  }
  return Found;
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
  UnseenFields::removeRecords(M);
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

std::string maskedName(StringRef Name, unsigned Order) {
  return (Name + "_masked_d" + Twine(Order)).str();
}

} // namespace maskpass
