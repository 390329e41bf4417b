/* An entry on two shares that is written by hand, with its signature, so that
 * it can break the rules of the layout. Under MASK_DISABLE it is the plain C. */
#include <stddef.h>
#include <stdint.h>

struct node {
  struct node *next;
  uint32_t key;
};
struct item {
  struct node *list;
  const uint32_t *table;
  uint32_t count, value;
};

#ifdef MASK_DISABLE

void f(struct item *items, const uint32_t *in) {
  struct item *item = items + 1;
  item->value ^= item->table[1] ^ *in;
  for (const struct node *node = item->list; node; node = node->next)
    item->value ^= node->key;
  item->list = items->list;
  ++item->count;
}

#else

#define SHARE(pointer, i, stride) ((void *)((char *)(pointer) + (i) * (stride)))

void f_masked_d1(struct item *items, size_t stride, uint32_t *in,
                 size_t in_stride) {
  for (int i = 0; i < 2; ++i) {
    struct item *item = SHARE(items + 1, i, stride);
    uint32_t *word = SHARE(in, i, in_stride);
    /* The second element's public fields are in share 0 alone. */
    if (i && (item->table || item->count))
      __builtin_trap();
    item->value ^= (i ? 0 : item->table[1]) ^ *word;
    for (const struct node *node = item->list; node; node = node->next)
      item->value ^= node->key;
    item->list = (FLAW == 1 ? items : item - 1)->list;
    item->count += !i;
    if (FLAW == 2)
      *word ^= 1;
    if (FLAW == 3)
      in[-1] = 0;
    if (FLAW == 4)
      item->count ^= 1 << 9;
    if (FLAW == 5 && !i)
      item->value ^= item[-1].list->key ^ ((struct item *)SHARE(items, 1, stride))->list->key;
  }
}

#define TEXT(...) #__VA_ARGS__
/* clang-format off */
__attribute__((used, section(".maskpass"))) static const char signature[] = TEXT(
  {"maskpass": 1, "name": "f", "symbol": "f_masked_d1", "order": 1,
   "model": "value", "scheme": "isw", "tables": "bitslice", "rng": "call",
   "rng-data": 0, "rng-status": 0, "rng-ready": 0, "parameters": [
    {"kind": "secret", "name": "items", "bytes": 0, "read": true, "written": true,
     "public": [[0, 12]], "repeated": [0, 16], "pointers": [
      {"offset": 0, "name": "list", "target": 2}, {"offset": 4, "name": "table"}]},
    {"kind": "secret", "name": "in", "bytes": 4, "read": true, "written": false},
    {"kind": "target", "name": "list", "bytes": 8, "read": true, "written": false,
     "public": [[0, 4]], "pointers": [{"offset": 0, "name": "next", "target": 2}]}]});
/* clang-format on */

#endif
