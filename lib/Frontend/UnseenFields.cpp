//===- UnseenFields.cpp - Public fields that a file never names -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "UnseenFields.h"

#include "Annotations.h"
#include "SourceText.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

#include <map>
#include <set>

using namespace llvm;

namespace maskpass {
namespace {

/// `#pragma comment` is the one directive that may stand in a struct and that
/// reaches the IR. Each record is "maskpass.public:LINE:FILE".
constexpr StringLiteral Records = "llvm.dependent-libraries";

std::optional<StringRef> recordIn(const MDNode &Row) {
  const auto *Text =
      Row.getNumOperands() ? dyn_cast<MDString>(Row.getOperand(0)) : nullptr;
  StringRef Record = Text ? Text->getString() : "";
  if (Record.consume_front(PublicMark) && Record.consume_front(":"))
    return Record;
  return std::nullopt;
}

/// Of "struct.name", "class.space::name" or "struct.name.7".
StringRef sourceName(const Type &Struct) {
  const StringRef Name =
      Struct.getStructName().split('.').second.split('.').first;
  return Name.substr(Name.rfind(':') + 1);
}

} // namespace

UnseenFields::UnseenFields(const Module &M) : M(M) {
  const NamedMDNode *Rows = M.getNamedMetadata(Records);
  if (!Rows)
    return;
  // The fields that each record's line has been seen to declare.
  std::map<std::string, std::set<std::pair<const void *, const void *>>> Seen;
  for (const MDNode *Row : Rows->operands())
    if (const std::optional<StringRef> Record = recordIn(*Row))
      Seen[Record->str()];
  for (const Function &F : M)
    for (const Instruction &I : instructions(F)) {
      if (isa<GetElementPtrInst>(I))
        for (auto Step = gep_type_begin(I); Step != gep_type_end(I); ++Step)
          if (const StructType *Struct = Step.getStructTypeOrNull())
            Named.insert(
                {Struct, cast<ConstantInt>(Step.getOperand())->getZExtValue()});
      const std::optional<Annotation> A = Annotation::of(I);
      if (!A || A->text() != PublicMark || A->arguments().empty())
        continue;
      auto &Declared = Seen[A->arguments()[0]];
      if (const auto *Field = dyn_cast<GEPOperator>(A->subject());
          Field && Field->getNumIndices() == 2)
        Declared.emplace(Field->getSourceElementType(), Field->getOperand(2));
      else
        Declared.emplace(A->subject(), nullptr);
    }
  for (const auto &[Record, Declared] : Seen) {
    const auto [Line, File] = StringRef(Record).split(':');
    MarkSite Site = {File.str()};
    Line.getAsInteger(10, Site.Line);
    const MarkedFields Marked =
        publicFieldsAt(Site).value_or(MarkedFields{1, {}});
    Synonyms.push_back(Marked.Structs);
    if (Declared.size() < Marked.Count)
      Fields.push_back({Site, Marked.Structs});
  }
}

UnseenFields::Suspicion UnseenFields::ofStruct(const Type &Struct) const {
  Suspicion Found;
  for (const Field &F : Fields) {
    if (is_contained(F.Structs, sourceName(Struct)))
      return {&F.Site, true};
    if (F.Structs.empty())
      Found.Mark = &F.Site;
  }
  return Found;
}

UnseenFields::Suspicion UnseenFields::within(Type *T, uint64_t Begin,
                                             uint64_t End) const {
  const DataLayout &DL = M.getDataLayout();
  const uint64_t Size = DL.getTypeAllocSize(T);
  if (!T->isAggregateType() || !Size || Begin >= End)
    return {};
  // Beyond T lie further elements of the same type.
  std::tie(Begin, End) = Begin / Size == (End - 1) / Size
                             ? std::pair(Begin % Size, (End - 1) % Size + 1)
                             : std::pair(uint64_t(0), Size);
  if (T->isArrayTy())
    return within(T->getArrayElementType(), Begin, End);
  auto *Struct = cast<StructType>(T);
  Suspicion Found;
  for (auto [Index, Part] : enumerate(Struct->elements())) {
    const uint64_t From = DL.getStructLayout(Struct)->getElementOffset(Index);
    const uint64_t To = From + DL.getTypeAllocSize(Part);
    if (To <= Begin || End <= From || Part->isPointerTy())
      continue;
    Suspicion Here =
        within(Part, std::max(Begin, From) - From, std::min(End, To) - From);
    if (!Here.Certain && Struct->hasName() && !Named.contains({Struct, Index}))
      if (const Suspicion Own = ofStruct(*Struct); Own.Mark)
        Here = Own;
    if (Here.Certain)
      return Here;
    Found = Here.Mark ? Here : Found;
  }
  return Found;
}

Type *UnseenFields::structNamedBy(ArrayRef<std::string> TypeWords) const {
  if (TypeWords.empty() || namesScalar(TypeWords))
    return nullptr;
  std::vector<std::string> Names = TypeWords;
  for (const std::vector<std::string> &Same : Synonyms)
    if (any_of(Same, [&](auto &Name) { return is_contained(TypeWords, Name); }))
      append_range(Names, Same);
  std::vector<StructType *> Structs = M.getIdentifiedStructTypes();
  erase_if(Structs, [&](const StructType *T) {
    return !T->hasName() || !T->isSized() ||
           !is_contained(Names, sourceName(*T));
  });
  return Structs.size() == 1 ? Structs[0] : nullptr;
}

bool UnseenFields::namesScalar(ArrayRef<std::string> TypeWords) {
  const Regex Scalar("^(u?int[0-9]+_t|[usi][0-9]+|char|short|int|long|unsigned|"
                     "signed|bool|_Bool|size_t)$");
  return any_of(TypeWords,
                [&](const std::string &Word) { return Scalar.match(Word); });
}

UnseenFields::Suspicion
UnseenFields::behind(ArrayRef<std::string> TypeWords) const {
  if (empty() || namesScalar(TypeWords) || is_contained(TypeWords, "void"))
    return {};
  for (const Field &F : Fields)
    for (const std::string &Word : TypeWords)
      if (is_contained(F.Structs, Word))
        return {&F.Site, true};
  return {&Fields.front().Site, false};
}

void UnseenFields::removeRecords(Module &M) {
  NamedMDNode *Rows = M.getNamedMetadata(Records);
  if (!Rows)
    return;
  const SmallVector<MDNode *> Before(Rows->operands());
  Rows->clearOperands();
  for (MDNode *Row : Before)
    if (!recordIn(*Row))
      Rows->addOperand(Row);
  if (!Rows->getNumOperands())
    Rows->eraseFromParent();
}

} // namespace maskpass
