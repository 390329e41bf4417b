//===- FieldAdvice.cpp - Names the field that a secret came from ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FieldAdvice.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace maskpass {
namespace {

/// A length may be split over two words. A longer array is taken for data.
bool isNumber(const SourceType &T) {
  return T.innermost().What == SourceType::Scalar && T.Size &&
         T.Size <= 2 * T.innermost().Size;
}

/// One field on the way from a struct down to a number.
struct Step {
  const SourceType *In;
  const SourceType::Field *To;
};

/// Steps has the innermost first.
std::optional<NumberField> describe(ArrayRef<Step> Steps, Layouts &Shapes) {
  if (Steps.empty() || !isNumber(*Steps[0].To->Type))
    return std::nullopt;
  const auto *Named =
      find_if(Steps, [](const Step &S) { return !S.In->Name.empty(); });
  if (Named == Steps.end())
    return std::nullopt;
  const auto [In, Own] = Steps[0];
  const Layout &L =
      In->What == SourceType::Union ? Shapes.of(*In, *Own) : Shapes.of(*In);
  NumberField Field = {Named->In->Name, "",
                       L.has(Own->Offset, Own->Offset + 1, ByteKind::Public)};
  for (const Step &S : reverse(ArrayRef(Steps.begin(), Named + 1))) {
    if (!Field.Path.empty() && !S.To->Name.empty())
      Field.Path += '.';
    Field.Path += S.To->Name;
    if (S.To == Own || S.To->Type->What != SourceType::Array)
      continue;
    // A path through an array would mark one element alone.
    for (const SourceType *T = S.To->Type; T->What == SourceType::Array;
         T = T->Element)
      Field.Path += "[0]";
    Field.Owner = "__typeof__(((" + Field.Owner + " *)0)->" +
                  std::exchange(Field.Path, "") + ")";
  }
  return Field;
}

/// For an address that the code got elsewhere, as `&context->used`.
std::optional<NumberField> fieldAt(const SourceType *T, uint64_t Offset,
                                   Layouts &Shapes) {
  SmallVector<Step> Steps;
  while (T->innermost().What == SourceType::Struct && T->innermost().Size) {
    T = &T->innermost();
    Offset %= T->Size;
    const auto Field = find_if(T->Fields, [&](const SourceType::Field &F) {
      return Offset - F.Offset < F.Type->Size;
    });
    if (Field == T->Fields.end() || Field->IsBitField)
      return std::nullopt;
    Steps.insert(Steps.begin(), {T, &*Field});
    Offset -= Field->Offset;
    T = Field->Type;
  }
  return describe(Steps, Shapes);
}

bool holdsUnion(const SourceType &T) {
  return T.innermost().What == SourceType::Union ||
         any_of(T.innermost().Fields,
                [](const SourceType::Field &F) { return holdsUnion(*F.Type); });
}

/// What the edges that exist so far pass for a block's parameter.
SmallVector<ValueId> incoming(const Function &F, ValueId Param) {
  SmallVector<ValueId> Values;
  for (const Block &From : F.Blocks)
    for (const Edge &E : From.Edges)
      for (auto [Formal, Actual] : zip(F.Blocks[E.To].Params, E.Args))
        if (Formal == Param)
          Values.push_back(Actual);
  return Values;
}

} // namespace

std::optional<NumberField> fieldNamedBy(const Value *Address,
                                        ModuleFacts &Facts) {
  SmallVector<Step> Steps;
  while (const auto *I = dyn_cast<Instruction>(Address)) {
    if (const std::optional<Annotation> A = Annotation::of(*I)) {
      const TypeNoteText Note = Facts.Found.Types->read(*A);
      size_t Index = 0;
      if (Note.Type && Note.Kind == FieldNote &&
          !Note.Rest.getAsInteger(10, Index) &&
          Index < Note.Type->Fields.size()) {
        const SourceType::Field &F = Note.Type->Fields[Index];
        if (!Steps.empty() && &F.Type->innermost() != Steps.back().In)
          break;
        Steps.push_back({Note.Type, &F});
      }
    } else if (!isa<GEPOperator>(I)) {
      break;
    }
    Address = I->getOperand(0);
  }
  return describe(Steps, Facts.Shapes);
}

FieldAdvice::FieldAdvice(const Workbench &Bench) : Workbench(Bench) {
  W.Advise = [this](ValueId Secret, bool Steers) {
    return advise(Secret, Steers);
  };
}

/// The fields of any other local are secret only because secrets were stored
/// in them, which no mark would mend.
bool FieldAdvice::mayHoldContext(const Object &O) const {
  if (O.What == Object::Secret || !O.Type)
    return O.What == Object::Secret;
  return holdsUnion(*O.Type) || any_of(Objects.secrets(), [&](ObjectId Id) {
           return Objects[Id].Type && Objects[Id].Type->holds(*O.Type);
         });
}

void FieldAdvice::noteRead(const Value *Address, const Pointer &From,
                           const Datum &Value) {
  if (none_of(Value, [&](Word Part) { return B.isSecret(Part.V); }) ||
      !From.Indices.empty() || none_of(From.Targets, [&](ObjectId Id) {
        return mayHoldContext(Objects[Id]);
      }))
    return;
  std::optional<NumberField> Field = fieldNamedBy(Address, Try.Facts);
  const SourceType *Whole = Objects[From.Targets[0]].Type;
  if (const std::optional<uint32_t> Offset = W.F.constant(From.Offset);
      !Field && Whole && Offset && *Offset < Whole->Size)
    Field = fieldAt(Whole, *Offset, Try.Facts.Shapes);
  if (!Field || Field->IsMarked)
    return;
  // What the entry has computed and stored there has its own sources.
  for (Word Part : Value)
    for (const BitSource &Bit : B.sources(Part.V))
      if (!Bit.isConstant() && B.isSecret(Bit.From) &&
          isOneOf<Op::Load, Op::Param>(W.F[Bit.From].Code))
        Reads[Bit.From] = *Field;
}

std::string FieldAdvice::advise(ValueId Secret, bool Steers) const {
  SmallVector<std::string> Names, Lines;
  SetVector<ValueId> Work;
  Work.insert(Secret);
  for (size_t Next = 0; Next < Work.size(); ++Next) {
    const ValueId V = Work[Next];
    const Inst &I = W.F[V];
    if (!I.isSecret())
      continue;
    if (const auto Read = Reads.find(V); Read != Reads.end()) {
      const NumberField &Field = Read->second;
      const std::string Line =
          "'MASK_PUBLIC_MEMBER(" + Field.Owner + ", " + Field.Path + ");'";
      if (!is_contained(Lines, Line)) {
        Lines.push_back(Line);
        Names.push_back("'" + Field.Path + "'");
      }
    } else if (isOneOf<Op::Load, Op::Refresh, Op::Lookup>(I.Code)) {
      return "";
    } else if (I.Code == Op::Param) {
      const SmallVector<ValueId> Sources = incoming(W.F, V);
      if (Sources.empty())
        return "";
      Work.insert(Sources.begin(), Sources.end());
    } else {
      Work.insert(I.Args.begin(), I.Args.end());
    }
  }
  if (Lines.empty())
    return "";
  const bool One = Lines.size() == 1;
  return (Steers ? "it" : "the secret") + std::string(" comes from the ") +
         (One ? "field " : "fields ") + join(Names, " and ") +
         (One ? ", which has no mark; if that holds"
              : ", which have no mark; if those hold") +
         " no secret, add " + join(Lines, " and ");
}

} // namespace maskpass
