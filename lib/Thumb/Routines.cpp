//===- Routines.cpp - Out-of-line gadgets ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Routines.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace maskpass;
using namespace maskpass::thumb;

namespace {

using Words = llvm::SmallVector<VReg, 8>;

/// One share of a product's operands, and of its result so far.
struct Column {
  VReg A = None, B = None, C = None;
};

/// Where a Column lies in the copy on the stack.
constexpr uint32_t OfA = 0, OfB = 4, OfC = 8, ColumnBytes = 12;

class RoutineBuilder {
public:
  RoutineBuilder(const Program &P, std::string Name, unsigned Arguments);

  MFunction straightProduct(GadgetCall Call, bool Primed = false);
  MFunction loopedProduct(GadgetCall Call);
  MFunction straightRefresh(unsigned Shares);
  MFunction layeredRefresh(unsigned Shares);

private:
  VReg emit(const MInst &I);
  void draw(VReg Dst);
  VReg share(unsigned Index);
  VReg binary(Opc Code, VReg A, VReg B);
  VReg offset(VReg Pointer, int32_t Bytes);
  VReg load(unsigned Index, VReg Base, uint32_t Offset, Area In = {});
  void store(VReg Word, VReg Base, uint32_t Offset, Area In = {});
  Words step(GadgetKind Kind, const Gadget &G, Words Inputs);
  void pair(GadgetKind Kind, Column &I, Column &J);
  void refreshPair(VReg &X, VReg &Y);
  Column loadColumn(unsigned Index, VReg Base, uint32_t Offset);
  void crossColumn(GadgetKind Kind, Column (&Rows)[2], unsigned Index,
                   VReg Base, uint32_t Offset);

  BlockId addBlock(double Weight, const Words &Like = {});
  Words enter(BlockId Id);
  void jump(BlockId To, const Words &Args);
  void branch(Cond When, VReg A, VReg B, BlockId Taken, BlockId Other,
              const Words &TakenArgs, const Words &OtherArgs);
  void forEachShare(unsigned Count, Words Pointers, llvm::ArrayRef<int> Strides,
                    llvm::function_ref<void(const Words &, unsigned)> Body);
  VReg columnLoop(GadgetKind Kind, Column (&Rows)[2], VReg Pointer,
                  unsigned Columns, double Runs);

  const Program &P;
  MFunction F;
  Words Args;
  BlockId Current = 0;
  uint32_t Steps = 0;
  /// Random words that the caller has drawn, and that are still unused.
  unsigned Given = 0;
  /// Share indices only tell the words of one block apart.
  bool Looped = false;
};

} // namespace

RoutineBuilder::RoutineBuilder(const Program &P, std::string Name,
                               unsigned Arguments)
    : P(P), F(std::move(Name), P.shares()) {
  Args = enter(addBlock(1, Words(Arguments, AnyPublic)));
}

VReg RoutineBuilder::emit(const MInst &I) {
  F.Blocks[Current].Insts.push_back(I);
  return I.Dst;
}

/// Given words alternate with new ones, which keeps the generator busy.
void RoutineBuilder::draw(VReg Dst) {
  if (!Given || Steps % 2) {
    emit(F.draw(Dst, P.Options));
    return;
  }
  MInst Load(Opc::Load, Dst, None, None, 4 * --Given);
  Load.In = Area::Incoming;
  Load.ReadOnly = true;
  emit(Load);
}

VReg RoutineBuilder::share(unsigned Index) {
  Value Word;
  Word.Shows = Exposure::share(Index);
  Word.Passing = Looped;
  return F.addValue(Word);
}

/// Of two words of one share.
VReg RoutineBuilder::binary(Opc Code, VReg A, VReg B) {
  Value Word = F.Values[A];
  Word.From.merge(F.Values[B].From);
  return emit({Code, F.addValue(Word), A, B});
}

VReg RoutineBuilder::offset(VReg Pointer, int32_t Bytes) {
  return emit({Bytes < 0 ? Opc::Sub : Opc::Add, F.addValue(), Pointer, None,
               uint32_t(std::abs(Bytes))});
}

VReg RoutineBuilder::load(unsigned Index, VReg Base, uint32_t Offset, Area In) {
  MInst I(Opc::Load, share(Index), Base, None, Offset);
  I.In = In;
  I.Share = Index;
  return emit(I);
}

void RoutineBuilder::store(VReg Word, VReg Base, uint32_t Offset, Area In) {
  MInst I(Opc::Store, None, Base, Word, Offset);
  I.In = In;
  I.Share = F.Values[Word].Shows.Index;
  emit(I);
}

/// Applies G, a gadget on two shares whose wires are numbered as in Kind's.
Words RoutineBuilder::step(GadgetKind Kind, const Gadget &G, Words Inputs) {
  Value Label;
  Label.InPair = true;
  Label.Gadget = ++Steps;
  for (unsigned Side : {0, 1})
    Label.Pair[Side] = F.Values[Inputs[Side]].Shows.Index;
  Words Wires = std::move(Inputs), Outputs;
  for (WireId Id = Wires.size(); Id < G.Wires.size(); ++Id) {
    const Wire &W = G.Wires[Id];
    if (W.Code == Wire::Not) {
      Wires.push_back(Wires[W.A]);
      continue;
    }
    Label.Shows = Exposure::inGadget(W.Code == Wire::Random ? Exposure::Random
                                                            : Exposure::Wire,
                                     Id, Kind, Steps);
    bool IsOutput = llvm::is_contained(G.Outputs, Id);
    VReg Dst = IsOutput ? share(Label.Pair[Outputs.size()]) : F.addValue(Label);
    Wires.push_back(Dst);
    if (W.Code == Wire::Random) {
      draw(Dst);
      continue;
    }
    assert(G.Wires[W.A].Code != Wire::Not && "only BIC's second operand");
    Opc Code = W.Code == Wire::Xor              ? Opc::Eor
               : G.Wires[W.B].Code == Wire::Not ? Opc::Bic
                                                : Opc::And;
    emit({Code, Dst, Wires[W.A], Wires[W.B]});
    Ancestry &From = F.Values[Dst].From = F.Values[Wires[W.A]].From;
    From.merge(F.Values[Wires[W.B]].From);
    if (IsOutput) {
      From.merge(Ancestry::only(Steps));
      Outputs.push_back(Dst);
    }
  }
  return Outputs;
}

void RoutineBuilder::pair(GadgetKind Kind, Column &I, Column &J) {
  Words C = step(Kind, describePair(Kind), {I.A, J.A, I.B, J.B, I.C, J.C});
  I.C = C[0];
  J.C = C[1];
}

void RoutineBuilder::refreshPair(VReg &X, VReg &Y) {
  Words C = step(GadgetKind::Refresh, describe(GadgetKind::Refresh, 2), {X, Y});
  X = C[0];
  Y = C[1];
}

BlockId RoutineBuilder::addBlock(double Weight, const Words &Like) {
  MBlock &B = F.Blocks.emplace_back();
  B.Weight = Weight;
  B.Ordered = true;
  B.Ends = Block::Return;
  for (VReg V : Like)
    B.Params.push_back(F.Values[V].isPublic() ? F.addValue()
                                              : share(F.Values[V].Shows.Index));
  return F.Blocks.size() - 1;
}

Words RoutineBuilder::enter(BlockId Id) {
  Current = Id;
  return Words(llvm::ArrayRef(F.Blocks[Id].Params));
}

void RoutineBuilder::jump(BlockId To, const Words &Args) {
  F.Blocks[Current].Ends = Block::Jump;
  F.Blocks[Current].Edges = {{To, {Args.begin(), Args.end()}}};
}

void RoutineBuilder::branch(Cond When, VReg A, VReg B, BlockId Taken,
                            BlockId Other, const Words &TakenArgs,
                            const Words &OtherArgs) {
  MInst Test(Opc::Compare, None, A, B);
  Test.When = When;
  emit(Test);
  F.Blocks[Current].Ends = Block::Branch;
  F.Blocks[Current].Edges = {{Taken, {TakenArgs.begin(), TakenArgs.end()}},
                             {Other, {OtherArgs.begin(), OtherArgs.end()}}};
}

/// Body gets the pointers, and how many shares past them it is to work.
void RoutineBuilder::forEachShare(
    unsigned Count, Words Pointers, llvm::ArrayRef<int> Strides,
    llvm::function_ref<void(const Words &, unsigned)> Body) {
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

MFunction RoutineBuilder::straightProduct(GadgetCall Call, bool Primed) {
  const unsigned Shares = P.shares();
  Given = Primed ? Shares : 0;
  std::vector<Column> All(Shares);
  auto Get = [&](unsigned I) -> Column & {
    if (All[I].A == None) {
      All[I].A = load(I, Args[1], 4 * I);
      All[I].B = load(I, Args[2], 4 * I);
      All[I].C = binary(Opc::And, All[I].A, All[I].B);
    }
    return All[I];
  };
  auto Pair = [&](unsigned I, unsigned J) {
    Column &First = Get(I);
    pair(Call.Kind, First, Get(J));
  };
  // The next rows are the columns that have just been in registers.
  std::vector<unsigned> Left(Shares);
  std::iota(Left.begin(), Left.end(), 0);
  while (!Left.empty()) {
    llvm::ArrayRef<unsigned> Rows = llvm::ArrayRef(Left).take_front(2);
    if (Rows.size() == 2)
      Pair(Rows[0], Rows[1]);
    for (unsigned J : llvm::drop_begin(Left, Rows.size()))
      for (unsigned I : Rows)
        Pair(I, J);
    for (unsigned I : Rows) {
      VReg Result = Get(I).C;
      if (Call.Accumulate)
        Result = binary(Opc::Eor, Result, load(I, Args[3], 4 * I));
      store(Result, Args[0], 4 * I);
    }
    Left.erase(Left.begin(), Left.begin() + Rows.size());
    std::reverse(Left.begin(), Left.end());
  }
  return std::move(F);
}

Column RoutineBuilder::loadColumn(unsigned Index, VReg Base, uint32_t Offset) {
  return {load(Index, Base, Offset + OfA, Area::Near),
          load(Index, Base, Offset + OfB, Area::Near),
          load(Index, Base, Offset + OfC, Area::Near)};
}

void RoutineBuilder::crossColumn(GadgetKind Kind, Column (&Rows)[2],
                                 unsigned Index, VReg Base, uint32_t Offset) {
  Column J = loadColumn(Index, Base, Offset);
  for (Column &I : Rows)
    pair(Kind, I, J);
  store(J.C, Base, Offset + OfC, Area::Near);
}

/// Takes Columns at a time from Pointer, which moves down until it is below SP:
/// that test needs no register. Returns where it ends.
VReg RoutineBuilder::columnLoop(GadgetKind Kind, Column (&Rows)[2],
                                VReg Pointer, unsigned Columns, double Runs) {
  Words State{Pointer, Rows[0].C, Rows[1].C};
  double Outer = F.Blocks[Current].Weight;
  BlockId Loop = addBlock(Outer * Runs, State), After = addBlock(Outer, State);
  auto Continue = [&](BlockId Id) {
    branch(Cond::Ls, None, Pointer, Loop, After, State, State);
    Words Params = enter(Id);
    std::tie(Pointer, Rows[0].C, Rows[1].C) =
        std::tuple(Params[0], Params[1], Params[2]);
  };
  Continue(Loop);
  for (unsigned K = 0; K < Columns; ++K)
    crossColumn(Kind, Rows, 2 + K, Pointer, K * ColumnBytes);
  Pointer = offset(Pointer, -int(Columns * ColumnBytes));
  State = {Pointer, Rows[0].C, Rows[1].C};
  Continue(After);
  return Pointer;
}

MFunction RoutineBuilder::loopedProduct(GadgetCall Call) {
  constexpr int Wide = 8, Narrow = 2, Step = ColumnBytes;
  const unsigned Shares = P.shares(), Even = Shares & ~1u;
  Looped = true;
  F.Stack[Area::Near] = Shares * ColumnBytes;
  // Pointers into the copy are short by the start of its area.
  auto ColumnAt = [&](unsigned Index) {
    return F.frameAddress(Area::Elsewhere, Index * ColumnBytes);
  };
  forEachShare(Shares, {Args[1], Args[2], ColumnAt(0)}, {4, 4, Step},
               [&](const Words &At, unsigned K) {
                 VReg A = load(K, At[0], 4 * K), B = load(K, At[1], 4 * K);
                 store(A, At[2], K * Step + OfA, Area::Near);
                 store(B, At[2], K * Step + OfB, Area::Near);
                 store(binary(Opc::And, A, B), At[2], K * Step + OfC,
                       Area::Near);
               });

  // Each two rows meet the shares below them, and an odd one at the top.
  BlockId Outer = addBlock(Even / 2.0, {AnyPublic});
  jump(Outer, {ColumnAt(Even - 2)});
  VReg Row = enter(Outer)[0];
  Column Rows[2] = {loadColumn(0, Row, 0), loadColumn(1, Row, Step)};
  pair(Call.Kind, Rows[0], Rows[1]);
  if (Even != Shares)
    crossColumn(Call.Kind, Rows, 2, None, Even * Step);
  if (P.Machine.ForSize) {
    columnLoop(Call.Kind, Rows, offset(Row, -Step), 1, Shares / 2.0);
  } else {
    VReg Rest = columnLoop(Call.Kind, Rows, offset(Row, -Wide * Step), Wide,
                           Shares / 2.0 / Wide);
    columnLoop(Call.Kind, Rows, offset(Rest, (Wide - Narrow) * Step), Narrow,
               2);
  }
  store(Rows[0].C, Row, OfC, Area::Near);
  store(Rows[1].C, Row, Step + OfC, Area::Near);
  VReg Next = offset(Row, -2 * Step);
  BlockId Done = addBlock(1);
  branch(Cond::Ls, None, Next, Outer, Done, {Next}, {});
  enter(Done);

  Words Pointers{Args[0], ColumnAt(0)};
  if (Call.Accumulate)
    Pointers.push_back(Args[3]);
  forEachShare(Shares, Pointers, {4, Step, 4},
               [&](const Words &At, unsigned K) {
                 VReg Result = load(K, At[1], K * Step + OfC, Area::Near);
                 if (Call.Accumulate)
                   Result = binary(Opc::Eor, Result, load(K, At[2], 4 * K));
                 store(Result, At[0], 4 * K);
               });
  return std::move(F);
}

MFunction RoutineBuilder::straightRefresh(unsigned Shares) {
  std::vector<RefreshStep> All = refreshSteps(Shares);
  std::vector<unsigned> StepsLeft(Shares);
  for (auto [I, J] : All) {
    ++StepsLeft[I];
    ++StepsLeft[J];
  }
  Words Now(Shares, None);
  for (auto [I, J] : All) {
    for (unsigned K : {I, J})
      if (Now[K] == None)
        Now[K] = load(K, Args[1], 4 * K);
    refreshPair(Now[I], Now[J]);
    for (unsigned K : {I, J})
      if (!--StepsLeft[K])
        store(Now[K], Args[0], 4 * K);
  }
  return std::move(F);
}

static std::string refreshName(const Program &P, unsigned Shares) {
  return P.Functions[0].Name + ".refresh" + std::to_string(Shares);
}

/// A layer, each half by its own routine, and a layer again.
MFunction RoutineBuilder::layeredRefresh(unsigned Shares) {
  const unsigned Half = Shares / 2;
  Looped = true;
  auto Layer = [&](const Words &At, unsigned K) {
    VReg X = load(2 * K, At.back(), 4 * K);
    VReg Y = load(2 * K + 1, At.back(), 4 * (Half + K));
    refreshPair(X, Y);
    store(X, At[0], 4 * K);
    store(Y, At[0], 4 * (Half + K));
  };
  if (Shares % 2)
    store(load(Shares, Args[1], 8 * Half), Args[0], 8 * Half);
  forEachShare(Half, Args, {4, 4}, Layer);
  emit(F.call({refreshName(P, Half), false, {Args[0], Args[0]}}));
  VReg Upper = offset(Args[0], 4 * Half);
  emit(F.call({refreshName(P, Shares - Half), false, {Upper, Upper}}));
  forEachShare(Half, {Args[0]}, {4}, Layer);
  return std::move(F);
}

bool thumb::hasRoutine(const Program &P, GadgetCall Call) {
  if (Call.Kind == GadgetKind::Refresh)
    return P.shares() == 2 || P.shares() >= 4;
  return Call.Kind == GadgetKind::Isw || Call.Kind == GadgetKind::Pini;
}

/// With more shares the linear work is short beside the wait for a product.
bool thumb::hasPrimedProducts(const Program &P) {
  return P.Options.Rng == RngKind::Polling && !P.Machine.ForSize &&
         P.shares() >= 5 && P.shares() <= 10;
}

std::string thumb::routineName(const Program &P, GadgetCall Call) {
  if (Call.Kind == GadgetKind::Refresh)
    return refreshName(P, P.shares());
  return P.Functions[0].Name +
         (Call.Kind == GadgetKind::Isw ? ".isw" : ".pini") +
         (Call.Accumulate ? "_xor" : "");
}

/// Halves have at least five shares, where refreshSteps() is the same
/// recursion.
static void addRefresh(const Program &P, unsigned Shares,
                       std::vector<MFunction> &All) {
  std::string Name = refreshName(P, Shares);
  if (llvm::any_of(All, [&](const MFunction &F) { return F.Name == Name; }))
    return;
  RoutineBuilder Builder(P, Name, 2);
  if (Shares <= (P.Machine.ForSize ? 9 : 16))
    return All.push_back(Builder.straightRefresh(Shares));
  addRefresh(P, Shares / 2, All);
  addRefresh(P, Shares - Shares / 2, All);
  All.push_back(Builder.layeredRefresh(Shares));
}

std::vector<MFunction> thumb::buildRoutines(const Program &P, GadgetCall Call) {
  std::vector<MFunction> All;
  if (Call.Kind == GadgetKind::Refresh) {
    addRefresh(P, P.shares(), All);
    return All;
  }
  const unsigned Arguments = Call.Accumulate ? 4 : 3;
  if (hasPrimedProducts(P))
    All.push_back(
        RoutineBuilder(P, routineName(P, Call) + PrimedSuffix, Arguments)
            .straightProduct(Call, true));
  RoutineBuilder Builder(P, routineName(P, Call), Arguments);
  unsigned Straight = P.Machine.ForSize              ? 4
                      : Call.Kind == GadgetKind::Isw ? 16
                                                     : 12;
  All.push_back(P.shares() <= Straight ? Builder.straightProduct(Call)
                                       : Builder.loopedProduct(Call));
  return All;
}
