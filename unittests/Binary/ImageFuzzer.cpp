//===- ImageFuzzer.cpp - Feeds any bytes to the object reader -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "maskpass/Binary/Arm.h"
#include "maskpass/Binary/Image.h"
#include "maskpass/Manifest/Manifest.h"
#include "maskpass/Target/Cores.h"

using namespace llvm;
using namespace maskpass;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  static const auto Thumb =
      cantFail(binary::arm::thumb().createLifter(CortexM4));
  Expected<binary::Image> File =
      binary::Image::read(MemoryBuffer::getMemBufferCopy(
          {reinterpret_cast<const char *>(Data), Size}));
  if (!File) {
    consumeError(File.takeError());
    return 0;
  }
  consumeError(readManifests(File->contentsOf(ManifestSection)).takeError());
  for (const binary::ImageSymbol &Symbol : File->symbols().take_front(16))
    for (const uint32_t Address : {Symbol.Address, Symbol.Address + 6}) {
      File->describe(Address);
      File->lineAt(Address);
      consumeError(Thumb->lift(File->bytesAt(Address), Address, 0).takeError());
    }
  return 0;
}
