//===- Drawing.cpp - Attacks for Graphviz ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Report.h"
#include "Wording.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace maskpass;
using namespace maskpass::tool;

static std::string dotLabel(StringRef Text) {
  std::string Result = "label=\"";
  for (char C : Text)
    Result += C == '\n'               ? "\\n"
              : C == '"' || C == '\\' ? std::string{'\\', C}
                                      : std::string(1, C);
  return Result + "\"";
}

static void drawAttack(const Subject &S, const Attack &A, const std::string &Id,
                       raw_ostream &OS) {
  auto OperandNode = [&](WireId Product, unsigned Side) {
    return Id + "_operand" + utostr(useOf(Product, Side));
  };
  OS << "  subgraph cluster_" << Id << " {\n    "
     << dotLabel(A.Certain ? termText(S, A.Leak) + " leaks" : "possible attack")
     << ";\n";
  for (WireId W : A.Products) {
    OS << "    " << Id << "_product" << W << " [shape=box, "
       << dotLabel(S.placeOf(W).text() + "\n" + S.describe(W)) << "];\n";
    for (unsigned Side : {0, 1})
      OS << "    " << OperandNode(W, Side) << " ["
         << (W == A.Leak.Product && Side == A.Leak.Side ? "color=red, " : "")
         << dotLabel(S.operandName(W, Side)) << "];\n    "
         << OperandNode(W, Side) << " -> " << Id << "_product" << W << ";\n";
  }
  for (size_t I = 0; A.Certain && I < A.Equations.size(); ++I) {
    OS << "    " << Id << "_equation" << I << " [shape=plaintext, "
       << dotLabel(equationText(S, A.Equations[I])) << "];\n";
    for (OperandBits Term : A.Equations[I])
      OS << "    " << Id << "_equation" << I << " -> "
         << OperandNode(Term.Product, Term.Side)
         << " [style=dashed, dir=none];\n";
  }
  OS << "  }\n";
}

void tool::printDot(ArrayRef<Finding> Findings, raw_ostream &OS) {
  OS << "digraph attacks {\n";
  unsigned Number = 0;
  for (const Finding &F : Findings)
    for (const Attack &A : F.Attacks)
      drawAttack(*F.Of, A, "attack" + utostr(++Number), OS);
  OS << "}\n";
}
