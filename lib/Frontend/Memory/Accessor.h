//===- Accessor.h - Loads and stores through pointers ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_ACCESSOR_H
#define MASKPASS_LIB_FRONTEND_MEMORY_ACCESSOR_H

#include "Memory/FieldRules.h"
#include "Memory/TableLookups.h"

namespace maskpass {

/// Sends each access to the cache, a constant, a table or the real memory.
class Accessor : Workbench {
public:
  Accessor(const Workbench &Bench, ConstantReader &Constants,
           Footprints &Places)
      : Workbench(Bench), Constants(Constants), Places(Places),
        Rules(Bench, Places), Tables(Bench, Constants) {}

  Datum load(PointerId From, unsigned Bytes, Manner How);
  void store(PointerId To, const Datum &Value, unsigned Bytes, Manner How);
  /// The pointer at P in one share of a secret, past the cache.
  Datum loadInShare(const Pointer &P, unsigned Share, Manner How);
  void storeInShare(const Pointer &P, unsigned Share, const Datum &Value,
                    Manner How);

  /// Gives a new local its companions, if it has been found to need them.
  void addMirror(ObjectId Id);
  /// What a field that is marked public holds, where IsValid is 1.
  struct Reflection {
    Datum Value;
    ValueId IsValid;
  };
  /// For such a field of a local that load() gave as a secret.
  std::optional<Reflection> loadMirrored(const Pointer &P, unsigned Bytes,
                                         Manner How);

private:
  Pointer companionOf(const Pointer &P, bool Taint);
  void mirrorStore(const Pointer &P, Word Value, unsigned Bytes, Manner How);
  bool storeAmongPointers(const Pointer &P, Word Value, unsigned Bytes);
  Word loadWord(const Pointer &P, unsigned Bytes, Manner How);
  Word loadAnywhere(const Pointer &P, unsigned Bytes, Manner How);
  std::optional<Word> loadAmongPointers(const Pointer &P, unsigned Bytes);
  void storeWord(const Pointer &P, Word Value, unsigned Bytes, Manner How);
  void storeAnywhere(const Pointer &P, Word Value, unsigned Bytes, Manner How);
  bool clobber(const Pointer &P, ObjectId Id, ValueId Value, unsigned Bytes);
  void refuseSecretIn(ObjectId Id, ValueId Value);

  ConstantReader &Constants;
  Footprints &Places;
  FieldRules Rules;
  TableLookups Tables;
};

} // namespace maskpass

#endif
