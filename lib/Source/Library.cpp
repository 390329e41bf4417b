//===- Library.cpp - The definitions that come from a library -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Library.h"
#include "TypeWriter.h"

#include "maskpass/Frontend/AnnotationTexts.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/Mangle.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace maskpass {

static void collectDefinitions(const DeclContext &Scope,
                               std::vector<const NamedDecl *> &Found) {
  for (const Decl *D : Scope.decls()) {
    if (isa<LinkageSpecDecl, NamespaceDecl>(D))
      collectDefinitions(*cast<DeclContext>(D), Found);
    const auto *F = dyn_cast<FunctionDecl>(D);
    const auto *Variable = dyn_cast<VarDecl>(D);
    if (((F && F->doesThisDeclarationHaveABody()) ||
         (Variable && Variable->isThisDeclarationADefinition() !=
                          VarDecl::DeclarationOnly)) &&
        !D->isTemplated())
      Found.push_back(cast<NamedDecl>(D));
  }
}

llvm::json::Array librarySymbols(ASTContext &Context) {
  const SourceManager &Sources = Context.getSourceManager();
  auto FileOf = [&](const Decl &D) {
    return Sources.getFileID(Sources.getExpansionLoc(D.getLocation()));
  };
  std::vector<const NamedDecl *> Definitions;
  collectDefinitions(*Context.getTranslationUnitDecl(), Definitions);
  llvm::DenseSet<FileID> Own;
  for (const NamedDecl *D : Definitions)
    if (hasAnnotation(*D, EntryMark)) {
      Own.insert(FileOf(*D));
      Own.insert(Sources.getMainFileID());
    }
  llvm::json::Array Names;
  ASTNameGenerator Mangler(Context);
  for (const NamedDecl *D : Definitions)
    if (D->isExternallyVisible() && !Own.contains(FileOf(*D)))
      for (std::string &Name : isa<CXXMethodDecl>(D)
                                   ? Mangler.getAllManglings(D)
                                   : std::vector{Mangler.getName(D)})
        if (llvm::json::isUTF8(Name))
          Names.push_back(std::move(Name));
  return Names;
}

} // namespace maskpass
