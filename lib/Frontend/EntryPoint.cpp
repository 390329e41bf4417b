//===- EntryPoint.cpp - The start and the end of a function ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Evaluator.h"

using namespace llvm;

namespace maskpass {

Evaluator::Evaluator(Attempt &Try)
    : Try(Try), DL(Try.Facts.DL), W(Try), B(W.B), Mem(W), Typed(Mem, W) {}

void Evaluator::begin() {
  B.Current = B.addBlock();
  Mem.FrameStride = B.addParam(0, SharingDomain::Public);
  // Merges know only the objects that were there before the paths parted.
  Typed.addTargets();
  for (const auto &[Global, Mark] : Try.Facts.Found.Globals)
    Mem.contents(Mem.objectOf(*Global));
}

void Evaluator::finish(unsigned Index, ValueId Result, bool Returns) {
  if (Try.stopped())
    return;
  if (Returns) {
    Mem.flushResults();
    W.F.Blocks[B.Current].Ends = Block::Return;
    W.F.Blocks[B.Current].Value = Result;
  }
  if (Try.stopped())
    return;
  CodeBytes = W.costSince(0).CodeBytes;
  removeDeadCode(W.F);
  tabulate(B, W.Counted);
  Mem.layOutFrame();
  coalesceAccesses(W.P, W.F);
  W.P.Functions[Index] = std::move(W.F);
}

Object Evaluator::secretNamed(const void *Key, StringRef Name,
                              const MarkSite &Site) {
  Object O;
  O.What = Object::Secret;
  O.Name = Name;
  O.Key = Key;
  O.Mark = Try.locate(Site);
  Try.MarkNames[O.Mark] = Name;
  O.Base = B.addParam(0, SharingDomain::Public, 0, W.P.Machine.WideAddresses);
  O.Stride = B.addParam(0, SharingDomain::Public);
  return O;
}

ObjectId Evaluator::addValue(Object O, Type *T, const SourceType *Declared) {
  O.Size = O.Dereferenceable = DL.getTypeAllocSize(T);
  O.Declared = Declared;
  return Mem.add(std::move(O));
}

Datum Evaluator::addPublic(Type *T, Parameter &Described) {
  if (T->isPointerTy()) {
    Described.What = Parameter::PublicPointer;
    Object O;
    O.Name = Described.Name;
    O.Base = B.addParam(0, SharingDomain::Public, 0, W.P.Machine.WideAddresses);
    return Mem.intern(Mem.to(Mem.add(std::move(O))));
  }
  Described.Bytes = bytesOf(T);
  Datum Value;
  for (uint32_t Width : widthsOf(T))
    Value.push_back({B.addParam(0, SharingDomain::Public, ~Width)});
  return Value;
}

/// Adds what evaluation has found out about a buffer.
Parameter Evaluator::describe(ObjectId Id, Parameter Described) {
  const Object &O = Mem.Objects[Id];
  Described.Read = O.Read;
  Described.Written = O.Written;
  if (O.What != Object::Secret)
    return Described;
  const uint32_t Struct = O.Type && !O.Map->isPlain()
                              ? std::max<uint32_t>(O.Type->Size, O.StructBytes)
                              : O.StructBytes;
  Described.Bytes = std::max({O.Dereferenceable, O.Extent, Struct});
  // [static 1] only says that the pointer is not null.
  constexpr uint64_t LargestScalar = 8;
  const uint64_t OneElement =
      O.Declared ? std::min(O.Declared->Size, LargestScalar) : LargestScalar;
  if (O.Size == Object::Unbounded && O.Reach > Described.Bytes &&
      O.Dereferenceable <= OneElement)
    Described.Bytes = 0;
  // A final pass over these bytes stands in for refreshes at the stores, so it
  // must cover them all, and no public field.
  if (O.Reach <= O.Dereferenceable &&
      !O.Map->under(Span::only(0), O.Map->isPlain() ? 0 : O.Dereferenceable)
           .hasDoubt())
    Described.SureBytes = O.Dereferenceable;
  return Described;
}

void Evaluator::writeSignature(
    SmallVector<std::pair<Parameter, ObjectId>> Described) {
  for (const auto &[Global, Mark] : Try.Facts.Found.Globals) {
    const ObjectId Id = Mem.objectOf(*Global);
    Parameter P;
    P.What = Parameter::SecretGlobal;
    P.Position = Try.symbolOf(*Global);
    P.Name = W.P.Symbols[P.Position].Name;
    if (Mem.Objects[Id].Read || Mem.Objects[Id].Written)
      Described.emplace_back(P, Id);
  }
  std::vector<Parameter> &Parameters = W.P.Interface.Parameters;
  SmallVector<ObjectId> Targets;
  auto Add = [&](const Parameter &P, ObjectId Id) {
    Parameters.push_back(Id == Memory::Elsewhere ? P : describe(Id, P));
    if (Mem.Objects[Id].What == Object::Secret)
      Typed.describe(Id, Parameters.back(), Targets, Described.size());
  };
  for (const auto &[P, Id] : Described)
    Add(P, Id);
  // A target may have such fields in turn.
  for (size_t Next = 0; Next < Targets.size(); ++Next) {
    Parameter P;
    P.What = Parameter::SecretTarget;
    P.Name = Mem.Objects[Targets[Next]].Name;
    Add(P, Targets[Next]);
  }
}

void Evaluator::runEntry() {
  const Entry &E = Try.Source;
  llvm::Function &Adapter = Try.Facts.adapterOf(E);
  begin();
  SmallVector<Datum> Args;
  SmallVector<std::pair<Parameter, ObjectId>> Described;
  auto Describe = [&](StringRef Name, Parameter::Kind What) -> auto & {
    Parameter P;
    P.What = What;
    P.Name = Name;
    // The stand-in for the frame's stride does not stay a parameter.
    P.Position = W.F.Blocks[0].Params.size() - 1;
    return Described.emplace_back(P, Memory::Elsewhere);
  };
  if (E.SecretResult) {
    ObjectId &Id = Describe("result", Parameter::Secret).second;
    Id = addValue(secretNamed(&E, "result", E.Site), E.SecretResult,
                  E.DeclaredResult);
    Mem.contents(Id);
    Args.push_back(Mem.intern(Mem.to(Id)));
  }
  for (const SourceParameter &P : E.Parameters) {
    const Argument &Formal = *E.Source->getArg(P.Pieces[0].Argument);
    const bool Public = P.What == SourceParameter::Public;
    auto &[Entry, Id] =
        Describe(P.Name, Public ? Parameter::PublicValue : Parameter::Secret);
    if (Public) {
      Args.push_back(addPublic(Formal.getType(), Entry));
      if (Args.back()[0].Ptr) {
        Id = Mem[Args.back()[0].Ptr].Targets[0];
        Mem.Objects[Id].Key = &P;
        Entry.Bytes = Formal.getDereferenceableBytes();
      }
      continue;
    }
    Object O = secretNamed(&P, P.Name, P.Site);
    if (P.What == SourceParameter::SecretBuffer) {
      O.Dereferenceable = Formal.getDereferenceableBytes();
      O.Restrict = Formal.hasNoAliasAttr();
      O.Declared = P.Declared ? P.Declared->Element : nullptr;
      Id = Mem.add(std::move(O));
    } else {
      Id = addValue(std::move(O), P.Type, P.Declared);
    }
    Mem.contents(Id);
    Args.push_back(Mem.intern(Mem.to(Id)));
  }
  Try.Out.ResultInMemory = Args.size() < Adapter.arg_size();
  if (Try.Out.ResultInMemory) {
    Parameter Unlisted;
    Unlisted.Name = "result";
    Args.push_back(addPublic(Adapter.getArg(Args.size())->getType(), Unlisted));
  }

  const std::optional<Datum> Result =
      Try.stopped() ? std::nullopt : runFunction(Adapter, Args, nullptr);
  const ValueId Returned =
      Result && !Result->empty() ? (*Result)[0].V : NoValue;
  if (Returned != NoValue && (*Result)[0].Ptr)
    Mem.escape((*Result)[0], "is returned; return an offset instead");
  if (Returned != NoValue && B.isSecret(Returned))
    W.failOn(Returned, "the result of " + quoted(E.Name) +
                           " is secret but not marked; put MASK_SECRET before "
                           "its type, or return mask_declassify(...)");
  Try.settleDoubts();
  finish(0, Returned, Result.has_value());
  if (!Try.stopped())
    writeSignature(std::move(Described));
}

} // namespace maskpass
