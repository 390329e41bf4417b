//===- Parse.cpp - The Clang plugin, and a second parse with it -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Parse.h"
#include "Annotator.h"
#include "FrontendCompat.h"

#include "clang/AST/DeclGroup.h"
#include "clang/Basic/Version.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"

using namespace clang;

namespace maskpass {
namespace {

class AnnotateAction : public PluginASTAction {
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    // A precompiled header must not keep notes whose table is lost.
    if (!llvm::is_contained({frontend::EmitAssembly, frontend::EmitBC,
                             frontend::EmitLLVM, frontend::EmitLLVMOnly,
                             frontend::EmitCodeGenOnly, frontend::EmitObj},
                            Compiler.getFrontendOpts().ProgramAction))
      return std::make_unique<ASTConsumer>();
    return createAnnotator([&Compiler](Decl *D) {
      Compiler.getASTConsumer().HandleTopLevelDecl(DeclGroupRef(D));
    });
  }
  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

using Registration = FrontendPluginRegistry::Add<AnnotateAction>;
const std::unique_ptr<Registration> Registered =
    isInsideClang() ? std::make_unique<Registration>(
                          "maskpass", "gives MaskPass the types of the source")
                    : nullptr;

/// Stops at the IR, since the back end is already running.
class GenerateAction : public ASTFrontendAction {
public:
  explicit GenerateAction(llvm::LLVMContext &Context) : Context(Context) {}

  std::unique_ptr<llvm::Module> Result;

private:
  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef File) override {
    std::unique_ptr<CodeGenerator> Made(CreateLLVMCodeGen(
        Compiler.getDiagnostics(), File, &Compiler.getVirtualFileSystem(),
        Compiler.getHeaderSearchOpts(), Compiler.getPreprocessorOpts(),
        Compiler.getCodeGenOpts(), Context));
    Generator = Made.get();
    return Made;
  }

  void EndSourceFileAction() override {
    if (Generator && !getCompilerInstance().getDiagnostics().hasErrorOccurred())
      Result = std::unique_ptr<llvm::Module>(Generator->ReleaseModule());
  }

  llvm::LLVMContext &Context;
  CodeGenerator *Generator = nullptr;
};

std::shared_ptr<CompilerInvocation>
invocationOf(ArrayRef<std::string> Command) {
  SmallVector<const char *> Words;
  for (const std::string &Word : Command)
    Words.push_back(Word.c_str());
  auto Invocation = std::make_shared<CompilerInvocation>();
  const auto Quiet =
      compat::silentCompiler(std::make_shared<CompilerInvocation>());
  if (Command.size() > 1 && Command[1] == "-cc1") {
    CompilerInvocation::CreateFromArgs(*Invocation,
                                       ArrayRef(Words).drop_front(2),
                                       Quiet->getDiagnostics(), Words[0]);
    return Invocation;
  }
  CreateInvocationOptions Options;
  Options.Diags = &Quiet->getDiagnostics();
  // This takes the first of several inputs.
  Options.RecoverOnError = Options.ProbePrecompiled = true;
  return createInvocation(Words, Options);
}

/// The first parse has already printed and written all of this.
void silence(CompilerInvocation &Invocation) {
  DiagnosticOptions &Diagnostics = Invocation.getDiagnosticOpts();
  Diagnostics.IgnoreWarnings = true;
  Diagnostics.VerifyDiagnostics = Diagnostics.ShowCarets = false;
  Diagnostics.DiagnosticLogFile = Diagnostics.DiagnosticSerializationFile = "";
  Invocation.getDependencyOutputOpts() = {};
  Invocation.getHeaderSearchOpts().Verbose = false;
  Invocation.getCodeGenOpts().CoverageMapping = false;
  Invocation.getCodeGenOpts().TimePasses = false;
  FrontendOptions &Frontend = Invocation.getFrontendOpts();
  Frontend.ProgramAction = frontend::EmitLLVMOnly;
  Frontend.DisableFree = Frontend.ShowStats = false;
  Frontend.StatsFile.clear();
}

} // namespace

bool isInsideClang() {
  // The build makes Clang's symbols weak, which the compiler must not foresee.
  std::string (*const volatile Symbol)() = getClangFullVersion;
  return Symbol != nullptr;
}

std::unique_ptr<llvm::Module> parse(ArrayRef<std::string> Command,
                                    llvm::LLVMContext &Context) {
  const std::shared_ptr<CompilerInvocation> Invocation = invocationOf(Command);
  if (!Invocation || Invocation->getFrontendOpts().Inputs.size() != 1)
    return nullptr;
  const FrontendInputFile &Input = Invocation->getFrontendOpts().Inputs[0];
  if (Input.getKind().getLanguage() == Language::LLVM_IR ||
      Input.getFile() == "-" ||
      !llvm::sys::fs::is_regular_file(Input.getFile()))
    return nullptr;
  silence(*Invocation);
  Invocation->getCodeGenOpts().DiscardValueNames =
      Context.shouldDiscardValueNames();
  GenerateAction Action(Context);
  compat::silentCompiler(Invocation)->ExecuteAction(Action);
  return std::move(Action.Result);
}

} // namespace maskpass
