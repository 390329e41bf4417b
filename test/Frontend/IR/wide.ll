; A 64-bit sum is two words and a carry.
; RUN: %frontend %s | FileCheck %s

; CHECK-DAG: [[LOW:\$[0-9]+]] = load32 %0, %1 !
; CHECK-DAG: [[HIGH:\$[0-9]+]] = load32 %0, %1 +4
; CHECK-DAG: [[SUM:\$[0-9]+]] = add [[LOW]], %2
; CHECK-DAG: [[CARRY:\$[0-9]+]] = carry [[LOW]], %2
; CHECK-DAG: [[NEXT:\$[0-9]+]] = add [[HIGH]], [[CARRY]]
; CHECK-DAG: store32 [[SUM]], %0, %1 [
; CHECK-DAG: store32 [[NEXT]], %0, %1 +4

define void @f(ptr %x, i32 %n) {
start:
  %slot = alloca ptr
  store ptr %x, ptr %slot
  call void @llvm.var.annotation.p0.p0(ptr %slot, ptr @secret, ptr @file, i32 1, ptr null)
  %old = load i64, ptr %x, align 4
  %step = zext i32 %n to i64
  %new = add i64 %old, %step
  store i64 %new, ptr %x, align 4
  ret void
}
