// What a file of kernels tells the driver. It is compiled twice: masked, and plain with MASK_DISABLE.
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>

enum {
  // Its accesses depend on a value that the drop-in cannot foresee, within 40 bytes of each pointer.
  UNSURE = 1,
  // It may trap if a public and a secret argument are one buffer.
  NOT_IN_PLACE = 2,
  // It may trap if one buffer starts where another ends.
  NOT_ADJACENT = 4,
};

typedef int kernel_function(uint8_t *a, uint8_t *b, uint8_t *c, unsigned n);

typedef struct {
  const char *name;
  kernel_function *run;
  // Up to `fits`, n keeps within the declared sizes. It is tried up to `most`.
  unsigned fits, most, traits;
} kernel;

#ifdef MASK_DISABLE
#define KERNELS const kernel plain_kernels[]
#else
#define KERNELS const kernel masked_kernels[]
#endif
#define KERNEL(name, fits, most, traits) {#name, (kernel_function *)name, fits, most, traits}

#define ENTRY static MASKED int
#define SECRET MASK_SECRET uint8_t

// Plain code of the driver.
unsigned opaque(unsigned n);
void *traced_move(void *to, const void *from, size_t n);
void *traced_fill(void *to, int value, size_t n);

#ifdef MASK_DISABLE
#define MOVE traced_move
#define COPY traced_move
#define FILL traced_fill
#else
#define MOVE __builtin_memmove
#define COPY __builtin_memcpy
#define FILL __builtin_memset
#endif
