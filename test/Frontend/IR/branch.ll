; A secret may not decide whether plain code runs. A public value may.
; RUN: %frontend %s | FileCheck %s

; CHECK: branch
; CHECK: call.plain @

; RUN: sed 's/icmp eq i32 %n/icmp eq i32 %word/' %s > %t.ll
; RUN: not %frontend %t.ll 2>&1 | FileCheck %s --check-prefix=SECRET
; SECRET: error: {{.*}}secret

declare void @alarm()

define void @f(ptr %x, i32 %n) {
start:
  %slot = alloca ptr
  store ptr %x, ptr %slot
  call void @llvm.var.annotation.p0.p0(ptr %slot, ptr @secret, ptr @file, i32 1, ptr null)
  %word = load i32, ptr %x, align 4
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %then, label %done
then:
  call void @alarm()
  br label %done
done:
  ret void
}
