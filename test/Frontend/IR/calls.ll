; A helper is evaluated at each call: once on a secret, once on a public value
; and once on a constant.
; RUN: %frontend %s | FileCheck %s --implicit-check-not='= call'

; CHECK-DAG: [[PUBLIC:%[0-9]+]] = mul %2, %2
; CHECK-DAG: [[SECRET:\$[0-9]+]] = mul [[X:\$[0-9]+]], [[X]]
; CHECK:     [[SUM:\$[0-9]+]] = xor [[SECRET]], [[PUBLIC]]
; CHECK:     = xor [[SUM]], 49

define internal i32 @square(i32 %v) {
  %product = mul i32 %v, %v
  ret i32 %product
}

define void @f(ptr %x, i32 %n) {
start:
  %slot = alloca ptr
  store ptr %x, ptr %slot
  call void @llvm.var.annotation.p0.p0(ptr %slot, ptr @secret, ptr @file, i32 1, ptr null)
  %old = load i32, ptr %x, align 4
  %a = call i32 @square(i32 %old)
  %b = call i32 @square(i32 %n)
  %c = call i32 @square(i32 7)
  %ab = xor i32 %a, %b
  %abc = xor i32 %ab, %c
  store i32 %abc, ptr %x, align 4
  ret void
}
