//===- ObjectTable.cpp - The objects of one function ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ObjectTable.h"

#include "llvm/IR/Function.h"
#include "llvm/IR/GlobalVariable.h"

using namespace llvm;

namespace maskpass {

ObjectId ObjectTable::add(Object O) {
  O.Large |= O.Dereferenceable > Object::LargestInValues;
  O.Born = ++Clock;
  if (O.What == Object::Secret) {
    O.Map = &W.Try.Strategy.FieldMaps
                 .try_emplace(O.Key, O.Declared, O.Dereferenceable,
                              O.Size != Object::Unbounded, W.Try.Facts.Shapes)
                 .first->second;
    if (O.Map->endlessPeriod())
      O.CachedEnd = O.Map->knownEnd();
    if (O.Declared && O.Declared->isRecord())
      O.Type = O.Declared;
    if (O.Declared && W.Try.Facts.Shapes.of(O.Declared->innermost()).IsTooLarge)
      W.Try.fail(O.Mark, "a struct with public fields or pointers may have at "
                         "most 16 MiB; split it");
  }
  Objects.push_back(std::move(O));
  Aliases.grow(Objects.size());
  const ObjectId Id = Objects.size() - 1;
  if (Objects[Id].What == Object::Secret)
    Secrets.push_back(Id);
  if (!Objects[Id].isTracked())
    alias(Id, Elsewhere);
  return Id;
}

ObjectId ObjectTable::makeLocal(uint32_t Size) {
  Object O;
  O.What = Object::Local;
  O.Size = Size;
  O.Stride = FrameStride;
  return add(std::move(O));
}

ObjectId ObjectTable::objectOf(GlobalValue &G) {
  if (const auto Found = Globals.find(&G); Found != Globals.end())
    return Found->second;
  ModuleFacts &Facts = W.Try.Facts;
  Object O;
  O.Name = G.getName();
  O.Global = &G;
  auto *Data = dyn_cast<GlobalVariable>(&G);
  if (Data && Data->hasDefinitiveInitializer())
    O.Size = Facts.DL.getTypeAllocSize(Data->getValueType());
  if (G.isThreadLocal())
    W.fail("masked code cannot use the thread-local " + quoted(O.Name) +
           "; pass it as a parameter");
  if (const auto *Mark = Facts.Found.Globals.find(Data);
      Mark != Facts.Found.Globals.end()) {
    O.What = Object::Secret;
    O.Size = O.Dereferenceable =
        Facts.DL.getTypeAllocSize(Data->getValueType());
    O.Key = Data;
    O.Declared = Mark->second.Declared;
    O.Mark = W.Try.locate(Mark->second.Site);
    W.Try.MarkNames[O.Mark] = O.Name;
  } else if (isa<llvm::Function>(G) || (Data && Facts.isNeverWritten(*Data))) {
    O.What = Object::Constant;
  }
  return Globals[&G] = add(std::move(O));
}

bool ObjectTable::isPublicField(ObjectId Id, uint32_t Offset) const {
  const FieldMap *Map = Objects[Id].Map;
  return Map && !Map->isPlain() && isPublic(Map->at(Offset));
}

bool ObjectTable::mayAlias(ObjectId A, ObjectId C) const {
  const Object &X = Objects[A], &Y = Objects[C];
  if (A == C || X.What != Object::Secret || Y.What != Object::Secret)
    return false;
  // No field keeps such a block, so nothing else leads to it.
  if (X.Block || Y.Block)
    return false;
  return X.IsFloating || Y.IsFloating ||
         !(X.Restrict || Y.Restrict || (X.Global && Y.Global));
}

} // namespace maskpass
