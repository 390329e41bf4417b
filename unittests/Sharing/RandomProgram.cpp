//===- RandomProgram.cpp - Seeded legal programs --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "RandomProgram.h"

#include "maskpass/Program/Builder.h"

#include <random>

using namespace llvm;

namespace maskpass {
namespace {

class Generator {
public:
  Generator(Program &P, Function &F, unsigned Seed, unsigned Length)
      : B(P, F), F(F), Random(Seed), Length(Length) {}
  void run(bool IsEntry);

private:
  unsigned below(unsigned N) { return Random() % N; }
  ValueId pick(ArrayRef<ValueId> From) {
    return From[From.size() - 1 -
                below(std::min<size_t>(From.size(), below(2) ? 4 : 40))];
  }
  ValueId secret() { return pick(Secrets); }
  ValueId plain() { return below(2) ? pick(Publics) : B.constant(Random()); }
  ValueId raw(Op Code, ArrayRef<ValueId> Args, uint32_t Imm = 0);
  void access();
  void compute();
  void fill() {
    for (unsigned I = below(Length); I; --I)
      below(5) ? compute() : access();
  }
  Edge edgeTo(BlockId To);
  BlockId blockWithParams(unsigned Depth, double Weight);
  void enter(BlockId Id);

  Builder B;
  Function &F;
  std::mt19937 Random;
  const unsigned Length;
  bool MayCall = false;
  ValueId State = NoValue, Stride = NoValue;
  std::vector<ValueId> Secrets, Publics;
};

ValueId Generator::raw(Op Code, ArrayRef<ValueId> Args, uint32_t Imm) {
  Inst I;
  I.Code = Code;
  I.Args.assign(Args.begin(), Args.end());
  I.Imm = Imm;
  I.Domain = SharingDomain::Boolean;
  return Secrets.emplace_back(B.append(I));
}

void Generator::access() {
  const uint8_t Bytes = below(2) ? 4 : 1 << below(2);
  const Access Mem = {1, Bytes, Bytes};
  ValueId Address = State;
  uint32_t Offset = below(4 * StateWords / Bytes) * Bytes;
  if (!below(4)) {
    Address = B.add(State, B.mask(pick(Publics), 4 * StateWords - 4));
    Offset = 0;
  }
  switch (below(8)) {
  case 0: // A public field: written to every share, read from the first.
    B.store(plain(), Address, Stride, Offset, Mem);
    Publics.push_back(B.load(Address, NoValue, Offset, Mem));
    break;
  case 1:
    if (MayCall) {
      Publics.push_back(raw(Op::Call, {State, Stride, plain()}, 1));
      F[Secrets.back()].Domain = SharingDomain::Public;
      Secrets.pop_back();
    }
    break;
  case 2:
  case 3:
  case 4:
    B.store(secret(), Address, Stride, Offset, Mem);
    break;
  default:
    Secrets.push_back(B.load(Address, Stride, Offset, Mem));
  }
}

void Generator::compute() {
  switch (below(16)) {
  case 0:
    raw(Op::Not, {secret()});
    break;
  case 1:
    raw(below(2) ? Op::Xor : Op::And, {plain(), secret()});
    break;
  case 2:
  case 3:
    raw(std::array{Op::Shl, Op::LShr, Op::AShr,
                   Op::RotR}[std::min(below(12), 3u)],
        {secret(), B.mask(plain(), 31)});
    break;
  case 4:
    below(2) ? raw(Op::ByteSwap, {secret()}) : raw(Op::Share, {plain()});
    break;
  case 5:
    raw(Op::Select,
        {B.mask(pick(Publics), 1), secret(), below(2) ? secret() : plain()});
    break;
  case 6:
    below(2) ? Secrets.push_back(B.refresh(secret()))
             : Publics.push_back(B.declassify(secret()));
    break;
  case 7:
  case 8:
  case 9: {
    const ValueId Product = raw(Op::And, {secret(), secret()});
    F[Product].By = below(2) ? GadgetKind::Pini : GadgetKind::Isw;
    raw(Op::Xor, {Product, Secrets[below(Secrets.size())]});
    break;
  }
  default:
    raw(Op::Xor, {secret(), secret()});
  }
}

BlockId Generator::blockWithParams(unsigned Depth, double Weight) {
  const BlockId Id = B.addBlock(Depth, Weight);
  for (unsigned I = below(7); I; --I)
    B.addParam(Id, SharingDomain::Boolean);
  return Id;
}

Edge Generator::edgeTo(BlockId To) {
  Edge E = {To, {}};
  for (ValueId Param : F.Blocks[To].Params)
    if (F[Param].isSecret())
      E.Args.push_back(Secrets[below(2) ? below(Secrets.size())
                                        : Secrets.size() - 1 - below(4)]);
  return E;
}

void Generator::enter(BlockId Id) {
  B.Current = Id;
  for (ValueId Param : F.Blocks[Id].Params)
    (F[Param].isSecret() ? Secrets : Publics).push_back(Param);
  fill();
}

void Generator::run(bool IsEntry) {
  MayCall = IsEntry;
  B.addBlock();
  State = B.addParam(0, SharingDomain::Public, 0,
                     B.program().Machine.WideAddresses);
  Stride = B.addParam(0, SharingDomain::Public);
  Publics = {B.addParam(0, SharingDomain::Public)};
  if (below(2))
    Stride = B.constant(4 * StateWords);
  const Access Word = {1, 4, 4};
  for (unsigned I = 0; I < StateWords; ++I)
    Secrets.push_back(B.load(State, Stride, 4 * I, Word));
  fill();
  auto End = [&](Block::Exit How, ValueId Value, SmallVector<Edge, 2> Edges) {
    Block &Current = F.Blocks[B.Current];
    Current.Ends = How;
    Current.Value = Value;
    Current.Edges = std::move(Edges);
  };

  const BlockId Head = blockWithParams(1, 3), Side = blockWithParams(1, 1.5),
                Tail = blockWithParams(1, 3), Exit = blockWithParams(0, 1);
  const ValueId Left = B.addParam(Head, SharingDomain::Public);
  Edge Entering = edgeTo(Head);
  Entering.Args.push_back(B.constant(3));
  End(Block::Jump, NoValue, {Entering});
  enter(Head);
  End(Block::Branch, B.mask(Left, 1), {edgeTo(Side), edgeTo(Tail)});
  const auto InHead = std::pair(Secrets, Publics);
  enter(Side);
  End(Block::Jump, NoValue, {edgeTo(Tail)});
  std::tie(Secrets, Publics) = InHead;
  enter(Tail);
  Edge Again = edgeTo(Head);
  Again.Args.push_back(B.add(Left, B.constant(-1)));
  End(Block::Branch, Again.Args.back(), {Again, edgeTo(Exit)});
  enter(Exit);
  for (unsigned I = 0; I < StateWords; ++I) {
    const ValueId Old = B.load(State, Stride, 4 * I, Word);
    B.store(raw(Op::Xor, {Old, secret()}), State, Stride, 4 * I, Word);
  }
  End(Block::Return, Publics.back(), {});
}

} // namespace

Program randomProgram(unsigned Seed, const Settings &Options, unsigned Length) {
  Program P;
  P.At = Level::Legal;
  P.Options = Options;
  P.Machine.Thumb2 = true;
  P.Locations.emplace_back();
  P.Functions.resize(2);
  for (unsigned Index : {0, 1}) {
    P.Functions[Index].Name = Index ? "helper" : "entry";
    Generator(P, P.Functions[Index], 2 * Seed + Index, Index ? 8 : Length)
        .run(!Index);
  }
  return P;
}

} // namespace maskpass
