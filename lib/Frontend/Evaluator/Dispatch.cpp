//===- Dispatch.cpp - Calls through pointers ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Masked code never jumps to an address that it does not know. It
/// compares the pointer with each function that it may hold:
///
///   ops->mix(state)   -->   if (ops->mix == mix_a)       mix_a, masked
///                           else if (ops->mix == mix_b)  mix_b, masked
///                           else                         trap

#include "Calls.h"
#include "Memory/Transfers.h"
#include "Module/Candidates.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace maskpass {

static void remarkOn(Workspace &W, ArrayRef<Candidate> Candidates) {
  std::string Text = "this call through a pointer traps unless it reaches ";
  ListSeparator Or(" or ");
  for (const Candidate &One : Candidates)
    Text += StringRef(Or).str() + quoted(One.Callee->getName());
  if (none_of(W.P.Remarks, [&](const Note &Said) { return Said.Text == Text; }))
    W.P.Remarks.push_back({W.B.Loc, std::move(Text)});
}

/// A constant with the address that the linker gives to the name of Table. The
/// module's own references may stay with its own copy.
static GlobalVariable &pointerToExported(GlobalVariable &Table) {
  Module &M = *Table.getParent();
  const std::string Name = ("maskpass.exported." + Table.getName()).str();
  if (GlobalVariable *Known = M.getNamedGlobal(Name))
    return *Known;
  // With this prefix, LLVM takes the same symbol for another global.
  Constant *Symbol = Triple(M.getTargetTriple()).isOSBinFormatELF()
                         ? M.getOrInsertGlobal(("\01" + Table.getName()).str(),
                                               Table.getValueType())
                         : &Table;
  return *new GlobalVariable(M, Symbol->getType(), true,
                             GlobalValue::InternalLinkage, Symbol, Name);
}

/// Whether unmasked code could not be given this word.
bool Calls::leadsToSecret(Word Part, SmallVectorImpl<ObjectId> &Seen) {
  if (!Part.Ptr)
    return B.isSecret(Part.V);
  return any_of(Pointers[Part.Ptr].Targets, [&](ObjectId Id) {
    if (!Objects[Id].isTracked() || is_contained(Seen, Id))
      return false;
    Seen.push_back(Id);
    return Objects[Id].What != Object::Local || Objects[Id].Block ||
           any_of(Cache.contents(Id).Bytes, [&](const Cell &Byte) {
             return Byte.Secret ||
                    (Byte.Holder.Ptr && leadsToSecret(Byte.Holder, Seen));
           });
  });
}

ValueId Calls::holds(const Pointer &P, const Candidate &One) {
  const Datum Held = Pointers.intern(P);
  auto Equals = [&](const Datum &Address) {
    ValueId All = B.constant(1);
    for (auto [X, Y] : zip_equal(Held, Address))
      All = B.bitAnd(All, X.V == Y.V ? All : B.make(Op::Eq, {X.V, Y.V}));
    return All;
  };
  auto AddressOf = [&](GlobalValue &G) {
    return Pointers.intern(Pointers.to(Objects.objectOf(G)));
  };
  const ValueId IsOurs = Equals(AddressOf(*One.Callee));
  if (!One.Table)
    return IsOurs;
  // These loads must not be folded: the linker may choose the other table.
  Datum Address = AddressOf(pointerToExported(*One.Table));
  SmallVector<uint32_t> Offsets = {0};
  append_range(Offsets, One.Offsets);
  for (uint32_t Offset : Offsets) {
    const ValueId From = Plain.addressIn(Address);
    for (auto [Index, Part] : enumerate(Address))
      Part = {emitLoad(W, B.withConstant(Op::Add, From, Offset + 4 * Index),
                       NoValue, accessTo(Elsewhere, 4, MinAlign(4, Offset)))};
  }
  return B.bitOr(IsOurs, Equals(Address));
}

std::optional<Datum> Calls::chooseAmong(const CallInst &I, const Pointer &P,
                                        ArrayRef<Candidate> Candidates) {
  // A path that is not continued ends in a trap.
  if (Candidates.empty())
    return std::nullopt;
  return Branches.fork(
      holds(P, Candidates[0]),
      [&] { return callFunction(I, *Candidates[0].Callee); },
      [&] { return chooseAmong(I, P, Candidates.drop_front()); });
}

std::optional<Datum> Calls::callThrough(const CallInst &I, const Pointer &P) {
  if (!P.Indices.empty())
    W.failOn(P.Indices[0].Index, "a function is chosen by a secret; call each "
                                 "one, and choose between the results");
  std::vector<Candidate> Candidates;
  for (ObjectId Id : P.Targets)
    if (auto *Callee = dyn_cast_or_null<llvm::Function>(Objects[Id].Global))
      Candidates.push_back({Callee});
  if (Candidates.size() == 1 && W.F[P.Base].Code == Op::SymbolAddr)
    return callFunction(I, *Candidates[0].Callee);
  if (!Candidates.empty() && Candidates.size() == P.Targets.size())
    return chooseAmong(I, P, Candidates);

  for (Candidate &One : candidatesFor(I, Try.Facts.M, Try.Facts.Found))
    if (!Try.Facts.isTemporary(*One.Callee) &&
        none_of(Candidates,
                [&](const Candidate &C) { return C.Callee == One.Callee; }) &&
        // A function that only exports its address does not call itself so.
        (!is_contained(Try.CallStack, One.Callee) || One.IsAddressTaken))
      Candidates.push_back(std::move(One));
  CallSite &Site = Promotions::of(Try).current();
  bool NeedsMasking =
      Site.How == CallSite::Dispatched || Branches.Predicate != NoValue;
  SmallVector<ObjectId> Locals;
  for (const Value *Arg : I.args())
    for (Word Part : Stack.valueOf(Arg))
      NeedsMasking |= leadsToSecret(Part, Locals);
  if (NeedsMasking && !Candidates.empty()) {
    remarkOn(W, Candidates);
    return chooseAmong(I, P, Candidates);
  }
  // A local or a result may yet have to take a secret.
  if (!Candidates.empty() && (!Locals.empty() || I.getType()->isPointerTy()))
    Site.Next = CallSite::Dispatched;
  return Plain.resultOf(
      Site, Plain.runPlain(
                I, "a secret is passed through a function pointer that is not "
                   "constant, and no function of its type is defined here; "
                   "mask the file that defines it together with this one"));
}

} // namespace maskpass
