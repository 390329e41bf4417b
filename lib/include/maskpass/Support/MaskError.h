//===- MaskError.h - A refusal with its place in the source ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_SUPPORT_MASKERROR_H
#define MASKPASS_SUPPORT_MASKERROR_H

#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

#include <cstdint>
#include <string>
#include <vector>

namespace maskpass {

/// Index into Program::Locations. 0 is the entry itself.
using LocId = uint32_t;

struct Note {
  LocId Loc;
  std::string Text;
};

/// Why an entry cannot be masked. The message names the fix.
class MaskError : public llvm::ErrorInfo<MaskError> {
public:
  static char ID;

  MaskError(LocId Loc, const llvm::Twine &Message, std::vector<Note> Notes = {})
      : Loc(Loc), Message(Message.str()), Notes(std::move(Notes)) {}

  void log(llvm::raw_ostream &OS) const override { OS << Message; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  LocId Loc;
  std::string Message;
  std::vector<Note> Notes;
};

} // namespace maskpass

#endif
