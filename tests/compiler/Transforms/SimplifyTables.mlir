// RUN: lutc-opt --lut-simplify-tables %s | FileCheck %s

// CHECK: lut.table @[[SHORT:.*]] = [4, 1, 9]
// CHECK-NOT: lut.table
lut.table @line = [99, 7, 4, 1]
lut.table @first = [4, 1, 9, 2]
lut.table @second = [4, 1, 9, 3]

// CHECK-LABEL: @tables
// CHECK: lut.sum -3 * %{{.*}} + 10
// CHECK-COUNT-2: lut.lookup @[[SHORT]]
func.func @tables() -> (!lut.int<1..7>, !lut.int<1..9>, !lut.int<1..9>) {
  %i = lut.input 0[0] : !lut.int<1..3>
  %j = lut.input 1[0] : !lut.int<0..2>
  %a = lut.lookup @line[%i] : (!lut.int<1..3>) -> !lut.int<1..7>
  %b = lut.lookup @first[%j] : (!lut.int<0..2>) -> !lut.int<1..9>
  %c = lut.lookup @second[%j] : (!lut.int<0..2>) -> !lut.int<1..9>
  return %a, %b, %c : !lut.int<1..7>, !lut.int<1..9>, !lut.int<1..9>
}
