//===- RoutineBuilder.cpp - Labelled code for a gadget's routine ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "RoutineBuilder.h"

#include "llvm/ADT/STLExtras.h"

using namespace maskpass;
using namespace maskpass::codegen;

using Gate = InstrInfo::Gate;

RoutineBuilder::RoutineBuilder(const Program &P, const InstrInfo &Isa,
                               std::string Name, unsigned Arguments,
                               bool Looped, unsigned Given)
    : F(std::move(Name), P.shares()), P(P), Isa(Isa), Looped(Looped),
      Given(Given) {
  assert(Arguments <= Isa.Core.Abi.Arguments && "too few argument registers");
  Args = enter(addBlock(1, VRegs(Arguments, AnyPublic)));
}

VReg RoutineBuilder::emit(const MInst &I) {
  F.Blocks[Current].Insts.push_back(I);
  return I.Dst;
}

/// Given words alternate with new ones, which keeps the generator busy.
void RoutineBuilder::draw(VReg Dst) {
  if (!Given || Applied % 2) {
    MInst Draw = Isa.draw(F, Dst, P.Options);
    if (WordsAt != None) {
      Draw.A = WordsAt;
      Draw.Imm = 4 * NextWord++;
    }
    emit(Draw);
    return;
  }
  MInst Load(MOp::Load, Dst, None, None, 4 * --Given);
  Load.In = Area::Incoming;
  Load.ReadOnly = true;
  emit(Load);
}

VReg RoutineBuilder::drawBelow(VReg Pointer, unsigned Count) {
  NextWord = 0;
  return WordsAt = offset(Pointer, -4 * Count);
}

VReg RoutineBuilder::share(unsigned Index) {
  WordLabel Label;
  Label.Shows = Exposure::share(Index);
  Label.Passing = Looped;
  return F.addValue(Label);
}

VReg RoutineBuilder::gate(Gate Which, VReg A, VReg B) {
  WordLabel Label = F.Values[A];
  Label.From.merge(F.Values[B].From);
  return emit(Isa.gate(Which, F.addValue(Label), A, B));
}

VReg RoutineBuilder::offset(VReg Pointer, int32_t Bytes) {
  return emit(Isa.addConstant(F.addValue(), Pointer, Bytes));
}

VReg RoutineBuilder::load(unsigned Index, VReg Base, uint32_t Offset, Area In) {
  MInst I(MOp::Load, share(Index), Base, None, Offset);
  I.In = In;
  I.Share = Index;
  return emit(I);
}

void RoutineBuilder::store(VReg Word, VReg Base, uint32_t Offset, Area In) {
  MInst I(MOp::Store, None, Base, Word, Offset);
  I.In = In;
  I.Share = F.Values[Word].Shows.Index;
  emit(I);
}

void RoutineBuilder::call(std::string Callee, const VRegs &Arguments) {
  emit(F.call({std::move(Callee), false, Arguments}));
}

VRegs RoutineBuilder::apply(GadgetKind Kind, const Gadget &G, VRegs Inputs) {
  WordLabel Label;
  Label.InPair = true;
  Label.Gadget = ++Applied;
  for (unsigned Side : {0, 1})
    Label.Pair[Side] = F.Values[Inputs[Side]].Shows.Index;
  auto IsFolded = [&](WireId Id) {
    return G.Wires[Id].Code == Wire::Not && Isa.hasAndNot();
  };
  VRegs Wires = std::move(Inputs), Outputs;
  for (WireId Id = Wires.size(); Id < G.Wires.size(); ++Id) {
    const Wire &W = G.Wires[Id];
    if (IsFolded(Id)) {
      Wires.push_back(Wires[W.A]);
      continue;
    }
    Label.Shows = Exposure::inGadget(W.Code == Wire::Random ? Exposure::Random
                                                            : Exposure::Wire,
                                     Id, Kind, Applied);
    bool IsOutput = llvm::is_contained(G.Outputs, Id);
    VReg Dst = IsOutput ? share(Label.Pair[Outputs.size()]) : F.addValue(Label);
    Wires.push_back(Dst);
    if (W.Code == Wire::Random) {
      draw(Dst);
      continue;
    }
    Ancestry &From = F.Values[Dst].From = F.Values[Wires[W.A]].From;
    if (W.Code == Wire::Not) {
      emit(Isa.gate(Gate::Not, Dst, None, Wires[W.A]));
    } else {
      assert(!IsFolded(W.A) && (W.Code == Wire::And || !IsFolded(W.B)) &&
             "only an AND's second operand can be complemented");
      Gate Which = W.Code == Wire::Xor ? Gate::Xor
                   : IsFolded(W.B)     ? Gate::AndNot
                                       : Gate::And;
      emit(Isa.gate(Which, Dst, Wires[W.A], Wires[W.B]));
      From.merge(F.Values[Wires[W.B]].From);
    }
    if (IsOutput) {
      From.merge(Ancestry::only(Applied));
      Outputs.push_back(Dst);
    }
  }
  return Outputs;
}

BlockId RoutineBuilder::addBlock(double Weight, const VRegs &Like) {
  MBlock &B = F.Blocks.emplace_back();
  B.Weight = Weight;
  B.Ordered = true;
  B.Ends = Block::Return;
  for (VReg V : Like)
    B.Params.push_back(F.Values[V].isPublic() ? F.addValue()
                                              : share(F.Values[V].Shows.Index));
  return F.Blocks.size() - 1;
}

VRegs RoutineBuilder::enter(BlockId Id) {
  Current = Id;
  return VRegs(llvm::ArrayRef(F.Blocks[Id].Params));
}

void RoutineBuilder::jump(BlockId To, const VRegs &Arguments) {
  F.Blocks[Current].Ends = Block::Jump;
  F.Blocks[Current].Edges = {{To, {Arguments.begin(), Arguments.end()}}};
}

void RoutineBuilder::branch(Cond When, VReg A, VReg B, BlockId Taken,
                            BlockId Other, const VRegs &TakenArgs,
                            const VRegs &OtherArgs) {
  MInst Test(MOp::Compare, None, A, B);
  Test.When = When;
  emit(Test);
  F.Blocks[Current].Ends = Block::Branch;
  F.Blocks[Current].Edges = {{Taken, {TakenArgs.begin(), TakenArgs.end()}},
                             {Other, {OtherArgs.begin(), OtherArgs.end()}}};
}

void RoutineBuilder::forEachShare(
    unsigned Count, VRegs Pointers, llvm::ArrayRef<int> Strides,
    llvm::function_ref<void(const VRegs &, unsigned)> Body) {
  unsigned Unroll = std::min(Count, P.Machine.ForSize ? 1u : 8u);
  unsigned Passes = Count / Unroll;
  VReg End = offset(Pointers[0], Passes * Unroll * Strides[0]);
  BlockId Loop = addBlock(Passes, Pointers), After = addBlock(1);
  jump(Loop, Pointers);
  Pointers = enter(Loop);
  for (unsigned K = 0; K < Unroll; ++K)
    Body(Pointers, K);
  for (auto [Pointer, Stride] : llvm::zip(Pointers, Strides))
    Pointer = offset(Pointer, Unroll * Stride);
  branch(Cond::Ne, Pointers[0], End, Loop, After, Pointers, {});
  enter(After);
  for (unsigned K = 0; K < Count % Unroll; ++K)
    Body(Pointers, K);
}
