// A header that the masked file and its callers share.
#include <maskpass/marks.h>

#ifndef LANES
#define LANES 2
#endif

struct lane {
  MASK_PUBLIC uint8_t used;
  uint8_t bytes[3];
};
struct session {
  uint32_t sum;
  unsigned turn;
  struct lane lanes[LANES];
  const uint8_t *tweak;
  const uint32_t *key;
};
MASK_PUBLIC_MEMBER(struct session, turn);
MASK_PUBLIC_MEMBER(struct session, tweak);
MASK_SECRET_POINTER(struct session, key);
MASK_CONTEXT(session, struct session);

void advance(MASK_SECRET struct session *s);
