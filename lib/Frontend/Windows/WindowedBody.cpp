//===- WindowedBody.cpp - The callee's side of windows --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "WindowedBody.h"
#include "Evaluator/Evaluator.h"
#include "Loans.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace maskpass {
namespace {

/// A window starts as plain bytes, and gains fields as the code names them.
const SourceType &plainBytes() {
  static const SourceType Byte = [] {
    SourceType T;
    T.What = SourceType::Scalar;
    T.Size = 1;
    return T;
  }();
  return Byte;
}

bool writesPublicMemory(const Program &P, const Function &F) {
  return any_of(F.Blocks, [&](const Block &B) {
    return any_of(B.Insts, [&](ValueId V) {
      const Inst &I = F[V];
      return I.Code == Op::CallPlain ||
             (I.Code == Op::Store && I.Mem.Region == Elsewhere) ||
             (I.Code == Op::Call && writesPublicMemory(P, P.Functions[I.Imm]));
    });
  });
}

class WindowedBody : EvaluatorPart, public AccessObserver {
public:
  WindowedBody(Evaluator &Run, const WindowedSignature &Wanted, LocId Mark,
               HelperEffects &Effects)
      : EvaluatorPart(Run.Base), Run(Run), Wanted(Wanted), Mark(Mark),
        Effects(Effects) {}

  void write(const CallInst &Site, unsigned Index);

  void access(const Workbench &On, const Pointer &At, unsigned Bytes,
              bool Writes) override;
  void escape(const Workbench &On, const Pointer &To) override;
  void lent(const Workbench &On, const Pointer &At, ObjectId Id, const Reach &R,
            uint32_t SureBytes) override;

private:
  struct Window {
    unsigned Argument;
    /// By Reach::Kind, and by whether they are written.
    std::vector<ByteRange> Ranges[Reach::Outside + 1][2];
    std::vector<ByteRange> SurelyRead;
  };

  ValueId addAddress() {
    return B.addParam(0, SharingDomain::Public, 0, W.P.Machine.WideAddresses);
  }
  ObjectId addBlock();
  Datum addPointer(const Argument &Formal);
  Datum addNumber(const Argument &Formal);
  void leaveResult(const Datum &Result);
  void summarize(ObjectId Id, const Window &Seen);

  Evaluator &Run;
  const WindowedSignature &Wanted;
  const LocId Mark;
  HelperEffects &Effects;
  ObjectId Block = Elsewhere;
  uint32_t BlockRead = 0;
  std::map<ObjectId, Window> Windows;
};

} // namespace

ObjectId WindowedBody::addBlock() {
  Object O;
  O.What = Object::Borrowed;
  O.Size = Wanted.BlockBytes;
  O.Base = addAddress();
  O.Stride = B.addParam(0, SharingDomain::Public);
  const ObjectId Id = Objects.add(std::move(O));
  Contents &C = Cache.change(Id);
  C.Mark = Mark;
  C.cover(Wanted.BlockBytes);
  for (auto [At, Byte] : enumerate(C.Bytes)) {
    Byte.Where = Cell::InMemory;
    Byte.Secret = At < Wanted.SecretBytes;
  }
  return Id;
}

Datum WindowedBody::addPointer(const Argument &Formal) {
  const ArgumentShape &Shape = Wanted.Arguments[Formal.getArgNo()];
  if (Shape.Holds == ArgumentShape::Fixed && !Shape.Global)
    return Mem.Constants.valueOf(*Constant::getNullValue(Formal.getType()));
  if (Shape.Holds == ArgumentShape::Fixed)
    return Pointers.intern(
        Pointers.moved(Pointers.to(Objects.objectOf(*Shape.Global)),
                       B.constant(Shape.Offset)));
  Object O;
  O.Name = Formal.getName();
  O.Key = &Formal;
  O.Base = addAddress();
  if (Shape.Holds == ArgumentShape::Secret) {
    O.What = Object::Secret;
    O.Stride = B.addParam(0, SharingDomain::Public);
    O.Mark = Mark;
    O.Declared = &plainBytes();
    O.Dereferenceable = Formal.getDereferenceableBytes();
    O.Restrict = Shape.Lies == ArgumentShape::Apart;
    O.IsFloating = Shape.Lies == ArgumentShape::Anywhere;
  }
  Try.Windows.insert(O.Key);
  const ObjectId Id = Objects.add(std::move(O));
  if (Objects[Id].isTracked())
    Cache.contents(Id);
  Windows[Id].Argument = Formal.getArgNo();
  return Pointers.intern(Pointers.to(Id));
}

Datum WindowedBody::addNumber(const Argument &Formal) {
  const WindowedSignature::Argument &Shape =
      Wanted.Arguments[Formal.getArgNo()];
  Datum Value;
  for (auto [Index, Width] : enumerate(widthsOf(Formal.getType()))) {
    if (Shape.Holds == ArgumentShape::Fixed) {
      Value.push_back({B.constant(Shape.Words[Index])});
    } else if (Shape.Holds == ArgumentShape::Public) {
      Value.push_back({B.addParam(0, SharingDomain::Public, ~Width)});
    } else {
      Value.push_back({B.mask(Cache.read(Block, BlockRead, 4).V, Width)});
      BlockRead += 4;
    }
  }
  return Value;
}

void WindowedBody::access(const Workbench &On, const Pointer &At,
                          unsigned Bytes, bool Writes) {
  const Reach R = At.Indices.empty()
                      ? Reach{{0, Bytes}, Reach::Exact, Writes}
                      : Reach{{0, Object::Unbounded}, Reach::EitherWay, Writes};
  if (Bytes)
    for (ObjectId Id : At.Targets)
      lent(On, At, Id, R, Bytes);
}

void WindowedBody::lent(const Workbench &On, const Pointer &At, ObjectId Id,
                        const Reach &R, uint32_t SureBytes) {
  // A function that this one calls has objects of its own.
  const auto Found = Windows.find(Id);
  if (&On.Objects != &Objects || Found == Windows.end())
    return;
  if (R.Writes)
    Effects.LastWritten = Found->second.Argument;
  const Span Starts = Mem.Places.offsetsOf(At, Id, 0);
  // A public table may be a constant, which costs far less than a scan.
  if (Starts.Max < 0 || At.Within.Sure.Begin >= Span::Limit ||
      (!At.Indices.empty() && !Objects[Id].isTracked())) {
    Effects.IsUnusable = true;
    return;
  }
  const ByteRange Field = At.Within.Sure;
  const bool StepsBack = Starts.Min > -Span::Limit / 2 ||
                         int32_t(B.splitOffset(At.Offset).second) < 0;
  Reach::Kind How = std::max(R.How, !Starts.Step      ? Reach::Exact
                                    : Starts.Min >= 0 ? Reach::Indexed
                                    : StepsBack       ? Reach::Outside
                                                      : Reach::EitherWay);
  if (How == Reach::EitherWay && Field.End != Object::Unbounded)
    How = Reach::Indexed;
  const ByteRange Range = placed(R, Starts, Field);
  addRange(Found->second.Ranges[How][R.Writes], Range);
  if (How == Reach::Exact && !R.Writes && R.Bytes.End <= SureBytes &&
      !B.Current && At.Targets.size() == 1)
    addRange(Found->second.SurelyRead, Range);
}

void WindowedBody::escape(const Workbench &On, const Pointer &To) {
  if (&On.Objects == &Objects)
    for (ObjectId Id : To.Targets)
      if (const auto Found = Windows.find(Id); Found != Windows.end())
        Effects.Windows[Found->second.Argument].Escapes = true;
}

void WindowedBody::leaveResult(const Datum &Result) {
  for (auto [Index, Part] : enumerate(Result)) {
    Effects.IsUnusable |= Part.Ptr != 0;
    Effects.ResultConstants.push_back(W.F.constant(Part.V));
    Effects.ResultIsSecret.push_back(B.isSecret(Part.V));
    if (!Effects.ResultConstants.back())
      Cache.write(Block, 4 * Index, 4, {Part.V});
  }
}

void WindowedBody::summarize(ObjectId Id, const Window &Seen) {
  const Object &O = Objects[Id];
  WindowUse &Use = Effects.Windows[Seen.Argument];
  uint32_t End = 0;
  for (unsigned How = 0; How <= Reach::Outside; ++How)
    for (const bool Writes : {false, true})
      for (const ByteRange Range : Seen.Ranges[How][Writes]) {
        Reach *Last = Use.Touched.empty() ? nullptr : &Use.Touched.back();
        if (Last && Last->How == How && Last->Writes == Writes &&
            Last->Bytes.End == Range.Begin)
          Last->Bytes.End = Range.End;
        else
          Use.Touched.push_back({Range, Reach::Kind(How), Writes});
        End = std::max(End, Range.End);
      }
  for (const ByteRange Range : Seen.SurelyRead)
    if (Range.Begin == Use.SureBytes)
      Use.SureBytes = Range.End;
  Use.SureBytes = std::max<uint32_t>(
      Use.SureBytes,
      Wanted.Callee.getArg(Seen.Argument)->getDereferenceableBytes());
  Use.Escapes |= O.ShowsAddress;
  Use.Map = O.Map;
  // The object's own account is coarser, but nothing gets past it.
  Effects.IsUnusable |=
      (O.Written && !Use.isWritten() && !Use.Escapes) || O.Extent > End;
  if (!O.Map)
    return;
  Effects.IsUnusable |=
      O.Map->endlessPeriod() ||
      (O.Written && O.Map->under(Span::only(0), O.Map->knownEnd())
                        .has(ByteKind::SecretPointer));
}

void WindowedBody::write(const CallInst &Site, unsigned Index) {
  Run.begin();
  if (Wanted.BlockBytes)
    Block = addBlock();
  SmallVector<Datum> Args;
  for (const Argument &Formal : Wanted.Callee.args())
    Args.push_back(Formal.getType()->isPointerTy() ? addPointer(Formal)
                                                   : addNumber(Formal));
  const std::optional<Datum> Result =
      Run.Flow.runFunction(Wanted.Callee, Args, &Site);
  if (Try.stopped())
    return;
  if (Result)
    leaveResult(*Result);
  Run.finish(Index, NoValue, Result.has_value());
  if (Try.stopped())
    return;
  Effects.IsUnusable |= !Result;
  for (const auto &[Id, Seen] : Windows)
    summarize(Id, Seen);
  for (ObjectId Id : Objects.secrets())
    Effects.IsUnusable |=
        !Windows.count(Id) && (Objects[Id].Read || Objects[Id].Written);
  Effects.WritesPublicMemory = writesPublicMemory(W.P, W.P.Functions[Index]);
}

void writeWindowed(Attempt &Try, const WindowedSignature &Wanted,
                   const CallInst &Site, LocId At, LocId Mark,
                   Specialization &Out) {
  Out.Callee = &Wanted.Callee;
  Out.Function = Try.Out.Code.Functions.size();
  Try.Out.Code.Functions.emplace_back();
  Out.Windowed = std::make_shared<HelperEffects>();
  Out.Windowed->Windows.resize(Wanted.Arguments.size());
  Evaluator Inner(Try);
  Inner.W.B.Loc = At;
  WindowedBody Body(Inner, Wanted, Mark, *Out.Windowed);
  const SaveAndRestore<AccessObserver *> Watched(Try.Observer, &Body);
  const SaveAndRestore Scaled(Try.Strategy.UnrollScale, Wanted.UnrollScale);
  Body.write(Site, Out.Function);
  Out.Totals = std::move(Inner.Totals);
}

} // namespace maskpass
