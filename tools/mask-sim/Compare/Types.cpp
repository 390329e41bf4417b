//===- Types.cpp - What debug information says of C types -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Types.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

namespace maskpass::sim::compare {
namespace {

bool isPointer(const DIType *T) {
  return T && (T->getTag() == dwarf::DW_TAG_pointer_type ||
               T->getTag() == dwarf::DW_TAG_reference_type ||
               T->getTag() == dwarf::DW_TAG_rvalue_reference_type);
}

const DIType *elementOf(const DIType *T) {
  return T && T->getTag() == dwarf::DW_TAG_array_type
             ? bare(cast<DICompositeType>(T)->getBaseType())
             : nullptr;
}

SmallVector<const DIDerivedType *> membersOf(const DIType *T) {
  SmallVector<const DIDerivedType *> Members;
  if (isRecord(T))
    for (const DINode *Node : cast<DICompositeType>(bare(T))->getElements())
      if (const auto *Member = dyn_cast<DIDerivedType>(Node);
          Member && !Member->isStaticMember() &&
          (Member->getTag() == dwarf::DW_TAG_member ||
           Member->getTag() == dwarf::DW_TAG_inheritance))
        Members.push_back(Member);
  return Members;
}

void classify(const DIType *T, TypedField &F) {
  if (isPointer(T)) {
    F.Pointee = pointeeOf(T);
    F.What = isa_and_nonnull<DISubroutineType>(F.Pointee) ? Field::Callback
                                                          : Field::Pointer;
    F.Public = true;
  } else if (const auto *Basic = dyn_cast<DIBasicType>(T)) {
    if (Basic->getEncoding() == dwarf::DW_ATE_boolean)
      F.What = Field::Bool;
    else if (Basic->getEncoding() == dwarf::DW_ATE_float && F.Bytes >= 4)
      F.What = Field::Float;
  } else if (T->getTag() == dwarf::DW_TAG_enumeration_type) {
    for (const DINode *Node : cast<DICompositeType>(T)->getElements())
      if (const auto *Constant = dyn_cast<DIEnumerator>(Node))
        F.Choices.push_back(Constant->getValue().getLimitedValue());
  }
}

/// Here has the name, offset, count and mark.
void collect(const DIType *T, TypedField Here, std::vector<TypedField> &Out) {
  T = bare(T);
  Here.Bytes = bytesOf(T);
  if (!Here.Bytes || !Here.Count)
    return;
  if (const DIType *Element = elementOf(T)) {
    Here.Count *= Here.Bytes / std::max(bytesOf(Element), 1u);
    return collect(Element, Here, Out);
  }
  if (!isRecord(T) && !isPointer(T)) {
    classify(T, Here);
    if (Here.Bytes <= 8)
      Out.push_back(Here);
    return;
  }
  for (uint32_t I = 0; I < Here.Count; ++I) {
    TypedField One = Here;
    One.Count = 1;
    One.Offset += I * Here.Bytes;
    if (Here.Count > 1)
      One.Name += "[" + std::to_string(I) + "]";
    if (isPointer(T)) {
      classify(T, One);
      Out.push_back(One);
    }
    if (T->getTag() == dwarf::DW_TAG_union_type)
      continue;
    for (const DIDerivedType *Member : membersOf(T)) {
      TypedField Inner = One;
      Inner.Offset += Member->getOffsetInBits() / 8;
      Inner.Public |= hasTag(Member, PublicTag);
      if (!Member->getName().empty())
        Inner.Name += "." + Member->getName().str();
      if (!Member->isBitField())
        collect(Member->getBaseType(), Inner, Out);
    }
  }
}

} // namespace

const DIType *bare(const DIType *T) {
  while (isa_and_nonnull<DIDerivedType>(T) && !isPointer(T) &&
         T->getTag() != dwarf::DW_TAG_ptr_to_member_type)
    T = cast<DIDerivedType>(T)->getBaseType();
  return T;
}

const DIType *pointeeOf(const DIType *T) {
  T = bare(T);
  return isPointer(T) ? bare(cast<DIDerivedType>(T)->getBaseType()) : nullptr;
}

uint32_t bytesOf(const DIType *T) {
  T = bare(T);
  return isPointer(T) ? 4 : T ? divideCeil(T->getSizeInBits(), 8) : 0;
}

bool isRecord(const DIType *T) {
  T = bare(T);
  return T && (T->getTag() == dwarf::DW_TAG_structure_type ||
               T->getTag() == dwarf::DW_TAG_class_type ||
               T->getTag() == dwarf::DW_TAG_union_type);
}

bool startsWith(const DIType *Outer, const DIType *Part) {
  return any_of(membersOf(Outer), [&](const DIDerivedType *Member) {
    return Member->getOffsetInBits() == 0 &&
           (bare(Member) == bare(Part) || startsWith(Member, Part));
  });
}

bool endsInFlexibleArray(const DIType *T) {
  const auto Members = membersOf(T);
  return !Members.empty() && !bytesOf(Members.back()) &&
         elementOf(bare(Members.back()));
}

bool hasTag(const DINode *Node, StringRef Tag) {
  const auto *Member = dyn_cast_or_null<DIDerivedType>(Node);
  const auto *Code = dyn_cast_or_null<DISubprogram>(Node);
  const auto *Tags =
      dyn_cast_or_null<MDNode>(Member ? Member->getRawAnnotations()
                               : Code ? Code->getRawAnnotations()
                                      : nullptr);
  return Tags && any_of(Tags->operands(), [&](const MDOperand &Pair) {
           return cast<MDNode>(Pair)->getOperand(1).equalsStr(Tag);
         });
}

bool mentionsPublicFields(const DIType *T) {
  SmallVector<const DIType *> Work = {T};
  SmallPtrSet<const DIType *, 16> Seen;
  while (!Work.empty()) {
    T = bare(Work.pop_back_val());
    if (!T || !Seen.insert(T).second)
      continue;
    if (isPointer(pointeeOf(T)) || isPointer(elementOf(T)))
      return true;
    Work.append({pointeeOf(T), elementOf(T)});
    for (const DIDerivedType *Member : membersOf(T)) {
      if (hasTag(Member, PublicTag) || isPointer(bare(Member)))
        return true;
      Work.push_back(Member);
    }
  }
  return false;
}

std::vector<TypedField> fieldsOf(const DIType *T, uint32_t Count) {
  std::vector<TypedField> Fields;
  TypedField Whole;
  Whole.Count = Count;
  collect(T, Whole, Fields);
  return Fields;
}

} // namespace maskpass::sim::compare
