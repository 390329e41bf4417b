//===- SourceTypes.cpp - Reads the tables that lib/Source writes ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "SourceTypes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace maskpass {
namespace {

// In the order of SourceType::Kind.
constexpr StringRef KindNames[] = {"void",  "function", "scalar", "pointer",
                                   "array", "struct",   "union"};

std::string textAt(const json::Object &In, StringRef Key) {
  return In.getString(Key).value_or("").str();
}

MarkSite siteOf(const json::Object &In) {
  return {textAt(In, "file"), unsigned(In.getInteger("line").value_or(0))};
}

/// Flags the structs that lie between T and its member at Offset.
void markPath(const SourceType &T, uint64_t Offset, const SourceType &Member) {
  if (T.What == SourceType::Array && T.Element->Size)
    return markPath(*T.Element, Offset % T.Element->Size, Member);
  for (const SourceType::Field &F : T.Fields) {
    if (Offset < F.Offset || Offset > F.Offset + F.Type->Size ||
        F.Type == &Member || !F.Type->holds(Member))
      continue;
    const_cast<SourceType &>(F.Type->innermost()).IsMarkedFromOutside = true;
    markPath(*F.Type, Offset - F.Offset, Member);
  }
}

} // namespace

bool SourceType::holds(const SourceType &T) const {
  return this == &T || (What == Array && Element->holds(T)) ||
         any_of(Fields, [&](const Field &F) { return F.Type->holds(T); });
}

SourceTypes::SourceTypes(const Module &M, std::vector<MarkProblem> &Problems) {
  for (const Annotation &A : globalAnnotations(M)) {
    const auto [Kind, Text] = A.text().split(' ');
    if (Kind != TableNote)
      continue;
    const std::optional<json::Value> Table =
        expectedToOptional(json::parse(Text));
    if (!Table || !Table->getAsObject() ||
        !readTable(*Table->getAsObject(), Problems))
      Problems.push_back({nullptr,
                          {M.getModuleIdentifier(), 0},
                          "the types in this IR are damaged, or from another "
                          "version of MaskPass; compile its source again"});
  }
  for (const MemberMark &Member : Members)
    markPath(*Member.Owner, Member.Offset, *Member.Type);
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (const std::optional<Annotation> A = Annotation::of(I))
        if (const TypeNoteText Note = read(*A);
            Note.Type && Note.Kind == ConversionNote)
          const_cast<SourceType *>(Note.Type)->IsConvertedTo = true;
}

TypeNoteText SourceTypes::read(const Annotation &A) const {
  const auto [Kind, Words] = A.text().split(' ');
  if (!A.isTypeNote() || Kind == TableNote)
    return {};
  const auto [Key, Rest] = Words.split(' ');
  const auto Found = ByKey.find(Key);
  return {Kind, Found == ByKey.end() ? nullptr : &Found->second, Rest};
}

SourceType *SourceTypes::typeAt(const json::Object &In, StringRef Key) {
  const auto Found = ByKey.find(textAt(In, Key));
  return Found == ByKey.end() ? nullptr : &Found->second;
}

bool SourceTypes::readType(StringRef Key, const json::Value &Described) {
  const json::Object *Keys = Described.getAsObject();
  if (!Keys)
    return false;
  const StringRef *Kind = find(KindNames, textAt(*Keys, "kind"));
  const std::optional<int64_t> Size = Keys->getInteger("size");
  if (Kind == std::end(KindNames) || !Size)
    return false;
  SourceType &T = ByKey[Key];
  const bool IsNew = T.What == SourceType::Void;
  T.What = SourceType::Kind(Kind - KindNames);
  T.Size = *Size;
  T.Name = textAt(*Keys, "name");
  T.Element = typeAt(*Keys, "element");
  if (!T.isRecord())
    return T.Element || T.What < SourceType::Pointer;

  const json::Array *Fields = Keys->getArray("fields");
  if (!Fields)
    return false;

  for (auto [Index, Field] : enumerate(*Fields)) {
    const json::Object *Own = Field.getAsObject();
    const SourceType *Type = Own ? typeAt(*Own, "type") : nullptr;
    if (!Type || !Own->getInteger("offset"))
      return false;
    if (IsNew)
      T.Fields.push_back({textAt(*Own, "name"), Type,
                          uint64_t(*Own->getInteger("offset")),
                          Own->getBoolean("public") == true,
                          Own->getBoolean("bit-field") == true});
    // Another file may know more of what a pointer points to.
    else if (Index < T.Fields.size() &&
             T.Fields[Index].Type->What == SourceType::Pointer &&
             T.Fields[Index].Type->Element->What == SourceType::Void)
      T.Fields[Index].Type = Type;
  }
  return true;
}

bool SourceTypes::readMember(const json::Value &Described,
                             std::vector<MarkProblem> &Problems) {
  const json::Object *Keys = Described.getAsObject();
  SourceType *Owner = Keys ? typeAt(*Keys, "owner") : nullptr;
  if (!Owner || !typeAt(*Keys, "type") || !Keys->getInteger("offset"))
    return false;
  MemberMark New = {Owner,
                    typeAt(*Keys, "type"),
                    uint64_t(*Keys->getInteger("offset")),
                    textAt(*Keys, "path"),
                    Keys->getBoolean("secret") == true,
                    siteOf(*Keys)};
  for (const MemberMark *Old : Owner->Members)
    if (Old->Offset == New.Offset && Old->Type->Size == New.Type->Size) {
      if (Old->IsSecretPointer != New.IsSecretPointer)
        Problems.push_back({nullptr, New.Site,
                            "'" + New.Path +
                                "' has both MASK_PUBLIC_MEMBER and "
                                "MASK_SECRET_POINTER; keep one"});
      return true;
    }
  Owner->Members.push_back(&Members.emplace_back(std::move(New)));
  return true;
}

bool SourceTypes::readTable(const json::Object &Table,
                            std::vector<MarkProblem> &Problems) {
  const json::Object *Types = Table.getObject("types");
  const json::Array *Marked = Table.getArray("members"),
                    *Declared = Table.getArray("secret-declarations"),
                    *Found = Table.getArray("problems");
  if (Table.getInteger("version") != TableVersion || !Types || !Marked ||
      !Declared || !Found)
    return false;
  // Types refer to each other, so all are made before any is filled in.
  std::set<StringRef> Keys;
  for (const auto &[Key, Described] : *Types)
    Keys.insert(ByKey.try_emplace(Key).first->first());
  if (!all_of(Keys,
              [&](StringRef Key) { return readType(Key, *Types->get(Key)); }) ||
      !all_of(*Marked, [&](const json::Value &Member) {
        return readMember(Member, Problems);
      }))
    return false;
  // The first release wrote neither of these.
  if (const json::Array *Named = Table.getArray("contexts"))
    for (const json::Value &Each : *Named) {
      const json::Object *One = Each.getAsObject();
      if (!One || !typeAt(*One, "type"))
        return false;
      Contexts.push_back(
          {textAt(*One, "name"), typeAt(*One, "type"), siteOf(*One)});
    }
  if (const json::Object *Functions = Table.getObject("prototypes"))
    for (const auto &[Name, List] : *Functions)
      for (StringRef Key : split(List.getAsString().value_or(""), ' '))
        Prototypes[Name].push_back(Key.str());
  for (const json::Value &Each : *Declared)
    if (const json::Object *Global = Each.getAsObject())
      SecretDeclarations.emplace_back(textAt(*Global, "name"), siteOf(*Global));
  for (const json::Value &Each : *Found)
    if (const json::Object *Problem = Each.getAsObject())
      Problems.push_back({nullptr, siteOf(*Problem),
                          textAt(*Problem, "message"),
                          textAt(*Problem, "level") == "error",
                          textAt(*Problem, "level") == "remark"});
  return true;
}

} // namespace maskpass
