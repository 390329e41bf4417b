; What mask.h leaves in a module whose entry is @f. A test appends itself to this,
; and marks a parameter by annotating the stack slot that holds it with @secret.
target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "thumbv7em-unknown-none-eabi"

@entry = private constant [15 x i8] c"maskpass.entry\00", section "llvm.metadata"
@secret = private constant [16 x i8] c"maskpass.secret\00", section "llvm.metadata"
@file = private constant [5 x i8] c"f.ll\00", section "llvm.metadata"
@llvm.global.annotations = appending global [1 x { ptr, ptr, ptr, i32, ptr }]
  [{ ptr, ptr, ptr, i32, ptr } { ptr @f, ptr @entry, ptr @file, i32 1, ptr null }], section "llvm.metadata"

declare void @llvm.var.annotation.p0.p0(ptr, ptr, ptr, i32, ptr)
