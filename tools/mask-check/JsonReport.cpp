//===- JsonReport.cpp - Findings for a program ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Checkers.h"
#include "Report.h"
#include "Wording.h"

using namespace llvm;
using namespace maskpass;
using namespace maskpass::tool;

static json::Object gateJson(const Subject &S, WireId W) {
  Place At = S.placeOf(W);
  return json::Object{{"file", jsonText(At.File)},
                      {"line", At.Line},
                      {"column", At.Column},
                      {"gate", jsonText(S.describe(W))}};
}

static json::Object operandJson(const Subject &S, OperandBits Term) {
  json::Object Result = gateJson(S, Term.Product);
  Result["operand"] = jsonText(S.operandName(Term.Product, Term.Side));
  return Result;
}

static json::Object attackJson(const Subject &S, const Attack &A) {
  json::Object Leak = operandJson(S, A.Leak);
  json::Array Products, Equations;
  for (WireId Product : A.Products)
    Products.push_back(gateJson(S, Product));
  if (A.Certain) {
    Leak["bits"] = positionsOf(A.Leak.Bits);
    for (const std::vector<OperandBits> &Equation : A.Equations)
      Equations.push_back(jsonText(equationText(S, Equation)));
  }
  return json::Object{{"certain", A.Certain},
                      {"leak", std::move(Leak)},
                      {"products", std::move(Products)},
                      {"equations", std::move(Equations)},
                      {"remedy", jsonText(suggestion(S, A))}};
}

static json::Object compilerJson(const Composition &C) {
  json::Object Result{{"model", C.Proof == Composition::Pini ? "pini"
                                : C.Proof == Composition::BitProbing
                                    ? "bit"
                                    : "register"},
                      {"ands", C.Ands},
                      {"xors", C.Xors},
                      {"refreshes", C.Refreshes},
                      {"output_refreshes", C.OutputRefreshes},
                      {"random_words", C.RandomWords},
                      {"minimal", C.Minimal}};
  if (!C.Fallback.empty())
    Result["fallback"] = C.Fallback;
  return Result;
}

static json::Object findingJson(const Finding &F) {
  const Subject &S = *F.Of;
  json::Array Attacks, Placed;
  for (const Attack &A : F.Attacks)
    Attacks.push_back(attackJson(S, A));
  for (const NewRefresh &R : F.Refreshes) {
    json::Array Readers;
    for (OperandBits Reader : R.Readers)
      Readers.push_back(operandJson(S, Reader));
    Placed.push_back(json::Object{{"readers", std::move(Readers)}});
  }
  json::Object Result{{"verdict", wordFor(F.Outcome)},
                      {"refreshes", uint64_t(F.Refreshes.size())},
                      {"gadgets", F.Pini ? "pini" : "isw"},
                      {"refreshes_run", F.RefreshesRun},
                      {"minimal", F.Minimal},
                      {"attacks", std::move(Attacks)},
                      {"placed", std::move(Placed)}};
  if (!S.Entry.empty())
    Result["name"] = jsonText(S.Entry);
  if (!S.Given.empty())
    Result["arguments"] = S.Given;
  if (S.Compiled)
    Result["compiler"] = compilerJson(*S.Compiled);
  if (S.Obstacle.empty() || S.Linear)
    Result["products"] = productsOf(S.circuit());
  if (F.Outcome == Verdict::Unknown)
    Result["reason"] = jsonText(F.Reason);
  return Result;
}

void tool::printJson(ArrayRef<Finding> Findings, const Request &Asked,
                     raw_ostream &OS) {
  uint64_t Refreshes = 0;
  for (const Finding &F : Findings)
    Refreshes += F.Refreshes.size();
  json::OStream J(OS, 2);
  J.object([&] {
    J.attribute("format", 1);
    J.attribute("verdict", wordFor(overall(Findings)));
    J.attribute("refreshes", Refreshes);
    J.attribute("minimal", all_of(Findings, [](auto &F) { return F.Minimal; }));
    J.attribute("model", wordFor(Asked.Model));
    J.attributeArray("circuits", [&] {
      for (const Finding &F : Findings)
        J.value(findingJson(F));
    });
  });
  OS << '\n';
}
