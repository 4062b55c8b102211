// RUN: lutc-opt %s | FileCheck %s
// RUN: lutc-opt --mlir-print-op-generic %s | lutc-opt | FileCheck %s

// CHECK: lut.table @t = [1, -2, 300, 100000000000000000000000]
lut.table @t = [1, -2, 300, 100000000000000000000000]

// CHECK: %0 = lut.input 0[2] : !lut.int<0..3>
// CHECK: %1 = lut.input 1[0] : !lut.int<-8..7, public>
// CHECK: %2 = lut.constant -18446744073709551616
// CHECK: %3 = lut.div floor %0, %1 : (!lut.int<0..3>, !lut.int<-8..7, public>) -> !lut.int<-3..3>
// CHECK: %4 = lut.sum 3 * %0 + -1 * %3 + 5 :
// CHECK: %5 = lut.wrap %4 to [-4, 3] :
// CHECK: %6 = lut.narrow %5 : (!lut.int<-4..3>) -> !lut.int<0..1>
// CHECK: %7 = lut.lookup @t[%6] :
// CHECK: %8 = lut.pick %6 of %7, %5 :
func.func @main() -> !lut.int<-4..3> {
  %a = lut.input 0[2] : !lut.int<0..3>
  %t = lut.input 1[0] : !lut.int<-8..7, public>
  %c = lut.constant -18446744073709551616
  %q = lut.div floor %a, %t : (!lut.int<0..3>, !lut.int<-8..7, public>) -> !lut.int<-3..3>
  %s = lut.sum 3 * %a + -1 * %q + 5 : (!lut.int<0..3>, !lut.int<-3..3>) -> !lut.int<2..17>
  %w = lut.wrap %s to [-4, 3] : (!lut.int<2..17>) -> !lut.int<-4..3>
  %n = lut.narrow %w : (!lut.int<-4..3>) -> !lut.int<0..1>
  %l = lut.lookup @t[%n] : (!lut.int<0..1>) -> !lut.int<-2..1>
  %p = lut.pick %n of %l, %w : (!lut.int<0..1>, !lut.int<-2..1>, !lut.int<-4..3>) -> !lut.int<-4..3>
  return %p : !lut.int<-4..3>
}
