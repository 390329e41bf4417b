//===- ObjectTable.h - The objects of one function ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_OBJECTTABLE_H
#define MASKPASS_LIB_FRONTEND_MEMORY_OBJECTTABLE_H

#include "Memory/Objects.h"
#include "Values/Workspace.h"

#include "llvm/ADT/IntEqClasses.h"

#include <deque>

namespace maskpass {

/// Public memory that has no name.
constexpr ObjectId Elsewhere = 0;

/// What holds of each object on every path, and which may overlap.
class ObjectTable {
public:
  explicit ObjectTable(Workspace &W) : W(W) { add({}); }

  ObjectId add(Object O);
  ObjectId makeLocal(uint32_t Size);
  ObjectId objectOf(llvm::GlobalValue &G);

  Object &operator[](ObjectId Id) { return Objects[Id]; }
  const Object &operator[](ObjectId Id) const { return Objects[Id]; }
  size_t size() const { return Objects.size(); }
  auto begin() const { return Objects.begin(); }
  auto end() const { return Objects.end(); }
  llvm::ArrayRef<ObjectId> secrets() const { return Secrets; }

  bool isPublicField(ObjectId Id, uint32_t Offset) const;
  /// Whether two different Secret objects may be the same memory.
  bool mayAlias(ObjectId A, ObjectId C) const;
  /// Accesses to the two objects may overlap from now on.
  void alias(ObjectId A, ObjectId C) { Aliases.join(A, C); }
  /// The same for all objects that are joined so.
  ObjectId regionOf(ObjectId Id) const { return Aliases.findLeader(Id); }

  /// Stands for the stride of the frame until that is laid out.
  ValueId FrameStride = NoValue;
  /// Counts the births and deaths of objects.
  uint32_t Clock = 0;

private:
  Workspace &W;
  std::deque<Object> Objects;
  llvm::IntEqClasses Aliases;
  llvm::SmallVector<ObjectId> Secrets;
  llvm::DenseMap<const llvm::GlobalValue *, ObjectId> Globals;
};

} // namespace maskpass

#endif
