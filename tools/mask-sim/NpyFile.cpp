//===- NpyFile.cpp - Writes an array in NumPy's format --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "NpyFile.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SwapByteOrder.h"

#include <unistd.h>

using namespace llvm;

namespace maskpass::sim {

static int writeAt(int Descriptor, const void *Data, size_t Bytes,
                   uint64_t Offset) {
  for (const char *Next = static_cast<const char *>(Data); Bytes;) {
    const ssize_t Written = pwrite(Descriptor, Next, Bytes, Offset);
    if (Written < 0)
      return errno;
    Next += Written, Offset += Written, Bytes -= Written;
  }
  return 0;
}

NpyFile::~NpyFile() {
  if (File)
    consumeError(File->discard());
}

Error NpyFile::create(const Twine &Name, StringRef Type, unsigned ItemBytes,
                      uint64_t Rows, uint64_t Columns) {
  Path = Name.str();
  Expected<sys::fs::TempFile> Made =
      sys::fs::TempFile::create(Path + ".%%%%%%");
  if (!Made)
    return createFileError(Path, Made.takeError());
  File = std::move(*Made);

  constexpr StringLiteral Magic = StringLiteral::withInnerNUL("\x93NUMPY\1\0");
  constexpr size_t Length = 128 - Magic.size() - 2;
  std::string Header = formatv(
      "{{'descr': '{0}{1}{2}', 'fortran_order': False, 'shape': ({3},{4})}",
      sys::IsLittleEndianHost ? "<" : ">", Type, ItemBytes, Rows,
      Columns ? " " + std::to_string(Columns) : "");
  Header.resize(Length - 1, ' ');
  Header = Magic.str() + char(Length) + '\0' + Header + '\n';
  HeaderBytes = Header.size();
  RowBytes = ItemBytes * std::max<uint64_t>(Columns, 1);
  if (const int Code = writeAt(File->FD, Header.data(), HeaderBytes, 0))
    return createFileError(Path,
                           std::error_code(Code, std::generic_category()));
  return Error::success();
}

int NpyFile::write(uint64_t Row, const void *Items) const {
  return File ? writeAt(File->FD, Items, RowBytes, HeaderBytes + Row * RowBytes)
              : 0;
}

Error NpyFile::keep() {
  if (!File)
    return Error::success();
  Error Outcome = File->keep(Path);
  File.reset();
  return Outcome ? createFileError(Path, std::move(Outcome)) : Error::success();
}

} // namespace maskpass::sim
