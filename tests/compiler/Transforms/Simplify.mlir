// RUN: lutc-opt --lut-simplify %s | FileCheck %s

// CHECK-NOT: lut.table
lut.table @unused = [1, 2]
lut.table @folded = [5, 6, 9]

// CHECK-LABEL: @shares
// CHECK: %[[P:.*]] = lut.mul {{.*}} -> !lut.int<0..35>
// CHECK-NEXT: %[[S:.*]] = lut.sum
// CHECK-NEXT: return %[[P]], %[[P]], %[[S]], %[[S]]
func.func @shares() -> (!lut.int<0..99>, !lut.int<0..99>, !lut.int<0..99>, !lut.int<0..99>) {
  %a = lut.input 0[0] : !lut.int<0..7>
  %b = lut.input 1[0] : !lut.int<0..5>
  %p = lut.mul %a, %b : (!lut.int<0..7>, !lut.int<0..5>) -> !lut.int<0..99>
  %q = lut.mul %b, %a : (!lut.int<0..5>, !lut.int<0..7>) -> !lut.int<0..99>
  %s = lut.sum 2 * %a + 3 * %b + 1 : (!lut.int<0..7>, !lut.int<0..5>) -> !lut.int<0..99>
  %t = lut.sum 3 * %b + 2 * %a + 1 : (!lut.int<0..5>, !lut.int<0..7>) -> !lut.int<0..99>
  %dead = lut.xor %a, %b : (!lut.int<0..7>, !lut.int<0..5>) -> !lut.int<0..7>
  return %p, %q, %s, %t : !lut.int<0..99>, !lut.int<0..99>, !lut.int<0..99>, !lut.int<0..99>
}

// CHECK-LABEL: @folds() -> !lut.int<0..63, public>
// CHECK-NEXT: %[[T:.*]] = lut.input 1[0]
// CHECK-NEXT: lut.sum 9 * %[[T]] + 0
// CHECK-NEXT: return
func.func @folds() -> !lut.int<0..63> {
  %a = lut.input 0[0] : !lut.int<0..7>
  %t = lut.input 1[0] : !lut.int<0..7, public>
  %eight = lut.constant 8
  %below = lut.less %a, %eight : (!lut.int<0..7>, !lut.int<8..8, public>) -> !lut.int<0..1>
  %two = lut.sum 2 * %below + 0 : (!lut.int<0..1>) -> !lut.int<0..2>
  %nine = lut.lookup @folded[%two] : (!lut.int<0..2>) -> !lut.int<5..9>
  %p = lut.mul %nine, %t : (!lut.int<5..9>, !lut.int<0..7, public>) -> !lut.int<0..63>
  return %p : !lut.int<0..63>
}

// A narrow's range is part of its meaning.
// CHECK-LABEL: @keepsNarrowsApart
// CHECK-COUNT-2: lut.narrow
func.func @keepsNarrowsApart() -> (!lut.int<0..4>, !lut.int<3..7>) {
  %a = lut.input 0[0] : !lut.int<0..7>
  %low = lut.narrow %a : (!lut.int<0..7>) -> !lut.int<0..4>
  %high = lut.narrow %a : (!lut.int<0..7>) -> !lut.int<3..7>
  return %low, %high : !lut.int<0..4>, !lut.int<3..7>
}
