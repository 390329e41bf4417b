; A constant array at a secret index is a lookup.
; RUN: %frontend %s | FileCheck %s

; CHECK: table table0{{.*}} = 3, 0, 2, 1
; CHECK: [[INDEX:\$[0-9]+]] = and {{.*}}, 3
; CHECK: [[ENTRY:\$[0-9]+]] = lookup table0 [[INDEX]]
; CHECK: store8 [[ENTRY]]

; An array that another file may change gets a warning.
; RUN: sed 's/internal constant/global/' %s > %t.ll
; RUN: %frontend %t.ll 2>&1 | FileCheck %s --check-prefix=WRITABLE
; WRITABLE: warning: {{.*}}table 'box' is compiled in as it is defined

@box = internal constant [4 x i8] c"\03\00\02\01"

define void @f(ptr %x) {
start:
  %slot = alloca ptr
  store ptr %x, ptr %slot
  call void @llvm.var.annotation.p0.p0(ptr %slot, ptr @secret, ptr @file, i32 1, ptr null)
  %byte = load i8, ptr %x
  %wide = zext i8 %byte to i32
  %index = and i32 %wide, 3
  %at = getelementptr [4 x i8], ptr @box, i32 0, i32 %index
  %entry = load i8, ptr %at
  store i8 %entry, ptr %x
  ret void
}
