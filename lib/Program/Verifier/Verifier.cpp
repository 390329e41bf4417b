//===- Verifier.cpp - Checks the declarations and the calls ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Rules.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace maskpass {
namespace {

using verifier::isLocation;

/// The passes follow calls by recursion.
constexpr unsigned MaxCallDepth = 256;

std::string checkTable(const Table &T) {
  if (!is_contained({1, 2, 4}, T.EntryBytes))
    return "an entry takes 1, 2 or 4 bytes";
  if (T.Entries.empty())
    return "the table is empty";
  return "";
}

std::string checkFieldOperation(const FieldOperation &Field) {
  if (Field.Bits < 1 || Field.Bits > 8)
    return "a field has 1 to 8 bits";
  if (Field.Modulus >> Field.Bits != 1)
    return "the degree of the modulus must equal the number of bits";
  if (Field.Lanes < 1 || Field.Lanes > 32 / Field.laneBits())
    return "the lanes must fit in one word";
  const uint32_t Size = 1u << Field.Bits;
  if (!Field.Quadratic.empty() &&
      (Field.Quadratic.size() != Size || Field.Quadratic[0] ||
       *max_element(Field.Quadratic) >= Size))
    return "a quadratic function gives an element for each element, and zero "
           "for zero";
  return "";
}

std::string checkParameter(const Program &P, const Parameter &Param) {
  const Function &Entry = P.Functions[0];
  const std::vector<ValueId> &Words = Entry.Blocks[0].Params;
  if (Param.What == Parameter::SecretGlobal &&
      Param.Position >= P.Symbols.size())
    return "the position of a secret global must be the number of a symbol";
  if (Param.What == Parameter::Secret ||
      Param.What == Parameter::PublicPointer) {
    const bool HasStride = Param.What == Parameter::Secret;
    if (uint64_t(Param.Position) + HasStride >= Words.size())
      return "the entry has too few parameters for this position";
    if (Entry[Words[Param.Position]].Wide != P.Machine.WideAddresses ||
        (HasStride && Entry[Words[Param.Position + 1]].Wide))
      return "on this target a pointer is wide, and a stride is not";
  }
  auto IsBackwards = [](ByteRange R) { return R.Begin > R.End; };
  if (IsBackwards(Param.Repeated) || any_of(Param.PublicFields, IsBackwards))
    return "a range of bytes ends before it begins";
  const std::vector<Parameter> &All = P.Interface.Parameters;
  for (const PointerField &Field : Param.Pointers)
    if (Field.Target && (*Field.Target >= All.size() ||
                         All[*Field.Target].What != Parameter::SecretTarget))
      return "a pointer field must lead to a parameter of the kind 'target'";
  return "";
}

std::string checkComposition(const Program &P) {
  if (P.At == Level::Source)
    return "a program at the source level cannot be composed";
  const Composition &C = *P.Composed;
  auto Exists = [&](LocId Loc) { return isLocation(P, Loc); };
  if (!Exists(C.FallbackLoc) || !all_of(C.RefreshSites, Exists) ||
      !all_of(C.PiniSites, Exists))
    return "there is no such location";
  return "";
}

template <typename Item, typename Check>
std::optional<Malformation> checkEach(const std::vector<Item> &Items,
                                      ProgramPart::Kind What, Check CauseOf) {
  for (auto [Index, Each] : enumerate(Items))
    if (std::string Cause = CauseOf(Each); !Cause.empty())
      return Malformation{{What, Index}, Cause};
  return std::nullopt;
}

/// Finds recursion, and chains of calls that are too long.
class CallChecker {
public:
  explicit CallChecker(const Program &P) : P(P), Heights(P.Functions.size()) {}

  std::optional<Malformation> visit(size_t Index, unsigned Depth) {
    if (Heights[Index])
      return std::nullopt;
    Heights[Index] = Open;
    unsigned Height = 1;
    const Function &F = P.Functions[Index];
    for (const Block &B : F.Blocks) {
      for (ValueId V : B.Insts) {
        if (F[V].Code != Op::Call)
          continue;
        const uint32_t Callee = F[V].Imm;
        const ProgramPart Here = {ProgramPart::Value, V, Index};
        if (!Callee || Heights[Callee] == Open)
          return Malformation{Here,
                              "a call may not recurse, or reach the entry"};
        if (Depth + std::max(Heights[Callee], 1u) >= MaxCallDepth)
          return Malformation{Here, "calls nest more than " +
                                        std::to_string(MaxCallDepth) + " deep"};
        if (std::optional<Malformation> Bad = visit(Callee, Depth + 1))
          return Bad;
        Height = std::max(Height, Heights[Callee] + 1);
      }
    }
    Heights[Index] = Height;
    return std::nullopt;
  }

private:
  static constexpr unsigned Open = ~0u;

  const Program &P;
  /// The longest chain of calls from each function; 0 before its visit.
  std::vector<unsigned> Heights;
};

std::optional<Malformation> checkDeclarations(const Program &P) {
  if (auto Bad = checkEach(P.Tables, ProgramPart::Table, checkTable))
    return Bad;
  if (auto Bad = checkEach(P.FieldOperations, ProgramPart::FieldOperation,
                           checkFieldOperation))
    return Bad;
  for (auto [Index, Place] : enumerate(P.Locations))
    if (Place.CalledFrom && Place.CalledFrom >= Index)
      return Malformation{
          {ProgramPart::Location, Index},
          "the location of a call must come before its callee's"};
  if (std::string Cause = P.Composed ? checkComposition(P) : ""; !Cause.empty())
    return Malformation{{ProgramPart::Composition}, Cause};
  return checkEach(P.Remarks, ProgramPart::Remark, [&](const Note &Remark) {
    return isLocation(P, Remark.Loc) ? "" : "there is no such location";
  });
}

} // namespace

std::optional<Malformation> verify(const Program &P) {
  if (P.Functions.empty())
    return Malformation{{}, "the program has no function"};
  for (auto [Index, F] : enumerate(P.Functions))
    if (F.Blocks.empty())
      return Malformation{{ProgramPart::Function, 0, Index},
                          "the function has no block"};
  if (auto Bad = checkDeclarations(P))
    return Bad;
  // A call looks at the parameters of a function that may come later.
  for (auto [Index, F] : enumerate(P.Functions))
    if (any_of(F.Blocks[0].Params,
               [Values = F.Values.size()](ValueId V) { return V >= Values; }))
      return Malformation{{ProgramPart::Block, 0, Index},
                          "there is no such value"};
  for (size_t Index = 0; Index < P.Functions.size(); ++Index)
    if (auto Bad = verifier::checkFunction(P, Index))
      return Bad;
  CallChecker Calls(P);
  for (size_t Index = 0; Index < P.Functions.size(); ++Index)
    if (auto Bad = Calls.visit(Index, 0))
      return Bad;
  return checkEach(
      P.Interface.Parameters, ProgramPart::Parameter,
      [&](const Parameter &Param) { return checkParameter(P, Param); });
}

} // namespace maskpass
