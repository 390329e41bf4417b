// An allocator that notices what is left in a block when it is freed.
#include <stddef.h>
#include <stdint.h>

static _Alignas(16) uint8_t arena[8192];
static size_t arena_used;
int blocks_made, blocks_live, bytes_left_behind, allocations_to_fail;

void *malloc(size_t size) {
  if (allocations_to_fail && allocations_to_fail--)
    return NULL;
  if (size > sizeof arena - arena_used - 32)
    return NULL;
  size_t *header = (size_t *)(arena + arena_used);
  *header = size;
  arena_used += (size + 31) & ~(size_t)15;
  blocks_made++, blocks_live++;
  for (size_t i = 0; i < size; i++)
    ((volatile uint8_t *)header)[16 + i] = 0xa5;
  return (uint8_t *)header + 16;
}

void *calloc(size_t count, size_t size) {
  volatile uint8_t *block = malloc(count * size);
  for (size_t i = 0; block && i < count * size; i++)
    block[i] = 0;
  return (void *)block;
}

void free(void *block) {
  if (!block)
    return;
  const volatile uint8_t *bytes = block;
  for (size_t i = *(const volatile size_t *)(bytes - 16); i--;)
    bytes_left_behind += bytes[i] != 0;
  blocks_live--;
}
