//===- PlainBuilder.h - LLVM IR with ifs and loops ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PLUGIN_DROPIN_PLAINBUILDER_H
#define MASKPASS_LIB_PLUGIN_DROPIN_PLAINBUILDER_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace maskpass::dropin {

class PlainBuilder : public llvm::IRBuilder<> {
public:
  using Value = llvm::Value;

  /// Starts the body of F.
  explicit PlainBuilder(llvm::Function &F);

  llvm::BasicBlock *addBlock();
  /// Stack memory, wherever the builder stands.
  llvm::AllocaInst *local(llvm::Type *T, unsigned Alignment = 8);
  llvm::AllocaInst *localBytes(uint64_t Bytes, unsigned Alignment = 8);
  llvm::IntegerType *sizeType();
  Value *size(int64_t Number);
  Value *number(Value *Pointer) { return CreatePtrToInt(Pointer, sizeType()); }

  void ifThen(Value *Test, llvm::function_ref<void()> Body);
  void trapIf(Value *Test);
  /// For each index in [Begin, End), which must not be empty.
  void repeat(Value *Begin, Value *End, llvm::function_ref<void(Value *)> Body);
  void repeat(uint32_t Begin, uint32_t End,
              llvm::function_ref<void(Value *)> Body);

  // Volatile, so that LLVM neither drops a wipe nor calls the C library.
  Value *load(llvm::Type *T, Value *Array, Value *Index);
  Value *loadByte(Value *Array, Value *Index);
  void store(Value *V, Value *Array, Value *Index);
  void clearWords(Value *Array, uint32_t Words);

private:
  llvm::Function &F;
  llvm::BasicBlock *Trap = nullptr;
};

/// A local function for the target of Like.
llvm::Function &addFunction(llvm::Function &Like, const llvm::Twine &Name,
                            llvm::Type *Result,
                            llvm::ArrayRef<llvm::Type *> Params);

} // namespace maskpass::dropin

#endif
