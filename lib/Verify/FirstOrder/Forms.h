//===- Forms.h - Words as linear functions of masks and secrets -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_FIRSTORDER_FORMS_H
#define MASKPASS_LIB_VERIFY_FIRSTORDER_FORMS_H

#include "../Trace.h"

#include "llvm/Support/Allocator.h"

namespace maskpass::verify {

/// A word of 32 mask bits, or with SecretFlag of 32 bits that are a function of
/// the secrets alone.
using VariableId = uint32_t;
constexpr VariableId SecretFlag = 1u << 26, MaxVariables = 1u << 25;

/// The bits Keep of a variable that is rotated right.
struct Piece {
  uint32_t Ref = 0, Keep = 0;

  static Piece of(VariableId Id) { return {Id << 5, ~0u}; }
  VariableId variable() const { return Ref >> 5; }
  int rotation() const { return int(Ref & 31); }
  bool isMask() const { return variable() < SecretFlag; }
  bool operator==(Piece Other) const {
    return Ref == Other.Ref && Keep == Other.Keep;
  }
};

/// A sum of pieces in ascending order, so with the masks first. Equal functions
/// have equal forms.
using Form = llvm::SmallVector<Piece, 4>;

Form operator^(const Form &A, const Form &B);
Form rotated(llvm::ArrayRef<Piece> A, int By);
Form masked(Form A, uint32_t Keep);
Form moved(const Form &A, const BitMove &Move);
/// The bits that are not always zero.
uint32_t supportOf(llvm::ArrayRef<Piece> A);
/// The pieces of A that belong to one variable.
llvm::ArrayRef<Piece> piecesOf(llvm::ArrayRef<Piece> A, VariableId Id);
/// Whether the variable is in A just once, and with all its bits.
bool hasWhole(llvm::ArrayRef<Piece> A, VariableId Id);

/// Changes the variables, but not the forms' joint distribution. Each bit of
/// form I that has a mask independent of all earlier bits becomes that bit of
/// the mask I. False, with no change, if they are too large.
bool giveOwnBasis(llvm::MutableArrayRef<Form> Forms, uint64_t &Steps);

/// Stores each form once, and as a rule also only one of its rotations.
class FormTable {
public:
  /// An entry, rotated right. Entry 0 is the empty form.
  struct Handle {
    uint32_t Ref = 0;

    uint32_t entry() const { return Ref >> 5; }
    int rotation() const { return int(Ref & 31); }
  };

  Handle add(llvm::ArrayRef<Piece> A);
  llvm::ArrayRef<Piece> entry(uint32_t Number) const { return Entries[Number]; }
  uint32_t size() const { return Entries.size(); }
  size_t bytes() const { return Storage.getBytesAllocated(); }

private:
  llvm::BumpPtrAllocator Storage;
  std::vector<llvm::ArrayRef<Piece>> Entries = {{}};
  llvm::DenseMap<llvm::StringRef, uint32_t> Numbers;
};

struct Affine {
  Form Pieces;
  uint32_t Constant = 0;

  bool hasMask() const { return !Pieces.empty() && Pieces.front().isMask(); }
  Affine &operator^=(const Affine &Other) {
    Pieces = Pieces ^ Other.Pieces;
    Constant ^= Other.Constant;
    return *this;
  }
};

/// Linear, plus the bitwise AND of each pair.
struct Quadratic {
  Affine Linear;
  llvm::SmallVector<std::array<Affine, 2>, 2> Products;

  /// Adds A & B, and takes out a factor that it has in common with another
  /// product: ab ^ ac becomes a(b ^ c).
  void addProduct(Affine A, Affine B);
  /// Whether it is that variable, rotated, plus a function of others.
  bool addsWhole(VariableId Id) const;
};

} // namespace maskpass::verify

#endif
