@ The source of the object beside it, whose signature has the keys "pointers", "target" and "repeated".
@
@   struct lane { uint32_t state; const uint32_t *salt; const uint32_t *key; };
@   l[1].state = mask_refresh(*l[1].key ^ *l[1].salt);
  .syntax unified
  .thumb
  .global rekey_masked_d1
  .type rekey_masked_d1, %function
rekey_masked_d1:
  push {r4, lr}
  add r1, r0
  movw r4, #0x0808
  movt r4, #0x5006
  ldr r4, [r4]
  ldr r2, [r0, #20]
  ldr r2, [r2]
  ldr r3, [r0, #16]
  ldr r3, [r3]
  eor r2, r3
  eor r2, r4
  str r2, [r0, #12]
  ldr r2, [r1, #20]
  ldr r2, [r2]
  eor r2, r4
  str r2, [r1, #12]
  mov r2, #0
  pop {r4, pc}

  .section .maskpass,"",%progbits
  .ascii "{\"maskpass\":1,\"name\":\"rekey\",\"symbol\":\"rekey_masked_d1\",\"order\":1,\"model\":\"value\","
  .ascii "\"scheme\":\"pini\",\"tables\":\"bitslice\",\"fewer-randoms\":false,\"rng\":\"fast\","
  .ascii "\"rng-data\":1342572552,\"rng-status\":0,\"rng-ready\":0,\"declassifies\":false,\"parameters\":["
  .ascii "{\"kind\":\"secret\",\"name\":\"l\",\"bytes\":0,\"read\":true,\"written\":true,\"public\":[[4,12]],"
  .ascii "\"pointers\":[{\"offset\":4,\"name\":\"salt\"},{\"offset\":8,\"name\":\"key\",\"target\":1}],"
  .ascii "\"repeated\":[0,12]},"
  .asciz "{\"kind\":\"target\",\"name\":\"l->key\",\"bytes\":4,\"read\":true,\"written\":false}]}"
