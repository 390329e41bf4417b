//===- PointerFields.cpp - Pointers that lie in secret memory -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file An ordinary pointer field is public, and so is its target. Share i of
/// a MASK_SECRET_POINTER points at share i of its target:
///
///   context, share 0:  [ ... | 0x100 ] --> 0x100  key, share 0
///            share 1:  [ ... | 0x120 ] --> 0x120  key, share 1
///
/// so a load gives the base 0x100 and the stride 0x20. All that one declaration
/// leads to is one floating object: it has no address of its own, is never
/// cached, and may lie anywhere in any other secret.

#include "Marks/Opaque.h"
#include "Memory/Fields.h"

using namespace llvm;

namespace maskpass {

/// Later starts meet nothing new.
static int64_t lastToTry(const Span &Starts, const FieldMap &Map) {
  return std::min<int64_t>(Starts.Max,
                           std::max<int64_t>(Starts.first(), Map.knownEnd()) +
                               Starts.Step * Map.endlessPeriod());
}

void Fields::addTargets() {
  for (const MemberMark &Member : Try.Facts.Found.Types->Members) {
    if (!Member.IsSecretPointer)
      continue;
    Object O;
    O.What = Object::Secret;
    O.IsFloating = true;
    O.Name = "*" + Member.Path;
    O.Key = &Member;
    O.Declared = Member.Type->innermost().Element;
    O.Mark = Try.locate(Member.Site);
    Try.MarkNames[O.Mark] = O.Name;
    Cache.contents(TargetOf[&Member] = Objects.add(std::move(O)));
  }
  for (CallSite &Site : Promotions::of(Try).Sites)
    if (Site.How == CallSite::OnHeap)
      addBlock(Site);
  for (CallSite &Site : Promotions::of(Try).Sites)
    if (Site.How == CallSite::InFrame)
      addBlock(Site);
}

void Fields::checkOpaqueTargets() {
  for (const MemberMark &Member : Try.Facts.Found.Types->Members) {
    const Object &O = Objects[TargetOf.lookup(&Member)];
    const std::optional<LocId> Write =
        O.WrittenAsBytes ? O.WrittenAsBytes : O.WipedAsBytes;
    if (!Write || O.Type || !O.Map->isPlain())
      continue;
    if (const SourceType *T = structBehind(Member, Try.Facts))
      Try.fail(*Write,
               "cannot tell whether " + quoted(O.Name) + " holds a '" +
                   T->Name +
                   "', which has public fields; convert the pointer to that "
                   "struct in this entry, and write the struct whole or field "
                   "by field");
  }
}

void Fields::expectStruct(const Pointer &Block, uint32_t Bytes) {
  const MemberMark *Field = Block.MadeBy->KeptIn;
  if (!Field || !Bytes || Objects[Block.Targets[0]].Type)
    return;
  if (const SourceType *T = structBehind(*Field, Try.Facts, Bytes))
    place(Block, 0, *T, Try.Facts.Shapes.of(*T));
}

void Fields::addBlock(CallSite &Site) {
  if (Site.KeptIn) {
    Blocks[&Site] = TargetOf.lookup(Site.KeptIn);
    return;
  }
  if (Site.How == CallSite::InFrame) {
    Object &O = Objects[Blocks[&Site] = Cache.addLocal(Site.Bytes)];
    O.Key = O.Block = &Site;
    O.Large = Try.Strategy.LargeLocals.contains(&Site);
    Cache.write(Cache.addLocal(4), 0, 4, {W.Zero});
    Accesses.addMirror(Blocks[&Site]);
    return;
  }
  static const SourceType Void;
  Object O;
  O.What = Object::Secret;
  O.IsFloating = true;
  O.Name = "a block from the heap";
  O.Key = O.Block = &Site;
  O.Declared = Try.Source.DeclaredResult ? &Void : nullptr;
  O.Mark = Try.locate(Try.Source.Site);
  Try.MarkNames[O.Mark] = O.Name;
  Cache.contents(Blocks[&Site] = Objects.add(std::move(O)));
}

/// A block that a field keeps outlives the call, and has that field's layout.
void Fields::keepBlocks(const Pointer &Target, const Link &Field) {
  for (ObjectId Id : Target.Targets)
    if (CallSite *Site = Objects[Id].Block) {
      Site->How = CallSite::OnHeap;
      Site->KeptIn = Field.ToSecret;
      Try.restart();
    }
}

/// The constant that a test on this path has found a public field to equal.
Word Fields::settled(Word Loaded) {
  if (Loaded.Ptr || B.isSecret(Loaded.V))
    return Loaded;
  for (const auto &Fact : Cache.Now.Known) {
    const Inst &Test = W.F[Fact.Of];
    if (Fact.Min != Fact.Max || Test.Code != (Fact.Min ? Op::Eq : Op::Ne) ||
        !is_contained(Test.Args, Loaded.V))
      continue;
    const ValueId Other = Test.Args[Test.Args[0] == Loaded.V];
    if (W.F.constant(Other))
      return {Other};
    const auto [Base, Offset] = B.splitOffset(Other);
    if (W.F[Base].Code != Op::SymbolAddr)
      continue;
    const ObjectId Id = Objects.objectOf(*Try.Out.Symbols[W.F[Base].Imm]);
    if (Objects[Id].What == Object::Constant)
      return Pointers.part(Pointers.moved(Pointers.to(Id), B.constant(Offset)),
                           false);
  }
  return Loaded;
}

bool Fields::hasLinks(const Pointer &P) const {
  return any_of(secretsOf(P),
                [&](ObjectId Id) { return !Objects[Id].Map->isPlain(); });
}

std::string Fields::nameOf(ObjectId Id, const Link &Field) const {
  const Object &O = Objects[Id];
  if (Field.Path.empty())
    return "a pointer in " + quoted(O.Name);
  return "'" + StringRef(O.Name).ltrim('*').str() +
         (O.Size == Object::Unbounded ? "->" : ".") + Field.Path + "'";
}

/// The MASK_SECRET_POINTER at P, if that is what lies at every place that P
/// can point to.
const Link *Fields::linkAt(const Pointer &P) {
  const unsigned Bytes = DL.getPointerSize();
  const Link *Found = nullptr;
  for (ObjectId Id : P.Targets) {
    const Object &O = Objects[Id];
    if (O.What != Object::Secret)
      return nullptr;
    const Span Starts = Places.offsetsOf(P, Id, Bytes).within(0, Span::Limit);
    for (int64_t At = Starts.first(); At <= lastToTry(Starts, *O.Map);
         At += std::max<int64_t>(Starts.Step, 1)) {
      const Link *Field = O.Map->linkAt(At);
      if (!Field || !Field->ToSecret ||
          (Found && Found->ToSecret != Field->ToSecret))
        return nullptr;
      Found = Field;
    }
  }
  return Found;
}

Datum Fields::loadSecretPointer(const Pointer &P, const Link &Field,
                                Manner How) {
  auto Address = [&](const Datum &Words) {
    return Words.size() == 1
               ? Words[0].V
               : B.make(Op::JoinAddress, {Words[0].V, Words[1].V});
  };
  if (const auto Place = Places.exact(P, DL.getPointerSize());
      Place && all_of(seq(DL.getPointerSize()), [&](unsigned At) {
        const Cell &Byte = Cache.contents(Place->first).at(Place->second + At);
        return Byte.Where == Cell::Cached && W.F.constant(Byte.Holder.V) == 0u;
      }))
    return Pointers.intern(Pointers.asPointer({W.Zero}));
  const Datum First = Accesses.loadInShare(P, 0, How);
  Pointer Target;
  Target.Targets = {TargetOf.lookup(Field.ToSecret)};
  Target.Base = Address(First);
  Target.Offset = W.Zero;
  Target.Stride =
      W.P.shares() == 1
          ? P.Stride
          : B.make(Op::Sub, {Accesses.loadInShare(P, 1, How)[0].V, First[0].V});
  return Pointers.intern(std::move(Target));
}

void Fields::storeSecretPointer(const Pointer &P, const Link &Field,
                                ArrayRef<Word> Value, Manner How) {
  const Pointer Target = Pointers[Pointers.pointerIn(Datum(Value))];
  keepBlocks(Target, Field);
  if (!Target.Indices.empty() ||
      secretsOf(Target).size() != Target.Targets.size())
    return W.fail(nameOf(P.Targets[0], Field) +
                  " is a MASK_SECRET_POINTER, so it can only be null or point "
                  "into a MASK_SECRET parameter or global, a block from malloc "
                  "or calloc, or what such "
                  "a pointer leads to");
  // Null is the same in every share, so the cache can remember it. It must not
  // wait there, where a merge would take it for one public word.
  if (const auto Place = Places.exact(P, DL.getPointerSize());
      Place && Target.Targets.empty()) {
    Accesses.store(Pointers.intern(P)[0].Ptr, Datum(Value.size(), {W.Zero}),
                   DL.getPointerSize(), How);
    return Cache.flush(Place->first, Place->second,
                       Place->second + DL.getPointerSize());
  }
  for (ObjectId Id : Target.Targets)
    Bound.insert({Id, TargetOf.lookup(Field.ToSecret)});
  // The caller may pass a null pointer with any stride.
  ValueId Bits = W.Zero;
  for (Word Part : Pointers.intern(Target))
    Bits = B.bitOr(Bits, Part.V);
  const ValueId Stride = B.make(
      Op::Select, {B.withConstant(Op::Ne, Bits, 0), Target.Stride, W.Zero});
  for (unsigned Share = 0; Share < W.P.shares(); ++Share)
    Accesses.storeInShare(P, Share,
                          Pointers.intern(Pointers.moved(
                              Target, B.withConstant(Op::Mul, Stride, Share))),
                          How);
}

/// Calls Plain on each stretch of the Bytes at P, and Secret on each
/// MASK_SECRET_POINTER between those. Both get the offset from P.
static void walk(unsigned Bytes, unsigned PointerBytes,
                 function_ref<const Link *(unsigned)> LinkAt,
                 function_ref<void(unsigned, unsigned)> Plain,
                 function_ref<void(unsigned, const Link &)> Secret) {
  unsigned Done = 0;
  for (unsigned At = 0; At + PointerBytes <= Bytes; At = std::max(At + 4, Done))
    if (const Link *Field = LinkAt(At)) {
      Plain(Done, At - Done);
      Secret(At, *Field);
      Done = At + PointerBytes;
    }
  Plain(Done, Bytes - Done);
}

Datum Fields::load(PointerId From, unsigned Bytes, Manner How) {
  const Pointer P = Pointers[From];
  Try.warnOfOrigin(B.Loc, P.Origin);
  if (!hasLinks(P))
    return Accesses.load(From, Bytes, How);
  auto Moved = [&](unsigned By) { return Pointers.moved(P, B.constant(By)); };
  Datum Value;
  walk(
      Bytes, DL.getPointerSize(),
      [&](unsigned At) { return linkAt(Moved(At)); },
      [&](unsigned At, unsigned Count) {
        append_range(Value, Accesses.load(Pointers.intern(Moved(At))[0].Ptr,
                                          Count, How));
      },
      [&](unsigned At, const Link &Field) {
        append_range(Value, loadSecretPointer(Moved(At), Field, How));
      });
  for (Word &Part : Value)
    Part = settled(Part);
  noteOrigins(P, Value, Bytes);
  return Value;
}

/// Notes the words of Value that may come from undeclared pointer fields.
void Fields::noteOrigins(const Pointer &P, const Datum &Value, unsigned Bytes) {
  for (ObjectId Id : secretsOf(P)) {
    const FieldMap &Map = *Objects[Id].Map;
    const Span Starts = Places.offsetsOf(P, Id, Bytes).within(0, Span::Limit);
    if (Starts.Step && P.Within.Field == Enclosure::SecretField)
      continue;
    for (int64_t Start = Starts.first(); Start <= lastToTry(Starts, Map);
         Start += std::max<int64_t>(Starts.Step, 1))
      for (unsigned At = 0; At < Bytes; ++At)
        if (const Link *Field = Map.linkAt(Start + At);
            Field && !Field->ToPublic && !Field->ToSecret &&
            !Value[At / 4].Ptr && !W.F.constant(Value[At / 4].V) &&
            !W.Origins.count(Value[At / 4].V)) {
          // A flexible array has no bounds to rule its neighbours out.
          if (P.NamedField && StringRef(P.NamedField->Path).ends_with("[]") &&
              !P.NamedField->ToPublic)
            Field = P.NamedField;
          Try.noteOrigin(nameOf(Id, *Field), Field->Declaration);
          W.Origins[Value[At / 4].V] = Try.LastOrigin;
        }
  }
}

void Fields::store(PointerId To, const Datum &Value, unsigned Bytes,
                   Manner How) {
  const Pointer P = Pointers[To];
  // What is later read through the copy could not be traced back.
  if (any_of(P.Targets, [&](ObjectId Id) {
        return !Objects[Id].isTracked() || Cache.contents(Id).Escaped;
      }))
    for (Word Part : Value)
      Try.warnOfOrigin(B.Loc, Pointers.originOf(Part));
  if (!hasLinks(P))
    return Accesses.store(To, Value, Bytes, How);
  const unsigned PointerBytes = DL.getPointerSize();
  auto Moved = [&](unsigned By) { return Pointers.moved(P, B.constant(By)); };
  walk(
      Bytes, PointerBytes, [&](unsigned At) { return linkAt(Moved(At)); },
      [&](unsigned At, unsigned Count) {
        Accesses.store(Pointers.intern(Moved(At))[0].Ptr,
                       Datum(ArrayRef(Value).drop_front(At / 4)), Count, How);
      },
      [&](unsigned At, const Link &Field) {
        storeSecretPointer(Moved(At), Field,
                           ArrayRef(Value).slice(At / 4, PointerBytes / 4),
                           How);
      });
}

Datum Fields::loadedPointer(const Pointer &P, const Datum &Value) {
  const Pointer Loaded = Pointers[Pointers.pointerIn(Value)];
  const bool ToSecret = P.NamedField && P.NamedField->ToSecret;
  if (CallSite *Site = Loaded.MadeBy; ToSecret && Site &&
                                      Site->How == CallSite::Plain &&
                                      Site->Next != CallSite::Plain) {
    Site->How = Site->Next;
    Try.restart();
  } else if (ToSecret && any_of(Loaded.Targets, [&](ObjectId Id) {
               return Objects[Id].What == Object::Public;
             }))
    W.fail("'" + P.NamedField->Path +
           "' is a MASK_SECRET_POINTER, but this value of it comes from memory "
           "which is not marked; add MASK_SECRET to the parameter or global");
  return Value[0].Ptr ? Value : Pointers.intern(withOrigin(Loaded, Value[0].V));
}

Pointer Fields::withOrigin(Pointer P, ValueId Loaded) {
  const ValueId Source = B.splitOffset(Loaded).first;
  const Inst &I = W.F[Source];
  if (const auto Known = W.Origins.find(Source); Known != W.Origins.end())
    P.Origin = Known->second;
  // It came through a local, byte by byte or across a loop: it may be any.
  else if (!I.isLeaf() && !(I.Code == Op::Load &&
                            !is_contained({Object::Local, Object::Borrowed},
                                          Objects[I.Mem.Region].What)))
    P.Origin = Try.LastOrigin;
  return P;
}

} // namespace maskpass
