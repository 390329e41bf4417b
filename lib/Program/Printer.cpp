//===- Printer.cpp - A program as text, for tests and people --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Secret values print as $n and public ones as %n, numbered in order.

#include "maskpass/Program/Program.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace maskpass {

StringRef nameOf(Op Code) {
  switch (Code) {
#define NAME(Code, Text)                                                       \
  case Op::Code:                                                               \
    return Text;
    NAME(Const, "const")
    NAME(SlotAddr, "slot")
    NAME(SymbolAddr, "symbol")
    NAME(TableAddr, "table")
    NAME(Param, "param")
    NAME(Xor, "xor")
    NAME(And, "and")
    NAME(Or, "or")
    NAME(Not, "not")
    NAME(Shl, "shl")
    NAME(LShr, "lshr")
    NAME(AShr, "ashr")
    NAME(RotR, "rotr")
    NAME(ByteSwap, "byteswap")
    NAME(Add, "add")
    NAME(Sub, "sub")
    NAME(Carry, "carry")
    NAME(Mul, "mul")
    NAME(MulHigh, "mulhigh")
    NAME(UDiv, "udiv")
    NAME(SDiv, "sdiv")
    NAME(Eq, "eq")
    NAME(Ne, "ne")
    NAME(ULt, "ult")
    NAME(SLt, "slt")
    NAME(Select, "select")
    NAME(Lookup, "lookup")
    NAME(Field, "field")
    NAME(Share, "share")
    NAME(Refresh, "refresh")
    NAME(Declassify, "declassify")
    NAME(Toffoli, "toffoli")
    NAME(Recycle, "recycle")
    NAME(Load, "load")
    NAME(Store, "store")
    NAME(Call, "call")
    NAME(CallPlain, "call.plain")
    NAME(JoinAddress, "joinaddress")
    NAME(LowWord, "lowword")
    NAME(HighWord, "highword")
    NAME(Random, "random")
    NAME(Gadget, "gadget")
    NAME(Touch, "touch")
#undef NAME
  }
  llvm_unreachable("unknown operation");
}

StringRef nameOf(Level L) {
  return std::array{"source", "legal", "shared"}[unsigned(L)];
}

namespace {

class FunctionPrinter {
public:
  FunctionPrinter(const Program &P, const Function &F, raw_ostream &OS)
      : P(P), F(F), OS(OS), Numbers(F.Values.size(), NoValue) {}

  void run() {
    OS << "function " << F.Name << "\n";
    for (auto [Index, S] : enumerate(F.Slots)) {
      OS << "  slot" << Index << ": " << S.Bytes << " bytes";
      if (S.Stride)
        OS << ", stride " << S.Stride;
      OS << "\n";
    }
    for (auto [Index, B] : enumerate(F.Blocks)) {
      OS << "b" << Index << "(";
      list(B.Params);
      OS << "):";
      if (B.Depth)
        OS << " ; depth " << B.Depth;
      OS << "\n";
      for (ValueId V : B.Insts)
        instruction(V);
      exit(B);
    }
  }

private:
  void value(ValueId V) {
    const Inst &I = F[V];
    if (I.Code == Op::Const) {
      OS << (I.Imm < 64 ? utostr(I.Imm) : "0x" + utohexstr(I.Imm, true));
    } else if (I.Code == Op::SymbolAddr) {
      OS << "@" << P.Symbols[I.Imm].Name;
    } else if (I.isLeaf()) {
      OS << nameOf(I.Code) << I.Imm;
    } else {
      if (Numbers[V] == NoValue)
        Numbers[V] = Next++;
      OS << (I.isSecret() ? "$" : "%") << Numbers[V];
    }
  }

  void list(ArrayRef<ValueId> Values) {
    interleaveComma(Values, OS, [&](ValueId V) { value(V); });
  }

  void instruction(ValueId V) {
    const Inst &I = F[V];
    OS << "  ";
    if (I.Code != Op::Store && I.Code != Op::CallPlain) {
      value(V);
      OS << " = ";
    }
    OS << nameOf(I.Code);
    const bool Memory = I.Code == Op::Load || I.Code == Op::Store;
    if (Memory)
      OS << 8 * I.Mem.Bytes;
    else if (F.isProduct(V))
      OS << "." << GadgetNames[unsigned(I.By)];
    else if (I.Code == Op::Call)
      OS << " " << P.Functions[I.Imm].Name;
    else if (I.Code == Op::CallPlain)
      OS << " @" << P.Symbols[I.Imm].Name;
    else if (I.Code == Op::Gadget)
      OS << "." << GadgetNames[unsigned(I.By)] << (I.Accumulates ? ".xor" : "");
    else if (I.Code == Op::Lookup || I.Code == Op::Field)
      OS << " #" << I.Imm;
    OS << (I.Args.empty() ? "" : " ");
    list(I.Args);
    if (Memory)
      OS << " +" << int32_t(I.Imm) << (I.Mem.Volatile ? " volatile" : "")
         << (I.Mem.Output ? " output" : "");
    exposure(I.Shows);
    OS << "\n";
  }

  void exposure(const Exposure &E) {
    if (E.What == Exposure::Share)
      OS << " ; share " << E.Index;
    else if (E.What == Exposure::LoopShare)
      OS << " ; loop share";
    else if (E.What != Exposure::Public)
      OS << " ; gadget " << E.Serial << " wire " << E.Index;
  }

  void exit(const Block &B) {
    OS << "  " << std::array{"jump", "branch", "return", "trap"}[B.Ends];
    if (B.Value != NoValue) {
      OS << " ";
      value(B.Value);
    }
    for (const Edge &E : B.Edges) {
      OS << " b" << E.To << "(";
      list(E.Args);
      OS << ")";
    }
    OS << "\n";
  }

  const Program &P;
  const Function &F;
  raw_ostream &OS;
  std::vector<unsigned> Numbers;
  unsigned Next = 0;
};

} // namespace

void print(const Program &P, raw_ostream &OS) {
  for (const Function &F : P.Functions)
    FunctionPrinter(P, F, OS).run();
}

} // namespace maskpass
