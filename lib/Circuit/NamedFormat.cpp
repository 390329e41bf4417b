//===- NamedFormat.cpp - Reads the named values of tightPROVE+ ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each statement gives one gate. Bits that carry no mask are followed
/// through the linear gates, since an AND with a constant is no product.

#include "NameList.h"

#include "llvm/ADT/StringMap.h"

using namespace llvm;
using namespace maskpass;
using namespace maskpass::circuit_file;

namespace {

/// The bits without masks, and their values. Other bits of Value are zero.
struct Unmasked {
  uint64_t Bits = 0, Value = 0;
};

/// `Target = Operator Arguments`, however it was written.
struct Assignment {
  StringRef Target;
  Keyword Operator = Keyword::None;
  SmallVector<StringRef, 2> Arguments;
};

bool isOperator(Keyword Word) { return Word > Keyword::Out; }
bool isShift(Keyword Word) {
  return Word >= Keyword::ShiftLeft && Word <= Keyword::RotateRight;
}
bool isBitwise(Keyword Word) {
  return Word >= Keyword::Xor && Word <= Keyword::Or;
}

class NamedParser {
public:
  NamedParser(Statements &In, const CircuitLimits &Limits, CircuitFile &File)
      : In(In), Limits(Limits), File(File), C(File.Gates) {}

  Error run() {
    C = Circuit(1);
    for (bool First = true; In.next(); First = false) {
      C.Origin = In.line();
      if (Error E = First && isWidth() ? parseWidth() : parseStatement())
        return E;
    }
    return C.size() ? Error::success() : In.error("the file holds no circuit");
  }

private:
  bool isAssignment() const {
    return In.tokens().size() > 1 && In.tokens()[1] == "=";
  }
  bool isWidth() const {
    return isAssignment() && In.tokens()[0].equals_insensitive("rs");
  }

  Error parseWidth() {
    unsigned Width = 0;
    if (In.tokens().size() != 3 || In.tokens()[2].getAsInteger(10, Width) ||
        !Width || Width > Circuit::MaxWidth)
      return In.error("the register size must be a number from 1 to 64");
    C = Circuit(Width);
    return Error::success();
  }

  Error parseStatement() {
    Keyword Word = isAssignment() ? Keyword::None : keywordOf(In.tokens()[0]);
    if (Word == Keyword::In)
      return forEachName(
          In, Limits, [](StringRef) { return false; },
          [&](const std::string &Name) { return declareInput(Name); });
    if (Word == Keyword::Out)
      return checkOutputs();
    if (isWidth() && In.tokens().size() == 3 && isNumber(In.tokens()[2]))
      return In.error("'rs=' must be the first statement");
    Expected<Assignment> A = parseAssignment();
    if (!A)
      return A.takeError();
    Source = {};
    if (Error E = build(*A))
      return E;
    if (Known.back().Bits == C.allOnes())
      C[C.size() - 1] = {Gate::Public, 0, NoWire, NoWire, C.Origin};
    return define(A->Target);
  }

  Error declareInput(const std::string &Name) {
    if (Wires.contains(Name))
      return In.error("input " + quoted(Name) + " is already defined");
    Source = {};
    C.input();
    Known.emplace_back();
    return define(Name);
  }

  /// Outputs change no verdict: a probe on one sees a single share.
  Error checkOutputs() {
    return forEachName(
        In, Limits, [&](StringRef Name) { return Wires.contains(Name); },
        [&](const std::string &Name) -> Error {
          if (Error E = countName(Name))
            return E;
          return wireOf(Name).takeError();
        });
  }

  Error countName(StringRef Name) {
    NameBytes += Name.size();
    if (NameBytes <= Limits.Bytes)
      return Error::success();
    return In.error("the names exceed the limit of " + Twine(Limits.Bytes) +
                    " bytes");
  }

  /// Names the newest gate.
  Error define(StringRef Name) {
    if (C.size() > Limits.Gates)
      return In.tooManyGates(Limits);
    Wires[Name] = C.size() - 1;
    Source.Name = Name.str();
    Source.Statement = In.statement();
    File.Sources.push_back(std::move(Source));
    return countName(Name);
  }

  Expected<Assignment> parseAssignment() const {
    ArrayRef<StringRef> T = In.tokens();
    Assignment A;
    StringRef Spelling;
    if (!isAssignment()) {
      if (T.size() < 2 || !isOperator(keywordOf(T[0])))
        return In.error("expected 'in', 'out' or an assignment, not " +
                        quoted(T[0]));
      Spelling = T[0];
      A.Target = T[1];
      append_range(A.Arguments, T.drop_front(2));
    } else {
      A.Target = T[0];
      append_range(A.Arguments, T.drop_front(2));
      if (A.Arguments.empty())
        return In.error("nothing follows '='");
      if (A.Arguments.size() > 1) {
        auto *At = A.Arguments.begin();
        At += !isOperator(keywordOf(*At)) ||
              (T.size() == 5 && Wires.contains(*At) && !isName(At[1]));
        Spelling = *At;
        if (!isOperator(keywordOf(Spelling)))
          return In.error("unknown operation " +
                          quoted(Wires.contains(T[2]) ? Spelling : T[2]));
        A.Arguments.erase(At);
      }
    }
    A.Operator = keywordOf(Spelling);
    if (!isName(A.Target))
      return In.error("expected a name, not " + quoted(A.Target));
    size_t Count = isBitwise(A.Operator) || isShift(A.Operator) ? 2 : 1;
    if (A.Arguments.size() != Count)
      return In.error(quoted(Spelling) + " takes " +
                      (Count == 1 ? "one operand" : "two operands") +
                      ", and a line holds one operation");
    return A;
  }

  Expected<WireId> wireOf(StringRef Name) const {
    auto It = Wires.find(Name);
    if (It != Wires.end())
      return It->second;
    if (!isName(Name))
      return In.error("expected a name, not " + quoted(Name));
    return In.error(quoted(Name) + " is not defined");
  }

  /// Appends one gate, and its entry in Known.
  Error build(const Assignment &A) {
    if (A.Operator == Keyword::Constant || A.Operator == Keyword::ConstantAll)
      return buildConstant(A);
    Expected<WireId> X = wireOf(A.Arguments[0]);
    if (!X)
      return X.takeError();
    Source.Operands[0] = In.rangeOf(A.Arguments[0]);
    if (isShift(A.Operator))
      return buildShift(A.Operator, *X, A.Arguments[1]);
    if (!isBitwise(A.Operator)) {
      buildUnary(A.Operator, *X);
      return Error::success();
    }
    Expected<WireId> Y = wireOf(A.Arguments[1]);
    if (!Y)
      return Y.takeError();
    Source.Operands[1] = In.rangeOf(A.Arguments[1]);
    buildBitwise(A.Operator, *X, *Y);
    return Error::success();
  }

  Error buildConstant(const Assignment &A) {
    StringRef Text = A.Arguments[0], Digits = Text;
    uint64_t Value = 0;
    if (A.Operator == Keyword::ConstantAll) {
      if (Text != "0" && Text != "1")
        return In.error("'setcstall' takes 0 or 1, not " + quoted(Text));
      Value = Text == "1" ? C.allOnes() : 0;
    } else {
      unsigned Radix = Digits.consume_front_insensitive("0x")   ? 16
                       : Digits.consume_front_insensitive("0b") ? 2
                       : Digits.size() == 1                     ? 10
                                                                : 0;
      if (!Radix || Digits.getAsInteger(Radix, Value))
        return In.error("malformed constant " + quoted(Text) +
                        "; write 0x1f or 0b11111, of at most 64 bits");
      if (Value & ~C.allOnes())
        return In.error("constant " + quoted(Text) +
                        " does not fit in rs=" + Twine(C.width()));
    }
    C.publicValue();
    Known.push_back({C.allOnes(), Value});
    return Error::success();
  }

  /// The entry in Known of the newest gate, a Move or a Copy of X.
  void followMove(WireId X) {
    const Gate &G = C.gates().back();
    Unmasked From = Known[X], To;
    if (G.What == Gate::Copy)
      return Known.push_back(From);
    for (unsigned Bit = 0; Bit < C.width(); ++Bit) {
      int Old = C.bitMap(G)[Bit];
      To.Bits |= (Old == NoBit ? 1 : From.Bits >> Old & 1) << Bit;
      To.Value |= (Old == NoBit ? 0 : From.Value >> Old & 1) << Bit;
    }
    Known.push_back(To);
  }

  Error buildShift(Keyword Operator, WireId X, StringRef Amount) {
    unsigned By = 0;
    if (!isNumber(Amount) || Amount.getAsInteger(10, By))
      return In.error("expected a decimal number of bits, not " +
                      quoted(Amount));
    if (Operator == Keyword::ShiftLeft)
      C.shiftLeft(X, By);
    else if (Operator == Keyword::ShiftRight)
      C.shiftRight(X, By);
    else if (Operator == Keyword::RotateLeft)
      C.rotateRight(X, C.width() - By % C.width());
    else
      C.rotateRight(X, By);
    followMove(X);
    return Error::success();
  }

  void buildUnary(Keyword Operator, WireId X) {
    if (Operator == Keyword::Refresh) {
      C.refresh(X);
      Known.emplace_back();
      return;
    }
    Operator == Keyword::Negate ? C.spread(X, 0) : C.copy(X);
    followMove(X);
    if (Operator == Keyword::Not)
      Known.back().Value ^= Known.back().Bits;
  }

  void buildBitwise(Keyword Operator, WireId X, WireId Y) {
    if (Known[X].Bits == C.allOnes()) {
      std::swap(X, Y);
      std::swap(Source.Operands[0], Source.Operands[1]);
    }
    Unmasked Left = Known[X], Right = Known[Y];
    if (Operator == Keyword::Xor) {
      C.bitXor(X, Y);
      uint64_t Bits = Left.Bits & Right.Bits;
      Known.push_back({Bits, (Left.Value ^ Right.Value) & Bits});
    } else if (Right.Bits != C.allOnes()) {
      C.product(X, Y);
      Known.emplace_back();
    } else {
      uint64_t Ones = Operator == Keyword::Or ? Right.Value : 0;
      C.mask(X, Operator == Keyword::Or ? ~Ones : Right.Value);
      followMove(X);
      Known.back().Value |= Ones;
    }
  }

  Statements &In;
  const CircuitLimits &Limits;
  CircuitFile &File;
  Circuit &C;
  StringMap<WireId> Wires;
  std::vector<Unmasked> Known;
  /// Of the statement in hand.
  CircuitFile::Source Source;
  size_t NameBytes = 0;
};

} // namespace

Error circuit_file::parseNamed(Statements In, const CircuitLimits &Limits,
                               CircuitFile &File) {
  return NamedParser(In, Limits, File).run();
}
