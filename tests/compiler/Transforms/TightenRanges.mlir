// RUN: lutc-opt --lut-tighten-ranges %s | FileCheck %s

// CHECK-LABEL: @related() -> !lut.int<0..252>
func.func @related() -> !lut.int<-3..255> {
  %a = lut.input 0[0] : !lut.int<0..255>
  %three = lut.constant 3
  %low = lut.and %a, %three : (!lut.int<0..255>, !lut.int<3..3, public>) -> !lut.int<0..3>
  %r = lut.sum 1 * %a + -1 * %low + 0 : (!lut.int<0..255>, !lut.int<0..3>) -> !lut.int<-3..255>
  return %r : !lut.int<-3..255>
}

// A narrow may give any value in its range, so it is not tied to its operand.
// CHECK-LABEL: @narrowed() -> !lut.int<-3..7>
func.func @narrowed() -> !lut.int<-3..7> {
  %a = lut.input 0[0] : !lut.int<0..7>
  %n = lut.narrow %a : (!lut.int<0..7>) -> !lut.int<0..3>
  %r = lut.sum 1 * %a + -1 * %n + 0 : (!lut.int<0..7>, !lut.int<0..3>) -> !lut.int<-3..7>
  return %r : !lut.int<-3..7>
}
