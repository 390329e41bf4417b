//===- EntryPoint.cpp - The start and the end of a function ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Evaluator.h"

using namespace llvm;

namespace maskpass {

Evaluator::Evaluator(Attempt &Try)
    : Try(Try), DL(Try.Facts.DL), W(Try), B(W.B), Mem(W) {}

void Evaluator::begin() {
  B.Current = B.addBlock();
  Mem.FrameStride = B.addParam(0, false);
  // Merges know only the objects that were there before the paths parted.
  for (const auto &[Global, Mark] : Try.Facts.Found.Globals) {
    const ObjectId Id = Mem.objectOf(*Global);
    Mem.contents(Id);
    Mem.learnType(Mem.to(Id), Global->getValueType());
  }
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

ObjectId Evaluator::addSecret(const void *Key, StringRef Name,
                              const MarkSite &Site, Type *ByValue) {
  Object O;
  O.What = Object::Secret;
  O.Name = Name;
  O.Key = Key;
  O.Mark = Try.locate(Site);
  Try.MarkNames[O.Mark] = Name;
  O.Base = B.addParam(0, false, 0, W.P.Machine.WideAddresses);
  O.Stride = B.addParam(0, false);
  if (ByValue)
    O.Size = O.Dereferenceable = DL.getTypeAllocSize(ByValue);
  const ObjectId Id = Mem.add(std::move(O));
  Mem.contents(Id);
  if (ByValue) {
    Mem.Objects[Id].Type = ByValue;
    Mem.learnType(Mem.to(Id), ByValue);
  }
  return Id;
}

Datum Evaluator::addPublic(Type *T, Parameter &Described) {
  if (T->isPointerTy()) {
    Described.What = Parameter::PublicPointer;
    Object O;
    O.Name = Described.Name;
    O.Base = B.addParam(0, false, 0, W.P.Machine.WideAddresses);
    return Mem.intern(Mem.to(Mem.add(std::move(O))));
  }
  Described.Bytes = bytesOf(T);
  Datum Value;
  for (uint32_t Width : widthsOf(T))
    Value.push_back({B.addParam(0, false, ~Width)});
  return Value;
}

/// Adds what evaluation has found out about a buffer.
Parameter Evaluator::describe(ObjectId Id, Parameter Described) {
  const Object &O = Mem.Objects[Id];
  Described.Read = O.Read;
  Described.Written = O.Written;
  if (O.What != Object::Secret)
    return Described;
  const uint32_t Typed = O.Type ? DL.getTypeAllocSize(O.Type) : 0;
  Described.Bytes = std::max({O.Dereferenceable, O.Extent, Typed});
  // [static 1] only says that the pointer is not null.
  constexpr uint32_t OneElement = 8;
  if (O.Size == Object::Unbounded && O.Reach > Described.Bytes &&
      O.Dereferenceable <= OneElement)
    Described.Bytes = 0;
  // A final pass over these bytes stands in for refreshes at the stores, so it
  // must cover them all, and no public field.
  if (O.Reach <= O.Dereferenceable &&
      !Mem.suspect(Id, 0, Object::Unbounded).Mark)
    Described.SureBytes = O.Dereferenceable;
  const BitVector &Public = Try.Strategy.PublicBytes[O.Key];
  for (unsigned At : Public.set_bits()) {
    if (Described.PublicFields.empty() ||
        Described.PublicFields.back().End != At)
      Described.PublicFields.push_back({At, At});
    ++Described.PublicFields.back().End;
  }
  return Described;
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
    Id = addSecret(&E, "result", E.Site, E.SecretResult);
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
    const bool Buffer = P.What == SourceParameter::SecretBuffer;
    Id = addSecret(&P, P.Name, P.Site, Buffer ? nullptr : P.Type);
    if (Object &O = Mem.Objects[Id]; Buffer) {
      O.Dereferenceable = Formal.getDereferenceableBytes();
      O.Large = O.Dereferenceable > Object::LargestInValues;
      O.Restrict = Formal.hasNoAliasAttr();
      O.TypeWords = P.TypeWords;
      // A copy or a wipe of the whole must know the public fields too.
      if (Type *T = Try.Facts.Unseen.structNamedBy(P.TypeWords);
          T && !Try.Facts.publicFieldsOf(T).empty()) {
        const uint64_t Count = O.Dereferenceable / DL.getTypeAllocSize(T);
        Mem.learnType(Mem.to(Id), Count > 1 ? ArrayType::get(T, Count) : T);
      }
    }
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
    Mem.escape(Mem[(*Result)[0].Ptr], "is returned; return an offset instead");
  if (Returned != NoValue && B.isSecret(Returned))
    W.failOn(Returned, "the result of " + quoted(E.Name) +
                           " is secret but not marked; put MASK_SECRET before "
                           "its type, or return mask_declassify(...)");
  finish(0, Returned, Result.has_value());
  if (Try.stopped())
    return;

  std::vector<Parameter> &Parameters = W.P.Interface.Parameters;
  for (const auto &[P, Id] : Described)
    Parameters.push_back(Id == Memory::Elsewhere ? P : describe(Id, P));
  for (const auto &[Global, Mark] : Try.Facts.Found.Globals) {
    const ObjectId Id = Mem.objectOf(*Global);
    Parameter P;
    P.What = Parameter::SecretGlobal;
    P.Position = Try.symbolOf(*Global);
    P.Name = W.P.Symbols[P.Position].Name;
    if (Mem.Objects[Id].Read || Mem.Objects[Id].Written)
      Parameters.push_back(describe(Id, P));
  }
}

} // namespace maskpass
