//===- Opaque.cpp - What the module takes a void pointer field for --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Opaque.h"
#include "Module/Candidates.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace maskpass {
namespace {

using Values = SetVector<const Value *>;

void addLoadsFrom(const Value &Address, Values &Out) {
  for (const User *By : Address.users())
    if (isa<LoadInst>(By))
      Out.insert(By);
}

Values loadsOf(const MemberMark &Field, ModuleFacts &Facts) {
  Values Loads;
  for (const llvm::Function &F : Facts.M)
    for (const Instruction &I : instructions(F)) {
      const std::optional<Annotation> A = Annotation::of(I);
      const TypeNoteText Note =
          A ? Facts.Found.Types->read(*A) : TypeNoteText();
      size_t Index = 0;
      if (Note.Kind == FieldNote && Note.Type == Field.Owner &&
          !Note.Rest.getAsInteger(10, Index) &&
          Index < Note.Type->Fields.size() &&
          Note.Type->Fields[Index].Offset == Field.Offset)
        addLoadsFrom(I, Loads);
    }
  return Loads;
}

void addParameters(const CallInst &Call, unsigned Index, ModuleFacts &Facts,
                   Values &Out) {
  std::vector<Candidate> Callees = {{Call.getCalledFunction()}};
  if (!Callees[0].Callee)
    Callees = candidatesFor(Call, Facts.M, Facts.Found);
  for (const Candidate &One : Callees)
    if (Index < One.Callee->arg_size())
      Out.insert(One.Callee->getArg(Index));
}

} // namespace

const SourceType *structBehind(const MemberMark &Field, ModuleFacts &Facts,
                               uint64_t Bytes) {
  Values Work = loadsOf(Field, Facts);
  for (size_t Next = 0; Next < Work.size(); ++Next)
    for (const Use &U : Work[Next]->uses()) {
      const auto &By = *cast<Instruction>(U.getUser());
      if (const std::optional<Annotation> A = Annotation::of(By)) {
        if (const SourceType *T = Facts.Found.Types->read(*A).Type;
            T && T->isRecord() && Facts.Shapes.of(*T).HasMarks &&
            (!Bytes || T->Size == Bytes))
          return T;
        Work.insert(&By);
      } else if (const auto *Call = dyn_cast<CallInst>(&By)) {
        if (Call->isArgOperand(&U))
          addParameters(*Call, U.getOperandNo(), Facts, Work);
      } else if (isa<StoreInst>(By)) {
        if (U.getOperandNo() == 0 && isa<AllocaInst>(By.getOperand(1)))
          addLoadsFrom(*By.getOperand(1), Work);
      } else if (isa<GetElementPtrInst, PHINode, SelectInst>(By)) {
        Work.insert(&By);
      }
    }
  return nullptr;
}

} // namespace maskpass
