; Bytes that make a word are one load, and two shifts that meet are a rotation.
; RUN: %frontend %s | FileCheck %s

; CHECK:      parameter secret {{.*}} [bytes=4 read written]
; CHECK:      b0(%0, %1):
; CHECK-NEXT:   $2 = load32 %0, %1
; CHECK-NEXT:   $3 = rotr $2, 27
; CHECK-NEXT:   store32 $3, %0, %1 [output]
; CHECK-NEXT:   return

define void @f(ptr align 4 dereferenceable(4) %x) {
start:
  %slot = alloca ptr
  store ptr %x, ptr %slot
  call void @llvm.var.annotation.p0.p0(ptr %slot, ptr @secret, ptr @file, i32 1, ptr null)
  %second = getelementptr i8, ptr %x, i32 2
  %low = load i16, ptr %x, align 4
  %high = load i16, ptr %second, align 2
  %low32 = zext i16 %low to i32
  %high32 = zext i16 %high to i32
  %above = shl i32 %high32, 16
  %word = or i32 %above, %low32
  %left = shl i32 %word, 5
  %right = lshr i32 %word, 27
  %turned = or i32 %left, %right
  store i32 %turned, ptr %x, align 4
  ret void
}
