//===- PoolWords.cpp - Where code gets the words of MASK_RNG_POOL ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The runtime moves words from the pool into the frame, where no other
/// task can get them. That call is dear, so one serves as much code as it can:
/// draws, loops that are counted, and callees, which are handed an address.
///
///   r = draw                       take(buffer, 1 + 4 * 2 + 6)
///   4 times:                       r = buffer[0]
///     s = draw             -->     4 times, with p = buffer + 1, + 3, ...:
///     t = draw                       s = p[0]
///   call isw(c, a, b)                t = p[1]
///                                  call isw(c, a, b, buffer + 9)
///
/// A counted loop that needs more than the buffer holds gets another loop
/// around it, which takes the words for several passes. Any other loop takes
/// them in each pass.
///
/// No word is read twice, because every request has an offset of its own, the
/// call dominates it, and neither lies in a loop without the other unless the
/// pointer moves on in that loop.
#include "PoolWords.h"
#include "LoopNest.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Statistic.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Debug.h"
#include "llvm/Support/MathExtras.h"

#include <map>

#define DEBUG_TYPE "codegen"

STATISTIC(NumTakes, "Calls that take words from the pool");
STATISTIC(NumSplitLoops, "Loops split so that a call serves several passes");

using namespace maskpass;
using namespace maskpass::codegen;

MInst codegen::takeFromPool(MFunction &F, VReg To, VReg Count) {
  ++NumTakes;
  return F.call({"mask_pool_take", true, {To, Count}});
}

MInst codegen::askForWords(VReg Address, uint32_t Words) {
  assert(Words <= MostPoolWords && "more than a buffer holds");
  MInst I(MOp::FrameAddress, Address, None, None, Words);
  I.Draws = true;
  return I;
}

namespace {

/// To take so few in vain costs less than a call of their own.
constexpr uint32_t FewWords = 6;

/// An instruction or a loop that needs words.
struct Request {
  /// The instruction. For a loop, the end of the block before it.
  BlockId Block;
  uint32_t Index;
  /// None for a loop that takes its own.
  uint32_t Words;
  BlockId Loop = None;
};

/// Word Offset from Base, or from the start of the buffer if that is None.
struct Place {
  VReg Base = None;
  uint32_t Offset = 0;
};

class WordPlacer {
public:
  /// Given has the words that each callee expects from its caller.
  WordPlacer(MFunction &F, const InstrInfo &Isa,
             const llvm::StringMap<uint32_t> &Given)
      : F(F), Isa(Isa), Given(Given),
        BufferStart(llvm::alignTo(F.Stack[Area::Far], 4)) {}

  /// Returns the words that F expects from its caller.
  uint32_t run();

private:
  uint32_t wordsFor(const MInst &I) const;
  void addBlocksBeforeLoops();
  void findRequests();
  uint32_t wordsPerPass(BlockId Scope);
  bool mayServe(BlockId Scope, BlockId From, const Request &R) const;

  VReg inBuffer(uint32_t Word);
  VReg addressBefore(BlockId Id, uint32_t Index, Place At);
  void hand(const Request &R, Place At);
  Place handAll(BlockId Scope);
  VReg stepThrough(BlockId Header, VReg First);
  void takeWithin(BlockId Scope);
  bool splitLoop(BlockId Header);

  uint32_t endOf(BlockId Id) const;
  BlockId addBlock(BlockId Before, double Weight, bool First = false);
  VReg addParam(BlockId Id, VReg Like);
  void applyEdits();

  MFunction &F;
  const InstrInfo &Isa;
  const llvm::StringMap<uint32_t> &Given;
  const uint32_t BufferStart;
  std::optional<LoopNest> Nest;
  /// In the order in which they run, for each loop and for the function, None.
  std::map<BlockId, std::vector<Request>> Requests;
  /// What is to stand before each instruction, and each added block by its
  /// place in the order.
  std::map<std::pair<BlockId, uint32_t>, std::vector<MInst>> NewCode;
  std::multimap<BlockId, BlockId> NewBlocks;
};

} // namespace

// Requests.

uint32_t WordPlacer::wordsFor(const MInst &I) const {
  if (I.Code == MOp::Call)
    return F.Calls[I.Imm].Foreign ? 0 : Given.lookup(F.Calls[I.Imm].Callee);
  if (!I.Draws || I.A != None)
    return 0;
  return I.Code == MOp::Load ? 1 : I.Imm;
}

/// The block that branches to a loop may itself be the end of another.
void WordPlacer::addBlocksBeforeLoops() {
  std::vector<bool> Seen(F.Blocks.size());
  for (BlockId Id = 0; Id < Seen.size(); ++Id) {
    if (llvm::none_of(F.Blocks[Id].Insts,
                      [&](const MInst &I) { return wordsFor(I); }))
      continue;
    for (BlockId Header = Nest->loopOf(Id); Header != None && !Seen[Header];
         Header = (*Nest)[Header].Parent) {
      Seen[Header] = true;
      const LoopNest::Loop &L = (*Nest)[Header];
      if (!L.Passes || F.Blocks[L.Before].Ends == Block::Jump)
        continue;
      const BlockId New = addBlock(Header, F.Blocks[Header].Weight / *L.Passes);
      MEdge &In = edgeTo(F.Blocks[L.Before], Header), Out{Header, {}};
      for (size_t At = 0; At < In.Args.size(); ++At)
        Out.Args.push_back(addParam(New, F.Blocks[Header].Params[At]));
      In.To = New;
      F.Blocks[New].Edges = {Out};
    }
  }
}

/// Inner loops first, since each is one request of the loop around it.
void WordPlacer::findRequests() {
  for (BlockId Id = F.Blocks.size(); Id--;) {
    llvm::ArrayRef<MInst> Code = F.Blocks[Id].Insts;
    for (uint32_t Index = Code.size(); Index--;)
      if (uint32_t Words = wordsFor(Code[Index]))
        Requests[Nest->loopOf(Id)].push_back({Id, Index, Words});
    if (!Nest->isHeader(Id) || !Requests.count(Id))
      continue;
    std::reverse(Requests[Id].begin(), Requests[Id].end());
    const LoopNest::Loop &L = (*Nest)[Id];
    const uint64_t Words = uint64_t(wordsPerPass(Id)) * L.Passes.value_or(None);
    Requests[L.Parent].push_back(
        Words <= MostPoolWords
            ? Request{L.Before, endOf(L.Before), uint32_t(Words), Id}
            : Request{Id, 0, None, Id});
  }
  std::reverse(Requests[None].begin(), Requests[None].end());
}

/// None unless one call at the start of Scope can serve all of it.
uint32_t WordPlacer::wordsPerPass(BlockId Scope) {
  uint32_t Words = 0;
  for (const Request &R : Requests[Scope]) {
    if (R.Words > MostPoolWords - Words ||
        !mayServe(Scope, Scope == None ? 0 : Scope, R))
      return None;
    Words += R.Words;
  }
  return Words;
}

bool WordPlacer::mayServe(BlockId Scope, BlockId From, const Request &R) const {
  if (From == R.Block || !Nest->isReducible())
    return From == R.Block;
  return Nest->dominates(From, R.Block) &&
         (R.Words <= FewWords || Nest->leadsTo(Scope, From, R.Block));
}

// Answers.

VReg WordPlacer::inBuffer(uint32_t Word) {
  F.Stack[Area::Far] = std::max(F.Stack[Area::Far], BufferStart + 4 * Word);
  return F.frameAddress(Area::Far, BufferStart + 4 * Word);
}

VReg WordPlacer::addressBefore(BlockId Id, uint32_t Index, Place At) {
  if (At.Base == None || !At.Offset)
    return At.Base == None ? inBuffer(At.Offset) : At.Base;
  const MInst Add = Isa.addConstant(F.addValue(), At.Base, 4 * At.Offset);
  NewCode[{Id, Index}].push_back(Add);
  return Add.Dst;
}

void WordPlacer::hand(const Request &R, Place At) {
  if (R.Loop != None) {
    stepThrough(R.Loop, addressBefore(R.Block, R.Index, At));
    return;
  }
  MInst &I = F.Blocks[R.Block].Insts[R.Index];
  if (I.Code == MOp::Call) {
    F.Calls[I.Imm].Args.push_back(addressBefore(R.Block, R.Index, At));
  } else if (I.Code == MOp::FrameAddress) {
    I = Isa.addConstant(I.Dst, addressBefore(R.Block, R.Index, At), 0);
  } else {
    I.A = At.Base;
    I.In = At.Base == None ? Area::Far : Area::Elsewhere;
    I.Imm = (At.Base == None ? BufferStart : 0) + 4 * At.Offset;
  }
}

/// Adds a parameter for the words of Scope. Returns where they end.
Place WordPlacer::handAll(BlockId Scope) {
  Place At{addParam(Scope == None ? 0 : Scope, AnyPublic)};
  for (const Request &R : Requests[Scope]) {
    hand(R, At);
    At.Offset += R.Words;
  }
  return At;
}

/// Gives the loop a pointer that starts as First. Returns it after a pass.
VReg WordPlacer::stepThrough(BlockId Header, VReg First) {
  const LoopNest::Loop &L = (*Nest)[Header];
  const VReg Next = addressBefore(L.Latch, endOf(L.Latch), handAll(Header));
  edgeTo(F.Blocks[L.Before], Header).Args.push_back(First);
  edgeTo(F.Blocks[L.Latch], Header).Args.push_back(Next);
  return Next;
}

void WordPlacer::takeWithin(BlockId Scope) {
  llvm::ArrayRef<Request> Left = Requests[Scope];
  while (!Left.empty()) {
    const Request &First = Left.front();
    if (First.Words == None) {
      if (!splitLoop(First.Loop))
        takeWithin(First.Loop);
      Left = Left.drop_front();
      continue;
    }
    uint32_t Words = 0;
    for (; !Left.empty() && Left[0].Words <= MostPoolWords - Words &&
           mayServe(Scope, First.Block, Left[0]);
         Left = Left.drop_front()) {
      hand(Left[0], {None, Words});
      Words += Left[0].Words;
    }
    inBuffer(Words);
    NewCode[{First.Block, First.Index}].push_back(
        takeFromPool(F, inBuffer(0), F.constant(Words)));
    LLVM_DEBUG(llvm::dbgs() << F.Name << ", block " << First.Block << ": takes "
                            << Words << " words\n");
  }
}

/// The loop's own test then runs only when the words have run out. So the
/// first round is the short one, and starts further into the buffer:
///
///   head(x):                 outer(x, p, n): take(p, n)
///     y = f(x)         -->   head(x, p):     y = f(x), with words at p
///     test: head(y), exit                    p + w != end: head(y, p + w),
///     check
///                            check:          test: outer(y, buffer, all), exit
bool WordPlacer::splitLoop(BlockId Header) {
  const LoopNest::Loop &L = (*Nest)[Header];
  const uint32_t PerPass = wordsPerPass(Header);
  if (!L.Passes || !L.CountsAtLatch || PerPass > MostPoolWords / 2)
    return false;
  const uint32_t Passes = *L.Passes;
  uint32_t Rounds = llvm::divideCeil(Passes, MostPoolWords / PerPass);
  const uint32_t All = llvm::divideCeil(Passes, Rounds) * PerPass;
  Rounds = llvm::divideCeil(Passes * PerPass, All);
  const uint32_t Short = Passes * PerPass - (Rounds - 1) * All;
  ++NumSplitLoops;

  const double Weight = F.Blocks[Header].Weight * Rounds / Passes;
  const BlockId Outer = addBlock(Header, Weight),
                Check = addBlock(L.Latch + 1, Weight, /*First=*/true);
  MBlock &Latch = F.Blocks[L.Latch];
  MEdge In = edgeTo(F.Blocks[L.Before], Header), Onward{Header, {}};
  for (size_t At = 0; At < In.Args.size(); ++At)
    Onward.Args.push_back(addParam(Outer, F.Blocks[Header].Params[At]));
  In.To = Outer;

  // The test and its edges move to Check.
  MEdge Done{Check, {}};
  F.Blocks[Check].Ends = Block::Branch;
  F.Blocks[Check].Insts = {Latch.Insts.back()};
  for (MEdge E : Latch.Edges) {
    for (auto [At, Arg] : llvm::enumerate(E.Args)) {
      const size_t Known = llvm::find(Done.Args, Arg) - Done.Args.begin();
      if (Known == Done.Args.size()) {
        Done.Args.push_back(Arg);
        addParam(Check, F.Blocks[E.To].Params[At]);
      }
      Arg = F.Blocks[Check].Params[Known];
    }
    E.To = E.To == Header ? Outer : E.To;
    F.Blocks[Check].Edges.push_back(std::move(E));
  }

  VReg Start = inBuffer(0), Count = F.constant(All);
  if (Short != All) {
    llvm::append_values(In.Args, inBuffer(All - Short), F.constant(Short));
    llvm::append_values(edgeTo(F.Blocks[Check], Outer).Args, Start, Count);
    Start = addParam(Outer, AnyPublic);
    Count = addParam(Outer, AnyPublic);
  }
  F.Blocks[Outer].Insts = {takeFromPool(F, Start, Count)};
  Onward.Args.push_back(Start);
  F.Blocks[Outer].Edges = {Onward};

  const VReg Next = stepThrough(Header, Start);
  edgeTo(F.Blocks[L.Before], Header) = In;
  Latch.Insts.back() = MInst(MOp::Compare, None, Next, inBuffer(All));
  const MEdge Again = edgeTo(Latch, Header);
  Latch.Edges = {Again, Done};
  return true;
}

// Edits. They wait, so that the numbers of blocks and instructions hold.

uint32_t WordPlacer::endOf(BlockId Id) const {
  return F.Blocks[Id].Insts.size() - (F.Blocks[Id].Ends == Block::Branch);
}

/// It will stand just before that block, or if First, just after the one
/// before.
BlockId WordPlacer::addBlock(BlockId Before, double Weight, bool First) {
  NewBlocks.emplace(2 * Before + !First, F.Blocks.size());
  MBlock &B = F.Blocks.emplace_back();
  B.Weight = Weight;
  B.Ends = Block::Jump;
  return F.Blocks.size() - 1;
}

VReg WordPlacer::addParam(BlockId Id, VReg Like) {
  const WordLabel Label = F.Values[Like];
  return F.Blocks[Id].Params.emplace_back(F.addValue(Label));
}

void WordPlacer::applyEdits() {
  for (const auto &[Where, Code] : llvm::reverse(NewCode)) {
    std::vector<MInst> &Insts = F.Blocks[Where.first].Insts;
    Insts.insert(Insts.begin() + Where.second, Code.begin(), Code.end());
  }
  const BlockId Old = F.Blocks.size() - NewBlocks.size();
  for (BlockId Id = 0; Id < Old; ++Id)
    NewBlocks.emplace(2 * Id + 1, Id);
  std::vector<BlockId> Position(F.Blocks.size());
  std::vector<MBlock> LaidOut;
  for (auto [Key, Id] : NewBlocks) {
    Position[Id] = LaidOut.size();
    LaidOut.push_back(std::move(F.Blocks[Id]));
  }
  for (MBlock &B : LaidOut)
    for (MEdge &E : B.Edges)
      E.To = Position[E.To];
  F.Blocks = std::move(LaidOut);
  NewCode.clear();
  NewBlocks.clear();
}

uint32_t WordPlacer::run() {
  Nest.emplace(F, Isa);
  addBlocksBeforeLoops();
  applyEdits();
  Nest.emplace(F, Isa);
  findRequests();
  const bool HasRoom =
      F.Blocks[0].Params.size() < CallingConvention::MostArguments;
  uint32_t Words = F.IsEntry || !HasRoom ? None : wordsPerPass(None);
  if (Words == None) {
    takeWithin(None);
    Words = 0;
  } else if (Words) {
    handAll(None);
  }
  applyEdits();
  return Words;
}

void codegen::placePoolWords(std::vector<MFunction> &All,
                             const InstrInfo &Isa) {
  llvm::StringMap<MFunction *> Named;
  for (MFunction &F : All)
    Named[F.Name] = &F;
  llvm::StringMap<uint32_t> Given;
  auto Visit = [&](auto &Self, MFunction &F) -> void {
    for (const CallSite &Site : F.Calls)
      if (!Site.Foreign && !Given.count(Site.Callee))
        Self(Self, *Named[Site.Callee]);
    const uint32_t Words = WordPlacer(F, Isa, Given).run();
    Given[F.Name] = Words;
  };
  Visit(Visit, All[0]);
}
