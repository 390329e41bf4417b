//===- FixedFootprint.cpp - Bytes that every call touches -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FixedFootprint.h"

#include <map>

using namespace llvm;

namespace maskpass::dropin {
namespace {

constexpr uint32_t Never = ~0u;

/// When a byte, or any byte of a zone, is first written and last read.
struct Times {
  uint32_t FirstWrite = Never, LastRead = 0;

  bool isWritten() const { return FirstWrite != Never; }
  bool feeds(const Times &Reader) const { return FirstWrite < Reader.LastRead; }
};

struct History {
  Times Whole;
  std::vector<Times> Bytes;
};

/// A number, or an offset from a parameter or leaf.
struct Known {
  ValueId Root = NoValue;
  uint32_t Offset = 0;
};

class ConstantRun {
public:
  explicit ConstantRun(const Slice &S) : S(S), F(S.F), Values(F.Values.size()) {
    for (ValueId V : S.Needed.set_bits())
      Values[V] = F[V].Code == Op::Const ? Known{NoValue, F[V].Imm}
                  : F[V].isLeaf()        ? Known{S.Places.of(V).Root, 0}
                                         : Known{V, 0};
  }

  bool run() {
    for (BlockId At = 0; At != S.Flow.exit();) {
      const Block &B = F.Blocks[At];
      for (const Step &Next : S.Steps[At])
        if (!(Next.Inst == NoValue ? visit(Next.Where) : execute(Next.Inst)))
          return false;
      constexpr uint32_t MostSteps = 20'000'000;
      if (++Clock > MostSteps)
        return false;
      if (B.Edges.empty() || (S.Flow.isFork(At) && S.Turns[At] == Turn::Skip))
        At = S.Flow.join(At);
      else if (!S.Flow.isFork(At))
        At = follow(B.Edges[0]);
      else if (S.Turns[At] == Turn::Test && Values[B.Value].Root == NoValue)
        At = follow(B.Edges[!Values[B.Value].Offset]);
      else
        return false;
    }
    return true;
  }

  /// By the secret buffer, and the root of public memory.
  std::map<std::pair<int, ValueId>, History> Zones;

private:
  BlockId follow(const Edge &E) {
    SmallVector<std::pair<ValueId, Known>> Passed;
    for (auto [Arg, Param] : zip_equal(E.Args, F.Blocks[E.To].Params))
      if (S.Needed[Param])
        Passed.emplace_back(Param, Values[Arg]);
    for (auto [Param, Value] : Passed)
      Values[Param] = Value;
    return E.To;
  }

  bool execute(ValueId V) {
    const Inst &I = F[V];
    ++Clock;
    if (I.Code == Op::Load || I.Code == Op::Store)
      return access(I, Values[V]);
    const Known X = Values[I.Args[0]], Y = Values[I.Args.back()];
    if (I.Code == Op::Select)
      Values[V] = Values[I.Args[X.Offset ? 1 : 2]];
    else if (isWordOperation(I.Code))
      Values[V] = {std::min(X.Root, Y.Root),
                   evaluate(I.Code, X.Offset, Y.Offset)};
    const unsigned Roots = (X.Root != NoValue) + (Y.Root != NoValue);
    return I.Code == Op::Select ? X.Root == NoValue
                                : isWordOperation(I.Code) &&
                                      Roots <= unsigned(I.Code == Op::Add);
  }

  bool access(const Inst &I, Known &Out) {
    const Known Address = Values[addressOf(I)];
    if (Address.Root == NoValue ||
        (I.Code == Op::Store && (F[Address.Root].Code != Op::SlotAddr ||
                                 Values[I.Args[0]].Root != NoValue)))
      return false;
    const Inst &Root = F[Address.Root];
    Out = {};
    for (unsigned Byte = 0; Byte < I.Mem.Bytes; ++Byte) {
      const uint32_t At = Address.Offset + I.Imm + Byte;
      if (I.Code == Op::Store) {
        Locals[{Address.Root, At}] = Values[I.Args[0]].Offset >> 8 * Byte;
        continue;
      }
      const std::optional<uint8_t> Found = Root.Code == Op::SlotAddr
                                               ? Locals[{Address.Root, At}]
                                               : constantByte(Root, At);
      if (!Found)
        return false;
      Out.Offset |= uint32_t(*Found) << 8 * Byte;
    }
    return true;
  }

  std::optional<uint8_t> constantByte(const Inst &Root, uint32_t At) const {
    const Program &P = S.Trace.Code;
    if (Root.Code == Op::SymbolAddr && At < P.Symbols[Root.Imm].Contents.size())
      return P.Symbols[Root.Imm].Contents[At];
    if (Root.Code != Op::TableAddr)
      return std::nullopt;
    const Table &T = P.Tables[Root.Imm];
    if (At / T.EntryBytes >= T.Entries.size())
      return std::nullopt;
    return T.Entries[At / T.EntryBytes] >> 8 * (At % T.EntryBytes);
  }

  bool visit(const Visit &V) {
    const bool Public = V.Buffer == Touch::PublicMemory;
    const Known Base = V.Base == NoValue ? Known() : Values[V.Base];
    const Known Varying = V.Varying == NoValue ? Known() : Values[V.Varying];
    if (V.How == Usage::MayWrite || !V.Bytes || Varying.Root != NoValue ||
        (Public && S.Places.of(V.Base).What == Origin::Number) ||
        (V.Base != NoValue && Base.Root == NoValue))
      return false;
    if (!Public && V.Base != NoValue &&
        Base.Root !=
            F.Blocks[0].Params[S.Interface.Parameters[V.Buffer].Position])
      return true;
    if (Public && S.Places.of(Base.Root).What != Origin::Named)
      return S.Places.of(Base.Root).What == Origin::Constant;
    constexpr uint32_t Farthest = 1 << 20;
    const uint32_t Begin = Base.Offset + Varying.Offset + V.Fixed;
    if (uint64_t(Begin) + V.Bytes > Farthest)
      return false;
    History &Zone = Zones[{V.Buffer, Public ? Base.Root : NoValue}];
    Zone.Bytes.resize(std::max<size_t>(Zone.Bytes.size(), Begin + V.Bytes));
    ++Clock;
    auto Note = [&](Times &T) {
      if (V.How == Usage::Read)
        T.LastRead = Clock;
      else
        T.FirstWrite = std::min(T.FirstWrite, Clock);
    };
    Note(Zone.Whole);
    for_each(MutableArrayRef(Zone.Bytes).slice(Begin, V.Bytes), Note);
    return true;
  }

  const Slice &S;
  const Function &F;
  std::vector<Known> Values;
  std::map<std::pair<ValueId, uint32_t>, uint8_t> Locals;
  uint32_t Clock = 0;
};

std::vector<ByteRange> rangesOf(const History &Zone, Usage How) {
  std::vector<ByteRange> Ranges;
  for (auto [At, Byte] : enumerate(Zone.Bytes)) {
    if (How == Usage::Read ? !Byte.LastRead : !Byte.isWritten())
      continue;
    if (Ranges.empty() || Ranges.back().End != At)
      Ranges.push_back({uint32_t(At), uint32_t(At)});
    ++Ranges.back().End;
  }
  return Ranges;
}

} // namespace

std::optional<FixedFootprint> fixedFootprint(const Slice &S) {
  constexpr size_t MostRanges = 8, MostChecks = 32;
  ConstantRun Run(S);
  if (S.SeesAddresses || !Run.run())
    return std::nullopt;
  FixedFootprint Out;
  std::vector<const History *> Histories;
  for (const auto &[Key, Zone] : Run.Zones) {
    Out.Zones.push_back({Key.first, Key.second, rangesOf(Zone, Usage::Read),
                         rangesOf(Zone, Usage::Write)});
    Histories.push_back(&Zone);
    if (Out.Zones.back().Read.size() + Out.Zones.back().Written.size() >
        MostRanges)
      return std::nullopt;
  }

  size_t Checks = 0;
  // Public zones come first.
  for (unsigned Second = 0; Second < Out.Zones.size(); ++Second)
    for (unsigned First = 0; First < Second; ++First) {
      const FixedFootprint::Zone &A = Out.Zones[First], &B = Out.Zones[Second];
      const History &OfA = *Histories[First], &OfB = *Histories[Second];
      if (B.Buffer == Touch::PublicMemory)
        break;
      FixedFootprint::Clash C = {First, Second, {}, true};
      auto KeepApart = [&](ArrayRef<ByteRange> InA, ArrayRef<ByteRange> InB) {
        for (ByteRange X : InA)
          for (ByteRange Y : InB)
            C.Ranges.emplace_back(X, Y);
      };
      KeepApart(A.Written, B.Written);
      if (OfA.Whole.feeds(OfB.Whole))
        KeepApart(A.Written, B.Read);
      if (OfB.Whole.feeds(OfA.Whole))
        KeepApart(A.Read, B.Written);
      bool Feeds = false, BothWrite = false;
      for (auto [X, Y] : zip(OfA.Bytes, OfB.Bytes)) {
        Feeds |= X.feeds(Y) || Y.feeds(X);
        BothWrite |= X.isWritten() && Y.isWritten();
      }
      C.SafeInPlace = !Feeds && !BothWrite;
      Checks += C.Ranges.size();
      // Only the dry run tells whether a public or a secret write came last.
      if (Checks > MostChecks || (BothWrite && A.Buffer == Touch::PublicMemory))
        return std::nullopt;
      if (!C.Ranges.empty())
        Out.Clashes.push_back(std::move(C));
    }
  return Out;
}

} // namespace maskpass::dropin
