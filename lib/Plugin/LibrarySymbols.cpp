//===- LibrarySymbols.cpp - Linking beside a library's own build ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A masked object holds all of the library that it was given. Its
/// functions and globals are weak there, so the object links alone, and beside
/// the library's ordinary build, whose definitions then serve both.
///
/// A symbol stays strong wherever yielding would change the program silently. A
/// second definition is then an error of the linker's.

#include "LibrarySymbols.h"

#include "maskpass/Frontend/Annotations.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/JSON.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace maskpass {
namespace {

using Functions = SmallSetVector<llvm::Function *, 8>;

/// As lib/Source lists them in the table of each file.
SetVector<GlobalObject *> libraryDefinitions(Module &M) {
  SetVector<GlobalObject *> Found;
  for (const Annotation &A : globalAnnotations(M)) {
    const auto [Kind, Text] = A.text().split(' ');
    const std::optional<json::Value> Table =
        Kind == TableNote ? expectedToOptional(json::parse(Text))
                          : std::nullopt;
    const json::Object *Keys = Table ? Table->getAsObject() : nullptr;
    const json::Array *Names = Keys ? Keys->getArray("library") : nullptr;
    if (!Names)
      continue;
    for (const json::Value &Name : *Names)
      if (auto *G = dyn_cast_or_null<GlobalObject>(
              M.getNamedValue(Name.getAsString().value_or("")));
          G && G->hasExternalLinkage() && !G->isDeclaration())
        Found.insert(G);
  }
  return Found;
}

/// These are there to replace a weak default, and of two weak definitions the
/// linker would take the first.
bool mayReplaceDefault(const GlobalObject &G) {
  const StringRef Name = G.getName();
  const auto *F = dyn_cast<llvm::Function>(&G);
  return Name.starts_with("mask_") || Name == "main" ||
         (F && (F->hasFnAttribute("interrupt") || Name.ends_with("_Handler") ||
                Name.ends_with("_IRQHandler")));
}

void addCallers(Functions &Set) {
  for (size_t Next = 0; Next < Set.size(); ++Next)
    for (User *By : Set[Next]->users())
      if (auto *I = dyn_cast<Instruction>(By))
        Set.insert(I->getFunction());
}

/// The functions that may read and write a variable, by themselves or by calls.
struct Accessors {
  Functions Readers, Writers;

  explicit Accessors(GlobalVariable &G) {
    follow(G);
    addCallers(Readers);
    addCallers(Writers);
  }

private:
  void follow(Value &Address) {
    for (const Use &U : Address.uses()) {
      auto *I = dyn_cast<Instruction>(U.getUser());
      if (isa<GEPOperator>(U.getUser()) || (I && Annotation::of(*I))) {
        follow(*U.getUser());
        continue;
      }
      if (I && !(isa<StoreInst>(I) && U.getOperandNo() == 1))
        Readers.insert(I->getFunction());
      if (I && !isa<LoadInst>(I))
        Writers.insert(I->getFunction());
    }
  }
};

bool isMutableStatic(const GlobalValue *G) {
  const auto *Variable = dyn_cast_or_null<GlobalVariable>(G);
  return Variable && Variable->hasLocalLinkage() && !Variable->isConstant();
}

/// Whether a constant holds the address of a static variable.
bool leadsToStatic(const Constant &C, SmallPtrSetImpl<const Constant *> &Seen) {
  if (!Seen.insert(&C).second)
    return false;
  if (const auto *G = dyn_cast<GlobalValue>(&C)) {
    const auto *Data = dyn_cast<GlobalVariable>(G);
    if (G->hasInternalLinkage() || !Data || !Data->isConstant())
      return Data && G->hasInternalLinkage();
  }
  return any_of(C.operand_values(), [&](const Value *Part) {
    return isa<Constant>(Part) && leadsToStatic(*cast<Constant>(Part), Seen);
  });
}

/// Masked code knows the statics that such a table leads to by their addresses,
/// so it must go on reading this copy. Only the name yields.
void yieldNameOnly(GlobalVariable &Table) {
  GlobalAlias *Name =
      GlobalAlias::create(GlobalValue::WeakAnyLinkage, "", &Table);
  Name->takeName(&Table);
  Name->setVisibility(Table.getVisibility());
  Name->setDSOLocal(Table.isDSOLocal());
  Table.setName(Name->getName() + ".own");
  Table.setLinkage(GlobalValue::InternalLinkage);
}

class LibrarySymbols {
public:
  LibrarySymbols(Module &M, const Marks &Found, ArrayRef<MaskedEntry> Entries,
                 const DenseSet<llvm::Function *> &Reached);

  void yield(GlobalObject &G);

private:
  void tieTo(GlobalVariable &Static, const Accessors &Of);

  const Marks &Found;
  const DenseSet<llvm::Function *> &Reached;
  /// Another build of these would run unmasked.
  Functions CallEntries;
  Functions UseStatics;
  /// Each speaks with masked code through that static variable.
  DenseMap<const llvm::Function *, const GlobalVariable *> Tied;
  SmallPtrSet<const GlobalValue *, 8> Kept;
};

} // namespace

LibrarySymbols::LibrarySymbols(Module &M, const Marks &Found,
                               ArrayRef<MaskedEntry> Entries,
                               const DenseSet<llvm::Function *> &Reached)
    : Found(Found), Reached(Reached) {
  SmallVector<GlobalValue *> Used;
  collectUsedGlobalVariables(M, Used, false);
  collectUsedGlobalVariables(M, Used, true);
  Kept.insert(Used.begin(), Used.end());
  DenseSet<const GlobalValue *> InMaskedCode;
  for (const MaskedEntry &E : Entries) {
    CallEntries.insert(E.Source->Source);
    InMaskedCode.insert(E.Symbols.begin(), E.Symbols.end());
  }
  addCallers(CallEntries);
  for (GlobalVariable &G : M.globals()) {
    if (!isMutableStatic(&G))
      continue;
    const Accessors Of(G);
    UseStatics.set_union(Of.Readers);
    UseStatics.set_union(Of.Writers);
    if (InMaskedCode.contains(&G))
      tieTo(G, Of);
  }
}

/// Each build has its own copy of a static variable. That is harmless if each
/// looks after its own, as with a table that is filled on first use. It is not
/// for a function that sets the variable for masked code, or reports it.
void LibrarySymbols::tieTo(GlobalVariable &Static, const Accessors &Of) {
  const bool EntriesWrite = any_of(
      Of.Writers, [&](llvm::Function *F) { return Reached.contains(F); });
  if (Of.Writers.empty() ||
      (EntriesWrite && Static.getValueType()->isArrayTy()))
    return;
  for (llvm::Function *F :
       concat<llvm::Function *const>(Of.Readers, Of.Writers))
    if (EntriesWrite ? Of.Readers.contains(F) != Of.Writers.contains(F)
                     : Of.Writers.contains(F))
      Tied.try_emplace(F, &Static);
}

void LibrarySymbols::yield(GlobalObject &G) {
  if (Kept.contains(&G) || mayReplaceDefault(G))
    return;
  if (auto *Data = dyn_cast<GlobalVariable>(&G)) {
    SmallPtrSet<const Constant *, 16> Seen;
    if (Data->isConstant() && leadsToStatic(*Data, Seen))
      yieldNameOnly(*Data);
    else if (!Found.Globals.count(Data))
      G.setLinkage(Data->isConstant() ? GlobalValue::WeakODRLinkage
                                      : GlobalValue::WeakAnyLinkage);
    return;
  }
  auto &F = cast<llvm::Function>(G);
  if (const GlobalVariable *Static = Tied.lookup(&F)) {
    OptimizationRemarkMissed Remark("mask", "StrongSymbol", &F);
    Remark << "'" << F.getName()
           << "' cannot yield to the library's ordinary build, since it shares "
              "the static variable '"
           << Static->getName() << "' with masked code";
    F.getContext().diagnose(Remark);
  } else if (!CallEntries.contains(&F)) {
    // LLVM may inline one of the second kind, with this copy's statics.
    F.setLinkage(UseStatics.contains(&F) ? GlobalValue::WeakAnyLinkage
                                         : GlobalValue::WeakODRLinkage);
  }
}

void yieldLibrarySymbols(Module &M, const Marks &Found,
                         ArrayRef<MaskedEntry> Entries,
                         const DenseSet<llvm::Function *> &Reached) {
  if (Entries.empty() || !Triple(M.getTargetTriple()).isOSBinFormatELF())
    return;
  LibrarySymbols Symbols(M, Found, Entries, Reached);
  for (GlobalObject *G : libraryDefinitions(M))
    Symbols.yield(*G);
}

} // namespace maskpass
