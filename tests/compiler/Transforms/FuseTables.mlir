// RUN: lutc-opt --lut-fuse-tables %s | FileCheck %s

// CHECK-DAG: lut.table @[[MAJORITY:.*]] = [0, 0, 1, 1]
// CHECK-DAG: lut.table @[[TOTAL:.*]] = [3, 8, 3, 9]
lut.table @f = [3, 1, 2, 7]
lut.table @g = [0, 7, 1, 2]
lut.table @large = [0, 8, 11, 9, 2, 9, 11, 8, 0, 6, 7, 3, 13, 18, 18, 13, 3, 7, 6, 0]

// CHECK-LABEL: @majority
// CHECK: %[[I:.*]] = lut.sum 1 * %{{.}} + 1 * %{{.}} + 1 * %{{.}} + 0
// CHECK-NEXT: lut.lookup @[[MAJORITY]][%[[I]]]
// CHECK-NEXT: return
func.func @majority() -> !lut.int<0..1> {
  %a = lut.input 0[0] : !lut.int<0..1>
  %b = lut.input 1[0] : !lut.int<0..1>
  %c = lut.input 2[0] : !lut.int<0..1>
  %both = lut.and %a, %b : (!lut.int<0..1>, !lut.int<0..1>) -> !lut.int<0..1>
  %one = lut.xor %a, %b : (!lut.int<0..1>, !lut.int<0..1>) -> !lut.int<0..1>
  %carried = lut.and %one, %c : (!lut.int<0..1>, !lut.int<0..1>) -> !lut.int<0..1>
  %r = lut.or %both, %carried : (!lut.int<0..1>, !lut.int<0..1>) -> !lut.int<0..1>
  return %r : !lut.int<0..1>
}

// CHECK-LABEL: @oneIndex
// CHECK-NEXT: %[[X:.*]] = lut.input
// CHECK-NEXT: lut.lookup @[[TOTAL]][%[[X]]]
// CHECK-NEXT: return
func.func @oneIndex() -> !lut.int<1..14> {
  %x = lut.input 0[0] : !lut.int<0..3>
  %f = lut.lookup @f[%x] : (!lut.int<0..3>) -> !lut.int<1..7>
  %g = lut.lookup @g[%x] : (!lut.int<0..3>) -> !lut.int<0..7>
  %r = lut.sum 1 * %f + 1 * %g + 0 : (!lut.int<1..7>, !lut.int<0..7>) -> !lut.int<1..14>
  return %r : !lut.int<1..14>
}

// CHECK-LABEL: @largeIndex
// CHECK-NEXT: lut.input
// CHECK-NEXT: lut.lookup
// CHECK-NEXT: return
func.func @largeIndex() -> !lut.int<0..31> {
  %x = lut.input 0[0] : !lut.int<0..19>
  %e = lut.lookup @large[%x] : (!lut.int<0..19>) -> !lut.int<0..18>
  %r = lut.xor %e, %x : (!lut.int<0..18>, !lut.int<0..19>) -> !lut.int<0..31>
  return %r : !lut.int<0..31>
}

// Too many combinations, and work that is public.
// CHECK-LABEL: @unfused
// CHECK-NOT: lut.lookup
func.func @unfused() -> (!lut.int<0..7>, !lut.int<0..15, public>) {
  %a = lut.input 0[0] : !lut.int<0..7>
  %b = lut.input 1[0] : !lut.int<0..7>
  %t = lut.input 2[0] : !lut.int<0..3, public>
  %less = lut.less %a, %b : (!lut.int<0..7>, !lut.int<0..7>) -> !lut.int<0..1>
  %least = lut.select %less, %a, %b : (!lut.int<0..1>, !lut.int<0..7>, !lut.int<0..7>) -> !lut.int<0..7>
  %square = lut.mul %t, %t : (!lut.int<0..3, public>, !lut.int<0..3, public>) -> !lut.int<0..9, public>
  %open = lut.xor %square, %t : (!lut.int<0..9, public>, !lut.int<0..3, public>) -> !lut.int<0..15, public>
  return %least, %open : !lut.int<0..7>, !lut.int<0..15, public>
}
