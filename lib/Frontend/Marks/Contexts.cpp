//===- Contexts.cpp - The layouts that MASK_CONTEXT exports ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A caller has no plugin, so it learns from a table which bytes of a
/// struct are masked. With `used` public and `keys` a MASK_SECRET_POINTER,
///
///   struct { uint8_t block[16]; uint32_t used; struct keys *keys; }
///
/// gives its size, 24, and the runs 4*16 + 0, 4*20 + 1 and 4*24 + 2.

#include "maskpass/Frontend/Contexts.h"
#include "Marks/Layout.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace maskpass {
namespace {

enum RunKind : uint32_t { SecretRun, PublicRun, PointerRun };

std::vector<uint32_t> tableOf(const Layout &L) {
  std::vector<uint32_t> Words = {uint32_t(L.Bytes.size())};
  for (auto [At, Byte] : enumerate(L.Bytes)) {
    const RunKind Kind = Byte == ByteKind::SecretPointer ? PointerRun
                         : isPublic(Byte)                ? PublicRun
                                                         : SecretRun;
    if (At && Words.back() % 4 == Kind)
      Words.pop_back();
    Words.push_back(4 * (At + 1) + Kind);
  }
  return Words;
}

const char *obstacleIn(const ContextMark &Context, const SourceTypes &Types) {
  if (any_of(Types.Contexts, [&](const ContextMark &Other) {
        return Other.Name == Context.Name && Other.Type != Context.Type;
      }))
    return "names two types; give each a name of its own";
  Layouts Shapes;
  const Layout &L = Shapes.of(*Context.Type);
  if (Context.Type->Size > Layout::Largest)
    return "may have at most 16 MiB; split it";
  if (L.IsOpenEnded)
    return "ends in a flexible array, whose length is not known; share that "
           "struct field by field";
  if (L.has(0, L.Bytes.size(), ByteKind::MaybeAddress, ByteKind::MaybePublic))
    return "has a union whose members disagree on which bytes are public; "
           "declare a context for each member";
  return nullptr;
}

} // namespace

void checkContexts(Marks &Found) {
  for (const ContextMark &Context : Found.Types->Contexts)
    if (const char *Why = obstacleIn(Context, *Found.Types))
      Found.Problems.push_back({nullptr, Context.Site,
                                "MASK_CONTEXT '" + Context.Name + "' " + Why});
}

void defineContextLayouts(Module &M, const Marks &Found) {
  // A file without entries may lack some of the marks.
  if (Found.Entries.empty())
    return;
  Layouts Shapes;
  for (const ContextMark &Context : Found.Types->Contexts) {
    const std::string Name = "maskpass_layout_" + Context.Name;
    GlobalVariable *Declared = M.getNamedGlobal(Name);
    if (Declared && !Declared->isDeclaration())
      continue;
    Constant *Words = ConstantDataArray::get(
        M.getContext(), ArrayRef(tableOf(Shapes.of(*Context.Type))));
    // Each masked file that includes the header has the same table.
    auto *Table = new GlobalVariable(M, Words->getType(), true,
                                     GlobalValue::WeakODRLinkage, Words, Name);
    Table->setAlignment(Align(4));
    if (Declared) {
      Table->takeName(Declared);
      Declared->replaceAllUsesWith(Table);
      Declared->eraseFromParent();
    }
  }
}

} // namespace maskpass
