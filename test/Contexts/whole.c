// A caller without the plugin shares, remasks, copies and wipes a struct in one call each.
// RUN: %S/Inputs/run.sh %build %s %t
// RUN: clang++ -x c++ -std=c++11 -I%root/include -Wall -Wextra -Wpedantic -Wold-style-cast -Werror -fsyntax-only %S/Inputs/session.h
// RUN: clang++ -x c++ -I%root/include -DMASK_ORDER=2 -DCALLER %s -x none %t.host.o -o %t && %t
// RUN: %clang_m4 -DMASK_DISABLE -Wall -Wextra -Wpedantic -Werror -c %s -o %t.plain.o
// A caller that sees another struct stops.
// RUN: clang -I%root/include -DMASK_ORDER=2 -DCALLER -DLANES=3 %s %t.host.o -o %t && not --crash %t
#include "Inputs/session.h"

#ifndef CALLER
#include <maskpass/mask.h>

MASKED void advance(MASK_SECRET struct session *s) {
  struct lane *next = &s->lanes[s->turn++ % LANES];
  next->bytes[next->used++ % 3] ^= s->tweak[0];
  s->sum ^= s->key[0] & s->key[1];
}
#else
#include "Inputs/caller.h"

MASK_EXTERN_ void MASK_ENTRY(advance)(SECRET);

int main(void) {
  static struct session plain, back, s[MASK_SHARES], copy[MASK_SHARES];
  static uint32_t key[MASK_SHARES][2] = {{0x3c, 0x0f}};
  static const uint8_t tweak = 0x80;
  plain.turn = 1, plain.lanes[1].used = 2, plain.lanes[1].bytes[2] = 5, plain.sum = 0x100, plain.tweak = &tweak;
  for (int i = 0; i < MASK_SHARES; i++)
    s[i].key = key[i], s[i].turn = 99;

  mask_context_share(MASK_LAYOUT(session), SHARES(s), &plain);
  CHECK(PUBLIC_IS(s, s[0].turn, 1) && PUBLIC_IS(s, s[0].lanes[1].used, 2) && PUBLIC_IS(s, s[0].tweak, &tweak));
  CHECK(SECRET_IS(s, s[0].sum, 0x100));
  const uint32_t mask = s[1].sum;
  mask_context_remask(MASK_LAYOUT(session), SHARES(s));
  CHECK(s[1].sum != mask && PUBLIC_IS(s, s[0].turn, 1));

  mask_context_copy(MASK_LAYOUT(session), SHARES(copy), SHARES(s));
  for (int i = 0; i < MASK_SHARES; i++)
    CHECK(copy[i].sum != s[i].sum && copy[i].key == key[i]);
  MASK_ENTRY(advance)(SHARES(copy));
  mask_context_unshare(MASK_LAYOUT(session), &back, SHARES(copy));
  CHECK(back.turn == 2 && back.lanes[1].used == 3 && back.lanes[1].bytes[2] == 0x85 && back.sum == 0x10c);
  CHECK(back.tweak == &tweak && !back.key && PUBLIC_IS(s, s[0].turn, 1));

  mask_context_wipe(MASK_LAYOUT(session), SHARES(copy));
  for (size_t i = 0; i < sizeof copy; i++)
    CHECK(!((const uint8_t *)copy)[i]);
  return 0;
}
#endif
