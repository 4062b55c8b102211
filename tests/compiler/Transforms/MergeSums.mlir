// RUN: lutc-opt --lut-merge-sums %s | FileCheck %s

// CHECK-LABEL: @nested
// CHECK-NEXT: %[[A:.*]] = lut.input
// CHECK-NEXT: %[[B:.*]] = lut.input
// CHECK-NEXT: lut.sum 2 * %[[A]] + 6 * %[[B]] + 4
// CHECK-NEXT: return
func.func @nested() -> !lut.int<-3..67> {
  %a = lut.input 0[0] : !lut.int<0..7>
  %b = lut.input 1[0] : !lut.int<0..7>
  %s = lut.sum 1 * %a + 2 * %b + 1 : (!lut.int<0..7>, !lut.int<0..7>) -> !lut.int<1..22>
  %t = lut.sum 3 * %s + -1 * %a + 1 : (!lut.int<1..22>, !lut.int<0..7>) -> !lut.int<-3..67>
  return %t : !lut.int<-3..67>
}

// The inner sums are shared, public, and under a large weight.
// CHECK-LABEL: @keptApart
// CHECK-COUNT-4: lut.sum
func.func @keptApart() -> (!lut.int<0..21049>, !lut.int<0..14>) {
  %a = lut.input 0[0] : !lut.int<0..7>
  %b = lut.input 1[0] : !lut.int<0..7>
  %t = lut.input 2[0] : !lut.int<0..7, public>
  %u = lut.input 2[1] : !lut.int<0..7, public>
  %shared = lut.sum 1 * %a + 1 * %b + 0 : (!lut.int<0..7>, !lut.int<0..7>) -> !lut.int<0..14>
  %open = lut.sum 1 * %t + 1 * %u + 0 : (!lut.int<0..7, public>, !lut.int<0..7, public>) -> !lut.int<0..14, public>
  %scaled = lut.sum 1 * %a + 2 * %b + 0 : (!lut.int<0..7>, !lut.int<0..7>) -> !lut.int<0..21>
  %all = lut.sum 1 * %shared + 1 * %open + 1001 * %scaled + 0 : (!lut.int<0..14>, !lut.int<0..14, public>, !lut.int<0..21>) -> !lut.int<0..21049>
  return %all, %shared : !lut.int<0..21049>, !lut.int<0..14>
}
