; A loop with a run-time count stays a loop, and its word of memory becomes a
; block parameter.
; RUN: %frontend %s | FileCheck %s

; CHECK:      load32
; CHECK:      [[LOOP:b[0-9]]]({{.*}}[[WORD:\$[0-9]+]]{{.*}}): [depth=1
; CHECK-NOT:  {{load|store}}
; CHECK:      = lshr [[WORD]], 3
; CHECK-NOT:  {{load|store}}
; CHECK:      branch {{.*}}[[LOOP]](
; CHECK:      store32

define void @f(ptr %x, i32 %n) {
start:
  %slot = alloca ptr
  store ptr %x, ptr %slot
  call void @llvm.var.annotation.p0.p0(ptr %slot, ptr @secret, ptr @file, i32 1, ptr null)
  %first = load i32, ptr %x, align 4
  %flipped = xor i32 %first, -1
  store i32 %flipped, ptr %x, align 4
  br label %loop
loop:
  %left = phi i32 [ %n, %start ], [ %next, %loop ]
  %old = load i32, ptr %x, align 4
  %shifted = lshr i32 %old, 3
  %new = xor i32 %old, %shifted
  store i32 %new, ptr %x, align 4
  %next = sub i32 %left, 1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}
