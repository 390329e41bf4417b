// Field products stay right when an operand is refreshed to make them PINI.
// RUN: env STEP=16 %compare %s %t host:-O2:3 m4:-Oz:1
// RUN: %mask_m4 %rng_fast -O2 -c %s -o %t.o
// RUN: mask-sim --leak 1000 --arg n=0 %t.o
#define MASK_SCHEME MASK_SCHEME_PINI
#define MASK_TABLES MASK_TABLES_RP
#define MASK_FIELD MASK_FIELD_EXP_LOG
#include "Inputs/sboxes.c"
