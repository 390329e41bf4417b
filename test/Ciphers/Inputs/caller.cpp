// caller.cpp - uses the modes from C++, and prints what they give.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <maskpass/ciphers/aes_ccm.h>
#include <maskpass/ciphers/aes_gcm.h>
#include <maskpass/ciphers/chacha20_poly1305.h>
#include <maskpass/ciphers/hmac_sha256.h>

#include <cassert>
#include <cstdio>
#include <cstring>

namespace {

alignas(4) uint8_t Key[MASK_SHARES][32];

const uint8_t *bytes(const char *Text) {
  return reinterpret_cast<const uint8_t *>(Text);
}

void print(const uint8_t *Bytes, size_t Count) {
  for (size_t I = 0; I < Count; ++I)
    std::printf("%02x", Bytes[I]);
  std::printf("\n");
}

template <class Context, class Init, class Seal, class Open>
void sealAndOpen(Init SetKey, Seal SealWith, Open OpenWith) {
  Context Ctx[MASK_SHARES];
  const uint8_t Nonce[12] = {};
  uint8_t Text[9 + 16], *const Tag = Text + 9;
  std::memcpy(Text, "some text", 9);
  mask_remask(Key, 32, 32);
  assert(SetKey(Ctx, sizeof *Ctx, Key[0], 32, 32) == MASKPASS_OK);
  assert(SealWith(Ctx, Text, Tag, 16, Text, 9, Nonce, 12, bytes("head"), 4) == MASKPASS_OK);
  print(Text, sizeof Text);
  // A forgery leaves the ciphertext as it is, so the next call can open it.
  assert(OpenWith(Ctx, Text, Tag, 16, Text, 9, Nonce, 12, bytes("heap"), 4) == MASKPASS_BAD_TAG);
  assert(OpenWith(Ctx, Text, Tag, 16, Text, 9, Nonce, 12, bytes("head"), 4) == MASKPASS_OK);
  assert(std::memcmp(Text, "some text", 9) == 0);
}

int add(maskpass_hmac_sha256 *Mac, const char *Text) {
  return MASK_ENTRY(maskpass_hmac_sha256_update)(Mac, sizeof *Mac, bytes(Text), std::strlen(Text));
}

void printTag(maskpass_hmac_sha256 *Mac) {
  uint8_t Tag[32];
  assert(MASK_ENTRY(maskpass_hmac_sha256_final)(Mac, sizeof *Mac, Tag, 32) == MASKPASS_OK);
  print(Tag, sizeof Tag);
}

void forkAMessage() {
  maskpass_hmac_sha256 One[MASK_SHARES], Two[MASK_SHARES];
  const uint32_t *const Layout = MASK_LAYOUT(maskpass_hmac_sha256);
  mask_remask(Key, 32, 32);
  assert(MASK_ENTRY(maskpass_hmac_sha256_init)(One, sizeof *One, Key[0], 32, 32) == MASKPASS_OK);
  assert(add(One, "shared ") == MASKPASS_OK);
  mask_context_copy(Layout, Two, sizeof *Two, One, sizeof *One);
  mask_context_remask(Layout, One, sizeof *One);
  assert(add(One, "one") == MASKPASS_OK && add(Two, "two") == MASKPASS_OK);
  printTag(One);
  printTag(Two);
  mask_context_wipe(Layout, One, sizeof *One);
  assert(MASK_ENTRY(maskpass_hmac_sha256_start)(One, sizeof *One) == MASKPASS_BAD_STATE);
}

} // namespace

int main() {
  for (uint8_t I = 0; I < 32; ++I)
    Key[0][I] = I;
  mask_share(Key, 32, Key[0], 32);
  sealAndOpen<maskpass_aes_ccm>(MASK_ENTRY(maskpass_aes_ccm_init), maskpass_aes_ccm_seal, maskpass_aes_ccm_open);
  sealAndOpen<maskpass_aes_gcm>(MASK_ENTRY(maskpass_aes_gcm_init), maskpass_aes_gcm_seal, maskpass_aes_gcm_open);
  sealAndOpen<maskpass_chacha20_poly1305>(MASK_ENTRY(maskpass_chacha20_poly1305_init), maskpass_chacha20_poly1305_seal, maskpass_chacha20_poly1305_open);
  forkAMessage();
}
