//===- Routines.cpp - Out-of-line gadgets ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Routines.h"
#include "PoolWords.h"
#include "RoutineBuilder.h"

#include "maskpass/CodeGen/Lower.h"
#include "maskpass/Gadgets/Loops.h"
#include "maskpass/Target/Costs.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace maskpass;
using namespace maskpass::codegen;

using Gate = InstrInfo::Gate;

namespace {

/// One share of a product's operands, and of its result so far.
struct Column {
  VReg A = None, B = None, C = None;
};

/// Where a Column lies in the copy on the stack.
constexpr int OfA = 0, OfB = 4, OfC = 8, ColumnBytes = 12;

/// Fills a routine whose arguments are as GadgetCall says.
class ProductWriter {
public:
  ProductWriter(RoutineBuilder &R, GadgetCall Call, unsigned Shares)
      : R(R), Call(Call), Pair(describePair(Call.Kind)), Shares(Shares) {}

  void straight(llvm::ArrayRef<Band> Bands);
  void looped(const ProductLoops &Loops, bool FromPool);
  void tiled(const ProductTiles &Tiles);

private:
  void pair(Column &I, Column &J);
  std::vector<Column> multiply(llvm::ArrayRef<Band> Bands, const VRegs &At,
                               bool Stores);
  void crossTile(std::vector<Column> &Tile, const VRegs &At, unsigned Height);
  VRegs advance(const VRegs &Pointers, unsigned By);
  VReg columnAt(unsigned Index);
  Column loadColumn(unsigned Index, VReg Base, uint32_t Offset);
  void crossColumn(Column (&Rows)[2], unsigned Index, VReg Base,
                   uint32_t Offset);
  VReg columnLoop(Column (&Rows)[2], VReg Pointer, int Columns, double Runs);
  void copyIn();
  void copyOut();
  VRegs startWords(const ProductLoops &Loops);
  void topUpWords(VReg Enough);

  RoutineBuilder &R;
  GadgetCall Call;
  Gadget Pair;
  unsigned Shares;
  /// In loops under MASK_RNG_POOL, the end of the words that are still fresh.
  VReg Words = None;
  /// How many words the routine takes at a time, if it does so itself.
  unsigned TopUp = 0;
};

} // namespace

void ProductWriter::pair(Column &I, Column &J) {
  VRegs C = R.apply(Call.Kind, Pair, {I.A, J.A, I.B, J.B, I.C, J.C});
  I.C = C[0];
  J.C = C[1];
}

/// At is as the routine's arguments are.
std::vector<Column> ProductWriter::multiply(llvm::ArrayRef<Band> Bands,
                                            const VRegs &At, bool Stores) {
  std::vector<Column> All(Shares);
  auto Get = [&](unsigned I) -> Column & {
    if (All[I].A == None) {
      All[I].A = R.load(I, At[1], 4 * I);
      All[I].B = R.load(I, At[2], 4 * I);
      All[I].C = R.gate(Gate::And, All[I].A, All[I].B);
    }
    return All[I];
  };
  for (const Band &Each : Bands) {
    for (auto [I, J] : Each.pairs()) {
      Column &First = Get(I);
      pair(First, Get(J));
    }
    for (unsigned I : Each.Rows) {
      VReg Result = Get(I).C;
      if (Call.Accumulate)
        Result = R.gate(Gate::Xor, Result, R.load(I, At[3], 4 * I));
      if (Stores)
        R.store(Result, At[0], 4 * I);
    }
  }
  return All;
}

void ProductWriter::straight(llvm::ArrayRef<Band> Bands) {
  multiply(Bands, R.Args, /*Stores=*/true);
}

VRegs ProductWriter::advance(const VRegs &Pointers, unsigned By) {
  VRegs Moved;
  for (VReg Pointer : Pointers)
    Moved.push_back(By ? R.offset(Pointer, 4 * By) : Pointer);
  return Moved;
}

/// The rows at At meet the tile. Their sums so far are in the result's array.
void ProductWriter::crossTile(std::vector<Column> &Tile, const VRegs &At,
                              unsigned Height) {
  llvm::SmallVector<Column, 2> Rows;
  for (unsigned K = 0; K < Height; ++K) {
    const unsigned Index = Tile.size() + K;
    Rows.push_back({R.load(Index, At[1], 4 * K), R.load(Index, At[2], 4 * K),
                    R.load(Index, At[0], 4 * K)});
  }
  for (Column &J : Tile)
    for (Column &I : Rows)
      pair(I, J);
  for (auto [K, I] : llvm::enumerate(Rows))
    R.store(I.C, At[0], 4 * K);
}

/// A tile's words are values, which the allocator leaves at fixed places in
/// the frame. So nothing is copied, and no loop runs over the columns.
void ProductWriter::tiled(const ProductTiles &Tiles) {
  assert(!Call.Accumulate && "no share is finished before the last tile");
  straight(zigzagBands(Tiles.Rest));
  const unsigned Lone = Tiles.Rest % 2;
  VRegs At = advance(R.Args, Tiles.Rest);
  const BlockId Head = R.addBlock(Tiles.Count, At);
  R.jump(Head, At);
  At = R.enter(Head);
  std::vector<Column> Tile =
      multiply(zigzagBands(Tiles.Width), At, /*Stores=*/false);
  Tile.resize(Tiles.Width);
  if (Lone)
    crossTile(Tile, R.Args, 1);

  auto Sums = [&] {
    return VRegs(llvm::map_range(Tile, [](const Column &J) { return J.C; }));
  };
  auto Enter = [&](BlockId Id) {
    VRegs Params = R.enter(Id);
    for (auto [J, Sum] : llvm::zip(Tile, Params))
      J.C = Sum;
    return VRegs(llvm::drop_begin(Params, Tile.size()));
  };
  VRegs Row = advance(R.Args, Lone), State = Sums();
  State.append(Row);
  const double Passes = (Shares - Tiles.Width + Tiles.Rest) / 4.0;
  const BlockId Rows = R.addBlock(Tiles.Count * Passes, State);
  const BlockId Tail = R.addBlock(Tiles.Count, Sums());
  R.branch(Cond::Ne, Row[0], At[0], Rows, Tail, State, Sums());
  Row = Enter(Rows);
  crossTile(Tile, Row, 2);
  Row = advance(Row, 2);
  State = Sums();
  State.append(Row);
  R.branch(Cond::Ne, Row[0], At[0], Rows, Tail, State, Sums());

  Enter(Tail);
  for (auto [K, J] : llvm::enumerate(Tile))
    R.store(J.C, At[0], 4 * K);
  At = advance(At, Tiles.Width);
  const BlockId Done = R.addBlock(1);
  R.branch(Cond::Ne, At[0], R.offset(R.Args[0], 4 * Shares), Head, Done, At,
           {});
}

/// Pointers into the copy are short by the start of its area.
VReg ProductWriter::columnAt(unsigned Index) {
  return R.F.frameAddress(Area::Elsewhere, Index * ColumnBytes);
}

Column ProductWriter::loadColumn(unsigned Index, VReg Base, uint32_t Offset) {
  return {R.load(Index, Base, Offset + OfA, Area::Near),
          R.load(Index, Base, Offset + OfB, Area::Near),
          R.load(Index, Base, Offset + OfC, Area::Near)};
}

void ProductWriter::crossColumn(Column (&Rows)[2], unsigned Index, VReg Base,
                                uint32_t Offset) {
  Column J = loadColumn(Index, Base, Offset);
  for (Column &I : Rows)
    pair(I, J);
  R.store(J.C, Base, Offset + OfC, Area::Near);
}

/// Takes Columns at a time from Pointer, which moves down until it is below the
/// stack pointer: that test needs no register. Returns where it ends.
VReg ProductWriter::columnLoop(Column (&Rows)[2], VReg Pointer, int Columns,
                               double Runs) {
  llvm::SmallVector<VReg *, 4> Carried{&Pointer, &Rows[0].C, &Rows[1].C};
  if (Words != None)
    Carried.push_back(&Words);
  auto State = [&] { return VRegs(llvm::make_pointee_range(Carried)); };
  double Outer = R.weight();
  BlockId Loop = R.addBlock(Outer * Runs, State());
  BlockId After = R.addBlock(Outer, State());
  auto Continue = [&](BlockId Id) {
    R.branch(Cond::Ls, None, Pointer, Loop, After, State(), State());
    for (auto [Value, Param] : llvm::zip(Carried, R.enter(Id)))
      *Value = Param;
  };
  Continue(Loop);
  if (Words != None)
    Words = R.drawBelow(Words, 2 * Columns);
  for (int K = 0; K < Columns; ++K)
    crossColumn(Rows, 2 + K, Pointer, K * ColumnBytes);
  Pointer = R.offset(Pointer, -Columns * ColumnBytes);
  Continue(After);
  return Pointer;
}

void ProductWriter::copyIn() {
  R.F.Stack[Area::Near] = Shares * ColumnBytes;
  auto Copy = [&](const VRegs &At, unsigned K) {
    VReg A = R.load(K, At[0], 4 * K), B = R.load(K, At[1], 4 * K);
    R.store(A, At[2], K * ColumnBytes + OfA, Area::Near);
    R.store(B, At[2], K * ColumnBytes + OfB, Area::Near);
    R.store(R.gate(Gate::And, A, B), At[2], K * ColumnBytes + OfC, Area::Near);
  };
  R.forEachShare(Shares, {R.Args[1], R.Args[2], columnAt(0)},
                 {4, 4, ColumnBytes}, Copy);
}

void ProductWriter::copyOut() {
  VRegs Pointers{R.Args[0], columnAt(0)};
  if (Call.Accumulate)
    Pointers.push_back(R.Args[3]);
  auto Copy = [&](const VRegs &At, unsigned K) {
    VReg Result = R.load(K, At[1], K * ColumnBytes + OfC, Area::Near);
    if (Call.Accumulate)
      Result = R.gate(Gate::Xor, Result, R.load(K, At[2], 4 * K));
    R.store(Result, At[0], 4 * K);
  };
  R.forEachShare(Shares, Pointers, {4, ColumnBytes, 4}, Copy);
}

/// The words of a pass, but for those of its column loops.
static unsigned wordsBeforeColumns(const ProductLoops &Loops) {
  return Loops.Spare ? 3 : 1;
}

/// Gives the first value of Words. If a buffer cannot hold all the words, then
/// also how high Words must be for the first pass.
VRegs ProductWriter::startWords(const ProductLoops &Loops) {
  const unsigned All = Shares * (Shares - 1) / 2;
  if (All <= MostPoolWords)
    return {R.offset(R.emit(askForWords(R.F.addValue(), All)), 4 * All)};
  // Equal parts leave next to nothing over, and one is enough for any pass.
  const unsigned FirstPass = wordsBeforeColumns(Loops) + 2 * Loops.FirstRow;
  const unsigned Parts =
      std::max<unsigned>(All / std::max(FirstPass, MostPoolWords / 2),
                         llvm::divideCeil(All, MostPoolWords));
  TopUp = std::max<unsigned>(FirstPass, llvm::divideCeil(All, Parts));
  R.F.Stack[Area::Far] = 4 * (FirstPass + TopUp);
  return {R.F.frameAddress(Area::Far, 0),
          R.F.frameAddress(Area::Far, 4 * FirstPass)};
}

void ProductWriter::topUpWords(VReg Enough) {
  const BlockId Take = R.addBlock(R.weight() / 2);
  const BlockId Ready = R.addBlock(R.weight(), {Words});
  R.branch(Cond::Lo, Words, Enough, Take, Ready, {}, {Words});
  R.enter(Take);
  R.emit(takeFromPool(R.F, Words, R.F.constant(TopUp)));
  R.jump(Ready, {R.offset(Words, 4 * TopUp)});
  Words = R.enter(Ready)[0];
}

void ProductWriter::looped(const ProductLoops &Loops, bool FromPool) {
  assert(Loops.Height == 2 && !Loops.ColumnFirst && !Loops.Strips.empty() &&
         Loops.FirstRow == (Loops.Passes - 1) * -Loops.RowStep &&
         "the pointers only fall, two rows at a time, to row 0");
  VRegs State{columnAt(Loops.FirstRow)};
  if (FromPool)
    State.append(startWords(Loops));
  copyIn();
  BlockId Outer = R.addBlock(Loops.Passes, State);
  R.jump(Outer, State);
  State = R.enter(Outer);
  const VReg Row = State[0];
  if (FromPool) {
    Words = State[1];
    if (TopUp)
      topUpWords(State[2]);
    Words = R.drawBelow(Words, wordsBeforeColumns(Loops));
  }
  Column Rows[2] = {loadColumn(0, Row, 0), loadColumn(1, Row, ColumnBytes)};
  pair(Rows[0], Rows[1]);
  if (Loops.Spare)
    crossColumn(Rows, 2, None, *Loops.Spare * ColumnBytes);
  // Each loop leaves its pointer one strip below the columns that it took.
  VReg Pointer = Row;
  int Before = 0;
  for (int Width : Loops.Strips) {
    Pointer =
        columnLoop(Rows, R.offset(Pointer, (Before - Width) * ColumnBytes),
                   Width, Before ? Before / 2.0 / Width : Shares / 2.0 / Width);
    Before = Width;
  }
  R.store(Rows[0].C, Row, OfC, Area::Near);
  R.store(Rows[1].C, Row, ColumnBytes + OfC, Area::Near);
  State[0] = R.offset(Row, Loops.RowStep * ColumnBytes);
  if (FromPool)
    State[1] = Words;
  if (TopUp)
    State[2] = R.offset(State[2], 4 * 2 * Loops.RowStep);
  BlockId Done = R.addBlock(1);
  R.branch(Cond::Ls, None, State[0], Outer, Done, State, {});
  R.enter(Done);
  copyOut();
}

static void refreshPair(RoutineBuilder &R, VReg &X, VReg &Y) {
  VRegs C =
      R.apply(GadgetKind::Refresh, describe(GadgetKind::Refresh, 2), {X, Y});
  X = C[0];
  Y = C[1];
}

/// Each share is loaded for its first step, and stored after its last.
static void straightRefresh(RoutineBuilder &R, unsigned Shares) {
  std::vector<RefreshStep> All = refreshSteps(Shares);
  std::vector<unsigned> StepsLeft(Shares);
  for (auto [I, J] : All) {
    ++StepsLeft[I];
    ++StepsLeft[J];
  }
  VRegs Now(Shares, None);
  for (auto [I, J] : All) {
    for (unsigned K : {I, J})
      if (Now[K] == None)
        Now[K] = R.load(K, R.Args[1], 4 * K);
    refreshPair(R, Now[I], Now[J]);
    for (unsigned K : {I, J})
      if (!--StepsLeft[K])
        R.store(Now[K], R.Args[0], 4 * K);
  }
}

static std::string refreshName(const Program &P, unsigned Shares) {
  return P.Functions[0].Name + ".refresh" + std::to_string(Shares);
}

/// A layer is a loop, and a half is a call. The first layer reads the operand,
/// and the other phases work on the result.
static void phasedRefresh(RoutineBuilder &R, const Program &P,
                          unsigned Shares) {
  const auto Phases = halvingPhases(Shares);
  assert(Phases[0].What == RefreshPhase::Layer && "nothing reads the operand");
  for (unsigned Odd = 2 * Phases[0].Count; Odd < Shares; ++Odd)
    R.store(R.load(Shares, R.Args[1], 4 * Odd), R.Args[0], 4 * Odd);
  VRegs Pointers = R.Args;
  for (const RefreshPhase &Phase : Phases) {
    if (Phase.What == RefreshPhase::Half) {
      VReg At = Phase.First ? R.offset(R.Args[0], 4 * Phase.First) : R.Args[0];
      R.call(refreshName(P, Phase.Count), {At, At});
      continue;
    }
    assert(Phase.First == 0 && "a layer starts at share 0");
    auto Layer = [&](const VRegs &At, unsigned K) {
      VReg X = R.load(2 * K, At.back(), 4 * K);
      VReg Y = R.load(2 * K + 1, At.back(), 4 * (Phase.Count + K));
      refreshPair(R, X, Y);
      R.store(X, At[0], 4 * K);
      R.store(Y, At[0], 4 * (Phase.Count + K));
    };
    R.forEachShare(Phase.Count, Pointers, {4, 4}, Layer);
    Pointers = {R.Args[0]};
  }
}

/// The most shares for which a routine is straight-line code.
static unsigned mostInStraightLine(const Program &P, GadgetKind Kind) {
  if (Kind == GadgetKind::Refresh)
    return P.Machine.ForSize ? 2 * FewestSharesForHalving - 1 : 16;
  if (P.Machine.ForSize)
    return 4;
  return Kind == GadgetKind::Isw ? MaskingCosts::StraightShares : 12;
}

static void addRefresh(const Program &P, const InstrInfo &Isa, unsigned Shares,
                       std::vector<MFunction> &All) {
  std::string Name = refreshName(P, Shares);
  if (llvm::any_of(All, [&](const MFunction &F) { return F.Name == Name; }))
    return;
  const bool Looped = Shares > mostInStraightLine(P, GadgetKind::Refresh);
  RoutineBuilder R(P, Isa, Name, 2, Looped);
  if (Looped) {
    for (const RefreshPhase &Phase : halvingPhases(Shares)) {
      assert(Phase.Count >= FewestSharesForHalving && "another refresh");
      if (Phase.What == RefreshPhase::Half)
        addRefresh(P, Isa, Phase.Count, All);
    }
    phasedRefresh(R, P, Shares);
  } else {
    straightRefresh(R, Shares);
  }
  All.push_back(std::move(R.F));
}

static MFunction buildProduct(const Program &P, const InstrInfo &Isa,
                              GadgetCall Call, bool Primed) {
  const unsigned Shares = P.shares();
  const bool Looped = !Primed && Shares > mostInStraightLine(P, Call.Kind);
  RoutineBuilder R(P, Isa,
                   routineCall(P, Call).Callee + (Primed ? PrimedSuffix : ""),
                   Call.Accumulate ? 4 : 3, Looped, Primed ? Shares : 0);
  ProductWriter Writer(R, Call, Shares);
  if (Looped && !Call.Accumulate && Call.Kind == GadgetKind::Isw &&
      MaskingCosts(P.Options, P.Machine).tilesProducts())
    Writer.tiled(productTiles(Shares, MaskingCosts::StraightShares));
  else if (Looped)
    Writer.looped(fallingRows(Shares, P.Machine.ForSize),
                  P.Options.Rng == RngKind::Pool);
  else
    Writer.straight(zigzagBands(Shares));
  return std::move(R.F);
}

/// With more shares the linear work is short beside the wait for a product.
bool codegen::hasPrimedProducts(const Program &P) {
  return P.Options.Rng == RngKind::Polling && !P.Machine.ForSize &&
         P.shares() >= 5 && P.shares() <= 10;
}

CallSite codegen::routineCall(const Program &P, GadgetCall Gadget) {
  if (Gadget.Kind == GadgetKind::Refresh)
    return {refreshName(P, P.shares()), false, {}, Gadget};
  return {P.Functions[0].Name + "." + GadgetNames[unsigned(Gadget.Kind)] +
              (Gadget.Accumulate ? "_xor" : ""),
          false,
          {},
          Gadget};
}

std::vector<MFunction> codegen::buildRoutines(const Program &P,
                                              const InstrInfo &Isa,
                                              GadgetCall Call) {
  std::vector<MFunction> All;
  if (Call.Kind == GadgetKind::Refresh) {
    addRefresh(P, Isa, P.shares(), All);
    return All;
  }
  if (hasPrimedProducts(P))
    All.push_back(buildProduct(P, Isa, Call, true));
  All.push_back(buildProduct(P, Isa, Call, false));
  return All;
}
