//===- Fields.h - What the fields of a secret allow an access -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_FIELDS_H
#define MASKPASS_LIB_FRONTEND_MEMORY_FIELDS_H

#include "Memory/Accessor.h"
#include "Memory/Promotions.h"

#include "llvm/ADT/SetVector.h"

namespace maskpass {

/// Applies the source's types to the memory of one function (Fields.cpp), and
/// follows the pointers in secret structs (PointerFields.cpp).
class Fields : Workbench {
public:
  Fields(const Workbench &Bench, Footprints &Places, Accessor &Accesses)
      : Workbench(Bench), Places(Places), Accesses(Accesses) {}

  /// P, after what an annotation says of it.
  Pointer annotated(Pointer P, const Annotation &A);
  /// Before a pointer is loaded from, or stored at, P.
  void expectPointer(const Pointer &P);
  /// The same, for a load, which goes through the result.
  PointerId toPointerField(PointerId Id);
  /// Before Bytes are copied from From, or filled if that is null.
  void checkWhole(const Pointer &To, const Pointer *From, uint32_t Bytes,
                  unsigned Align);

  /// Whether these bytes are known to mix public and secret fields.
  bool hasFields(const Pointer &P, uint32_t Bytes);

  /// As the Accessor's, with the pointer fields among the bytes.
  Datum load(PointerId From, unsigned Bytes, Manner How);
  void store(PointerId To, const Datum &Value, unsigned Bytes, Manner How);

  /// Adds a target for each MASK_SECRET_POINTER of the module, and an object
  /// for each allocation that holds secrets.
  void addTargets();
  /// At the end: refuses writes that would mask fields which only other entries
  /// know to be public.
  void checkOpaqueTargets();
  /// A new block holds the struct of its size that other code finds there.
  void expectStruct(const Pointer &Block, uint32_t Bytes);
  ObjectId blockOf(const CallSite &Site) const { return Blocks.lookup(&Site); }
  /// The pointer that a loaded number is, with the field that it came from.
  Pointer withOrigin(Pointer P, ValueId Loaded);
  /// The pointer that a load from P gave as Value.
  Datum loadedPointer(const Pointer &P, const Datum &Value);

  /// Adds the fields of a Secret to its parameter, and any targets to Targets.
  void describe(ObjectId Id, Parameter &Described,
                llvm::SmallVectorImpl<ObjectId> &Targets, unsigned FirstTarget);

private:
  /// Of the objects that P may point into, those with marks.
  llvm::SmallVector<ObjectId, 2> secretsOf(const Pointer &P) const;
  void place(const Pointer &At, int64_t Back, const SourceType &T,
             const Layout &L);
  void nameField(Pointer &P, const SourceType &T, const SourceType::Field &F,
                 const Layout &L);
  void enterLane(Pointer &P, const SourceType &T, const SourceType::Field &F);
  void refuseUnmarked(const Pointer &P, const Layout &L, uint64_t Begin,
                      uint64_t Bytes);
  void refuseUntyped(ObjectId Id, const llvm::Twine &Need);
  /// The secrets that P is the start of, and that are not declared as structs.
  llvm::SmallVector<ObjectId, 2> untypedAt(const Pointer &P) const;
  void doubtStruct(ObjectId Id, const SourceType &T);
  void doubtCopy(const Pointer &P, const Pointer &Other, uint32_t Bytes);
  std::string nameOf(ObjectId Id, const Link &Field) const;

  void addBlock(CallSite &Site);
  void keepBlocks(const Pointer &Target, const Link &Field);
  Word settled(Word Loaded);
  const Link *linkAt(const Pointer &P);
  bool hasLinks(const Pointer &P) const;
  void noteOrigins(const Pointer &P, const Datum &Value, unsigned Bytes);
  Datum loadSecretPointer(const Pointer &P, const Link &Field, Manner How);
  void storeSecretPointer(const Pointer &P, const Link &Field,
                          llvm::ArrayRef<Word> Value, Manner How);

  Footprints &Places;
  Accessor &Accesses;
  llvm::DenseMap<const MemberMark *, ObjectId> TargetOf;
  llvm::DenseMap<const CallSite *, ObjectId> Blocks;
  /// A secret, and a target that the entry has pointed at it.
  llvm::SmallSetVector<std::pair<ObjectId, ObjectId>, 2> Bound;
};

} // namespace maskpass

#endif
