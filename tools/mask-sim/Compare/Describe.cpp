//===- Describe.cpp - From a signature and its plain function to a call ---===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Describe.h"
#include "Adapters.h"
#include "Types.h"

#include "maskpass/Binary/Image.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace maskpass::sim::compare {
namespace {

/// No power of two, so that a wrong offset does not find the same bytes.
constexpr uint32_t UsualPeriod = 8 * 127;
/// Each pointer needs a buffer of its own, so there are few of them.
constexpr unsigned ElementsWithPointers = 4, MaxDepth = 3, MaxBuffers = 96;
/// [static 1] only says that a pointer is not null.
constexpr uint32_t OneElement = 8;

Function *findFunction(Module &M, StringRef Name) {
  Function *Found = nullptr;
  for (Function &F : M) {
    const DISubprogram *Source = F.getSubprogram();
    if (!F.isDeclaration() && Source && Source->getName() == Name &&
        (!Found || hasTag(Source, EntryTag) || F.getName() == Name) &&
        !(Found && hasTag(Found->getSubprogram(), EntryTag)))
      Found = &F;
  }
  return Found;
}

const DIGlobalVariable *variableOf(const GlobalVariable &G) {
  SmallVector<DIGlobalVariableExpression *, 1> Found;
  G.getDebugInfo(Found);
  return Found.empty() ? nullptr : Found[0]->getVariable();
}

/// Adds the types of the variables, parameters and casts that the entry can
/// meet. False if there may be others.
bool collectTypes(Function &Entry, SmallVectorImpl<const DIType *> &Types) {
  bool Complete = true;
  for (const GlobalObject *Reached : reachOf(&Entry)) {
    if (const auto *G = dyn_cast<GlobalVariable>(Reached); G && variableOf(*G))
      Types.push_back(variableOf(*G)->getType());
    const auto *F = dyn_cast<Function>(Reached);
    if (!F || F->isDeclaration())
      continue;
    const DISubprogram *Source = F->getSubprogram();
    Complete &= Source != nullptr;
    if (!Source)
      continue;
    append_range(Types, Source->getType()->getTypeArray());
    // Clang keeps the types of casts here.
    for (const DIScope *Kept : Source->getUnit()->getRetainedTypes())
      Types.push_back(dyn_cast<DIType>(Kept));
    for (const Instruction &I : instructions(*F))
      for (const DbgVariableRecord &Local :
           filterDbgVars(I.getDbgRecordRange()))
        Types.push_back(Local.getVariable()->getType());
  }
  return Complete;
}

/// False only if no type that the entry can meet has a public field. The fields
/// that the signature then lists are the compiler's mistake, and no caller
/// would know of them.
bool mayHavePublicFields(Function &Entry) {
  if (!hasTag(Entry.getSubprogram(), EntryTag) ||
      Entry.getParent()->getNamedValue(DeclaresMembersSymbol))
    return true;
  SmallVector<const DIType *> Types;
  return !collectTypes(Entry, Types) || any_of(Types, mentionsPublicFields);
}

/// Whether an array of Element has a public field where P has a secret byte.
bool contradicts(const DIType *Element, const Parameter &P) {
  const uint32_t Count = divideCeil(P.Bytes, bytesOf(Element));
  return any_of(fieldsOf(Element, Count), [&](const TypedField &Each) {
    return Each.Public && Each.Offset < P.Bytes && !P.isPublicAt(Each.Offset);
  });
}

/// Beyond its end, a struct is taken for an array. If the signature says
/// otherwise, the code may cast it to a larger one that starts with it.
const DIType *objectBehind(const DIType *Declared, const Parameter &P,
                           Function &Entry) {
  if (P.What != Parameter::Secret || !isRecord(Declared) ||
      bytesOf(Declared) == 0 || P.Bytes <= bytesOf(Declared) ||
      !contradicts(Declared, P))
    return Declared;
  SmallVector<const DIType *> Types;
  collectTypes(Entry, Types);
  for (const DIType *Derived : map_range(Types, pointeeOf))
    if (bytesOf(Derived) >= P.Bytes && startsWith(Derived, Declared) &&
        !contradicts(Derived, P))
      return Derived;
  return Declared;
}

SmallVector<GlobalVariable *> namesakesInOtherFiles(GlobalVariable &G) {
  SmallVector<GlobalVariable *> All;
  const DIGlobalVariable *Own = variableOf(G);
  for (GlobalVariable &Other : G.getParent()->globals())
    if (const DIGlobalVariable *Source = variableOf(Other);
        Source && Source->getName() == Own->getName() &&
        Source->getScope() != Own->getScope() &&
        isa_and_nonnull<DICompileUnit>(Source->getScope()) &&
        isa_and_nonnull<DICompileUnit>(Own->getScope()))
      All.push_back(&Other);
  return All;
}

class Describer {
public:
  Describer(const Manifest &Entry, Function &F, const binary::Image &Masked)
      : F(F), DL(F.getParent()->getDataLayout()), Masked(Masked),
        Parameters(Entry.Interface.Parameters) {
    C.Entry = Entry;
    C.Symbol = GlobalValue::dropLLVMManglingEscape(F.getName());
    if (!mayHavePublicFields(F))
      for (Parameter &P : Parameters)
        P.PublicFields.clear();
  }

  Expected<Call> run() {
    if (Error E = addPassed())
      return E;
    C.Passed = C.Buffers.size();
    if (Error E = addGlobals())
      return E;
    // Targets are appended as they are found, the nearest first.
    for (unsigned I = 0; I < C.Buffers.size(); ++I)
      layOut(I);
    addAdapters(F, C);
    return std::move(C);
  }

private:
  struct Origin {
    const DIType *Type;
    unsigned Depth;
    /// Of a public global.
    const GlobalVariable *Variable = nullptr;
  };

  Error mismatch(const Twine &Why) const {
    return createStringError("the source of '" + C.Entry.Interface.Name +
                             "' does not match the object: " + Why);
  }

  Buffer &add(Buffer::Role What, const Twine &Name, const Parameter *P,
              const DIType *Type, unsigned Depth = 0) {
    Buffer New;
    New.What = What;
    New.Name = Name.str();
    if (P) {
      New.Described = *P;
      New.Secret = P->What >= Parameter::Secret;
      New.Read = P->Read;
      New.Written = P->Written;
      New.Bytes = P->Bytes;
    }
    Origins.push_back({Type, Depth});
    return C.Buffers.emplace_back(std::move(New));
  }

  void addValue(Buffer::Role What, StringRef Name, const Parameter *P,
                const DIType *Source, Type *Passed) {
    Buffer &B = add(What, Name, P, Source);
    B.Bytes = bytesOf(Source) ? bytesOf(Source) : DL.getTypeAllocSize(Passed);
    B.Sized = true;
    B.MayOverlap = B.Secret && !isRecord(Source) && !F.hasStructRetAttr();
  }

  Error addParameter(const Argument &Formal, const Parameter &P,
                     const DIType *Source) {
    StringRef Name = P.Name;
    Name.consume_front("parameter ");
    const bool IsPointer =
        Formal.getType()->isPointerTy() && !Formal.hasByValAttr();
    if (P.What ==
        (IsPointer ? Parameter::PublicValue : Parameter::PublicPointer))
      return mismatch("'" + Name + "' is a pointer in only one of them");
    if (!IsPointer || isa_and_nonnull<DISubroutineType>(pointeeOf(Source))) {
      addValue(Buffer::ByValue, Name, &P, Source,
               Formal.hasByValAttr() ? Formal.getParamByValType()
                                     : Formal.getType());
      if (!IsPointer &&
          alignTo(P.Bytes, 4) != alignTo(C.Buffers.back().Bytes, 4))
        return mismatch("'" + Name + "' has another size");
      return Error::success();
    }
    Buffer &B =
        add(Buffer::Pointed, Name, &P, objectBehind(pointeeOf(Source), P, F));
    const uint32_t Promised = Formal.getDereferenceableBytes();
    B.Bytes = std::max(B.Bytes, Promised);
    B.Sized = Promised > std::max(OneElement, bytesOf(pointeeOf(Source))) ||
              (Promised && Promised == P.Bytes && B.Secret);
    B.MayBeNull = !Promised && !Formal.hasNonNullAttr();
    B.MayOverlap = !Formal.hasNoAliasAttr();
    return Error::success();
  }

  /// On Arm each parameter is one argument, unless it is an empty struct.
  Error addPassed() {
    const auto Formals = drop_begin(F.args(), F.hasStructRetAttr());
    SmallVector<const DIType *> Types;
    append_range(Types, F.getSubprogram()->getType()->getTypeArray());
    const DIType *Returned = Types.empty() ? nullptr : Types.front();
    Types.erase(Types.begin(), Types.begin() + !Types.empty());
    erase_if(Types, [](const DIType *T) { return !bytesOf(T); });
    if (Types.size() != size_t(size(Formals)))
      Types.assign(size(Formals), nullptr);

    ArrayRef<Parameter> Passed =
        ArrayRef(Parameters).take_while([](const Parameter &P) {
          return P.isPassed();
        });
    Type *Result =
        F.hasStructRetAttr() ? F.getParamStructRetType(0) : F.getReturnType();
    if (!Result->isVoidTy()) {
      const bool Listed = Passed.size() == Types.size() + 1;
      addValue(Buffer::Result, "result", Listed ? Passed.data() : nullptr,
               Returned, Result);
      Passed = Passed.drop_front(Listed);
    }
    if (Passed.size() != Types.size())
      return mismatch("it has another number of parameters");
    for (const auto [Formal, P, Source] : zip(Formals, Passed, Types))
      if (Error E = addParameter(Formal, P, Source))
        return E;
    return Error::success();
  }

  /// The optimiser may change how a static is stored, or which has a name.
  bool isKeptAsItIs(const GlobalVariable &G, uint32_t Bytes) const {
    const auto Namesake = [&](const GlobalVariable &Other) {
      return &Other != &G && Other.hasName() &&
             Other.getName().rsplit('.').first ==
                 G.getName().rsplit('.').first &&
             variableOf(Other) &&
             variableOf(Other)->getName() == variableOf(G)->getName();
    };
    return !G.hasLocalLinkage() ||
           (Bytes > 1 && none_of(G.getParent()->globals(), Namesake));
  }

  /// Whether the entry uses this secret global, and no other has its symbol.
  bool isOwnSecret(const binary::ImageSymbol &Shares) const {
    const auto IsNamed = [&](const auto &Each) {
      return Each.Name == Shares.Name;
    };
    return any_of(Parameters, IsNamed) &&
           count_if(Masked.symbols(), IsNamed) == 1;
  }

  Error addGlobals() {
    Module &M = *F.getParent();
    const Reach Used = reachOf(&F),
                Generator = reachOf(M.getFunction("mask_random"));
    const std::string Suffix = "_masked_d" + Twine(C.Entry.Options.Order).str();
    for (GlobalVariable &G : M.globals()) {
      const DIGlobalVariable *Source = variableOf(G);
      if (!Source || G.isConstant() || G.isDeclaration() ||
          Generator.contains(&G))
        continue;
      const uint32_t Bytes = DL.getTypeAllocSize(G.getValueType());
      const binary::ImageSymbol *Shares =
          Masked.findSymbol(G.getName().str() + Suffix);
      if (!Shares && !Masked.findSymbol(G.getName()))
        Shares = Masked.findSymbol(Source->getName().str() + Suffix);
      if (const auto Others = namesakesInOtherFiles(G); !Others.empty()) {
        // Linking has renamed some of them, so a name alone says nothing.
        Shares = Masked.findSymbol(Source->getName().str() + Suffix);
        if (!G.hasLocalLinkage())
          Shares = Shares && Shares->IsGlobal ? Shares : nullptr;
        else if (!Used.contains(&G) || !Shares || !isOwnSecret(*Shares) ||
                 any_of(Others,
                        [&](auto *Each) { return Used.contains(Each); }))
          continue;
      }
      const binary::ImageSymbol *Twin =
          Shares ? Shares : Masked.findSymbol(G.getName());
      if (!Twin || !Bytes || (!Shares && !isKeptAsItIs(G, Bytes)))
        continue;
      const uint64_t Expected =
          Shares ? alignTo(Bytes, 4) * C.Entry.Options.shares() : Bytes;
      if (Twin->Size != Expected) {
        if (Shares || !G.hasLocalLinkage())
          return mismatch("'" + Source->getName() + "' has another size");
        continue;
      }
      const auto Listed = find_if(Parameters, [&](const Parameter &P) {
        return P.What == Parameter::SecretGlobal && P.Name == Twin->Name;
      });
      Buffer &B = add(Buffer::Global, Source->getName(),
                      Listed == Parameters.end() ? nullptr : &*Listed,
                      Source->getType());
      B.Varies = Shares ? B.Secret : !G.hasLocalLinkage() && Used.contains(&G);
      B.Secret = Shares != nullptr;
      B.Bytes = Bytes;
      B.Sized = true;
      B.PlainSymbol = G.getName();
      B.MaskedSymbol = Twin->Name;
      Origins.back().Variable = Shares ? nullptr : &G;
    }
    return Error::success();
  }

  /// Behind void * only the signature knows the fields.
  static void addListedFields(const Buffer &B,
                              std::vector<TypedField> &Fields) {
    BitVector Covered(B.Period);
    for (const TypedField &Each : Fields)
      if (Each.Count == 1 || B.Record)
        Covered.set(std::min(Each.Offset, B.Period),
                    std::min(Each.Offset + Each.Bytes * Each.Count, B.Period));
    const auto IsOpen = [&](uint32_t At) {
      return At < B.Period && !Covered[At] && B.Described.isPublicAt(At);
    };
    for (uint32_t At = 0; At < B.Period; ++At) {
      const PointerField *Pointer = B.Described.pointerAt(At);
      if (Pointer ? Covered[At] || At + 4 > B.Period : !IsOpen(At))
        continue;
      TypedField &New = Fields.emplace_back();
      New.What = Pointer ? Field::Pointer : Field::Integer;
      New.Name = Pointer ? "." + Pointer->Name : "+" + std::to_string(At);
      New.Offset = At;
      New.Bytes = Pointer || (At % 4 == 0 && IsOpen(At + 3)) ? 4 : 1;
      New.Public = true;
      At += New.Bytes - 1;
    }
  }

  std::vector<TypedField> shape(Buffer &B, const DIType *Type) const {
    const ByteRange Repeated = B.Described.Repeated;
    const uint32_t Element = bytesOf(Type) > 1 || Repeated.Begin == Repeated.End
                                 ? std::max(bytesOf(Type), 1u)
                                 : Repeated.End - Repeated.Begin;
    std::vector<TypedField> First = fieldsOf(Type, 1);
    const bool HasPointers =
        !B.Described.Pointers.empty() ||
        any_of(First, [](const Field &F) { return F.What >= Field::Pointer; });
    B.Record = isRecord(Type) ? bare(Type) : nullptr;
    for (const TypedField &Each : First)
      B.Alignment = std::max<uint32_t>(B.Alignment, PowerOf2Ceil(Each.Bytes));
    if (B.Record || First.empty())
      B.Alignment = 8;

    if (endsInFlexibleArray(Type) && !B.Sized) {
      B.Bytes = std::max(B.Bytes, Element);
      B.Period = std::max(B.Bytes, Element + 4 * UsualPeriod);
      B.Bytes = B.Period;
      B.Sized = true;
      return First;
    }
    if (HasPointers && !B.Sized) {
      const uint32_t Few =
          Element > 1 ? ElementsWithPointers * Element : 4 * UsualPeriod;
      B.Bytes = B.Bytes ? B.Bytes : Few;
      B.Sized = true;
    }
    B.Period =
        B.Sized ? B.Bytes : alignTo(std::max(UsualPeriod, B.Bytes), Element);
    return fieldsOf(Type, B.Period / std::max(bytesOf(Type), 1u));
  }

  void layOut(unsigned Index) {
    const Origin From = Origins[Index];
    std::vector<TypedField> Fields = shape(C.Buffers[Index], From.Type);
    if (Buffer &B = C.Buffers[Index]; B.Secret) {
      addListedFields(B, Fields);
      for (const TypedField &Each : Fields)
        if (Each.Public && (B.Record || Each.What >= Field::Pointer)) {
          B.Marked.resize(B.Period);
          B.Marked.set(Each.Offset, Each.Offset + Each.Bytes * Each.Count);
        }
    }
    // A table that the file never writes counts as constant, and a pointer
    // that has a value would have another in the other program.
    if (From.Variable)
      erase_if(Fields, [&](const Field &Each) {
        return Each.Count > 1 || StringRef(Each.Name).contains('[') ||
               (Each.What >= Field::Pointer &&
                !From.Variable->getInitializer()->isNullValue());
      });
    // A pointer to a public number may lead to a length.
    if (!C.Buffers[Index].Secret && Fields.size() == 1 && Fields[0].Count > 1 &&
        Fields[0].What == Field::Integer && Fields[0].Bytes > 1)
      Fields.emplace_back(TypedField(Fields[0])).Count = 1;
    for (TypedField &Each : Fields) {
      if (StringRef(Each.Name).starts_with("[0]."))
        Each.Name.erase(0, 3);
      Each.Public = C.Buffers[Index].isPublicAt(Each.Offset);
      if (Each.What == Field::Pointer)
        Each.Target = addTarget(Index, Each);
      C.Buffers[Index].Fields.push_back(Each);
    }
  }

  std::optional<unsigned> addTarget(unsigned Owner, const TypedField &Pointer) {
    const Buffer &B = C.Buffers[Owner];
    const unsigned Depth = Origins[Owner].Depth + 1;
    if (Depth > MaxDepth || C.Buffers.size() >= MaxBuffers || !B.Varies ||
        B.What == Buffer::Result)
      return std::nullopt;
    const PointerField *Listed = B.Described.pointerAt(Pointer.Offset);
    add(Buffer::Target, "*" + B.Name + Pointer.Name,
        Listed && Listed->Target ? &Parameters[*Listed->Target] : nullptr,
        Pointer.Pointee, Depth)
        .MayBeNull = true;
    return C.Buffers.size() - 1;
  }

  Function &F;
  const DataLayout &DL;
  const binary::Image &Masked;
  std::vector<Parameter> Parameters;
  Call C;
  /// One for each buffer.
  std::vector<Origin> Origins;
};

} // namespace

Reach reachOf(GlobalObject *Start) {
  Reach Found;
  SmallVector<Value *> Work = {Start};
  SmallPtrSet<const Value *, 32> Seen;
  while (!Work.empty()) {
    auto *Next = dyn_cast_or_null<Constant>(Work.pop_back_val());
    if (!Next || !Seen.insert(Next).second)
      continue;
    if (auto *Object = dyn_cast<GlobalObject>(Next))
      Found.insert(Object);
    append_range(Work, Next->operand_values());
    if (auto *F = dyn_cast<Function>(Next))
      for (Instruction &I : instructions(*F))
        append_range(Work, I.operand_values());
  }
  return Found;
}

Expected<Call> describeCall(const Manifest &Entry, Module &Plain,
                            const binary::Image &Masked) {
  Function *F = findFunction(Plain, Entry.Interface.Name);
  if (!F)
    return createStringError("the source does not define the entry '" +
                             Entry.Interface.Name +
                             "'; add its file with --source, or see --entry");
  return Describer(Entry, *F, Masked).run();
}

} // namespace maskpass::sim::compare
