//===- Body.cpp - The masked code of an entry, in its module --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Body.h"
#include "DebugLines.h"
#include "Platform.h"

#include "maskpass/CodeGen/Portable.h"
#include "maskpass/CodeGen/Thumb2.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace maskpass {

Expected<llvm::Function *> emitBody(Module &M, MaskedEntry &E,
                                    bool IsCheckedCopy) {
  Program &P = E.Code;
  const llvm::Function &Source = *E.Source->Source;
  if (!P.Machine.Thumb2)
    return emitPortable(P, M, Source);
  if (IsCheckedCopy || Source.hasLocalLinkage())
    for (Function &F : P.Functions)
      F.Name += uniqueSuffix(M);
  Expected<Platform> Conventions = platformOf(E);
  if (!Conventions)
    return Conventions.takeError();
  Expected<ThumbCode> Code = emitThumb(P, *Conventions);
  if (!Code)
    return Code.takeError();
  M.appendModuleInlineAsm(Code->Assembly);
  if (!IsCheckedCopy)
    M.appendModuleInlineAsm(debugLinesAssembly(E, Code->Lines));
  E.StackBytes = Code->StackBytes;
  E.Frames = std::move(Code->Frames);

  Type *Word = Type::getInt32Ty(M.getContext());
  const SmallVector<Type *> Words(P.Functions[0].Blocks[0].Params.size(), Word);
  llvm::Function *Body = llvm::Function::Create(
      FunctionType::get(Word, Words, false), GlobalValue::ExternalLinkage,
      P.Functions[0].Name, M);
  Body->setDSOLocal(true);
  Body->setDoesNotThrow();
  return Body;
}

} // namespace maskpass
