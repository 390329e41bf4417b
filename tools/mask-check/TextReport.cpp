//===- TextReport.cpp - Findings for a reader -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Report.h"
#include "Wording.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace maskpass;
using namespace maskpass::tool;

static std::string counted(uint64_t Count, StringRef One, StringRef Many) {
  return (Twine(Count) + " " + (Count == 1 ? One : Many)).str();
}

static void printAttack(const Subject &S, const Attack &A, raw_ostream &OS) {
  OS << S.placeOf(A.Leak.Product).text() << ": ";
  if (A.Certain)
    OS << "attack: " << termText(S, A.Leak) << " leaks\n";
  else
    OS << "possible attack on " << S.operandName(A.Leak.Product, A.Leak.Side)
       << '\n';
  for (WireId Product : A.Products)
    OS << "  probe    " << S.placeOf(Product).text() << ": "
       << S.describe(Product) << '\n';
  if (A.Certain)
    for (const std::vector<OperandBits> &Equation : A.Equations)
      OS << "  because  " << equationText(S, Equation) << '\n';
  OS << "  remedy   " << suggestion(S, A) << '\n';
}

static void printRefresh(const Subject &S, const NewRefresh &R,
                         raw_ostream &OS) {
  OperandBits First = R.Readers[0];
  OS << S.placeOf(First.Product).text() << ": refresh "
     << S.operandName(First.Product, First.Side);
  for (OperandBits Other : drop_begin(R.Readers))
    OS << ", also for " << S.placeOf(Other.Product).text();
  OS << '\n';
}

static std::vector<std::string> notesOn(const Finding &F,
                                        const Request &Asked) {
  const Subject &S = *F.Of;
  std::vector<std::string> Notes;
  if (Asked.Model == ProbeModel::Bit && F.Outcome == Verdict::Secure &&
      lanesMix(S.circuit()))
    Notes.emplace_back(
        "bits change position here, so software needs the register model");
  if (!S.OtherScheme.empty())
    Notes.push_back("this checks the circuit, not the gadgets of the scheme " +
                    S.OtherScheme);
  if (S.Compiled && !S.Compiled->Fallback.empty() && !S.Linear)
    Notes.push_back("the compiler uses PINI gadgets for '" + S.Entry +
                    "': " + S.Compiled->Fallback);
  if (F.Outcome != Verdict::Unknown || S.Obstacle.empty())
    return Notes;
  Notes.push_back(
      "ISW gadgets cannot be checked in '" + S.Entry +
      "', so the compiler uses PINI gadgets; --fix gives that verdict");
  if (!S.Open.empty())
    Notes.push_back("--arg NAME=N checks ISW for one value of " +
                    join(S.Open, ", "));
  return Notes;
}

static void printSummary(const Finding &F, const Request &Asked, StringRef Path,
                         raw_ostream &OS) {
  OS << Path << ": " << (F.Of->Entry.empty() ? "" : F.Of->Entry + ": ")
     << wordFor(F.Outcome) << " in the " << wordFor(Asked.Model) << " model";
  if (!F.Of->Given.empty())
    OS << " for " << join(F.Of->Given, ", ");
  if (F.Outcome == Verdict::Unknown) {
    OS << ": " << F.Reason << '\n';
    return;
  }
  if (F.Outcome == Verdict::Secure)
    OS << " at every order";
  if (!F.Refreshes.empty()) {
    OS << " with "
       << counted(F.Refreshes.size(), "new refresh", "new refreshes");
    if (F.RefreshesRun != F.Refreshes.size())
      OS << ", run " << counted(F.RefreshesRun, "time", "times");
    OS << (F.Minimal ? ", proved minimal" : ", not proved minimal");
  }
  if (F.Pini)
    OS << " with PINI gadgets";
  if (F.Of->Obstacle.empty() || F.Of->Linear)
    OS << " (" << counted(productsOf(F.Of->circuit()), "product", "products")
       << ")";
  OS << '\n';
}

void tool::printText(ArrayRef<Finding> Findings, const Request &Asked,
                     StringRef Path, raw_ostream &OS) {
  for (const Finding &F : Findings) {
    if (F.Outcome != Verdict::Secure)
      for (const Attack &A : F.Attacks)
        printAttack(*F.Of, A, OS);
    for (const NewRefresh &R : F.Refreshes)
      printRefresh(*F.Of, R, OS);
    for (const std::string &Text : notesOn(F, Asked))
      OS << Path << ": note: " << Text << '\n';
    printSummary(F, Asked, Path, OS);
  }
}
