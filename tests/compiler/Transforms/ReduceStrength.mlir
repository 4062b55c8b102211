// RUN: lutc-opt --lut-reduce-strength %s | FileCheck %s

// CHECK-LABEL: @unsigned
// CHECK: lut.wrap %{{.*}} to [0, 15]
// CHECK-NEXT: lut.shr
// CHECK-NEXT: lut.wrap %{{.*}} to [0, 7]
func.func @unsigned() -> (!lut.int<0..15>, !lut.int<0..31>, !lut.int<0..7>) {
  %a = lut.input 0[0] : !lut.int<0..255>
  %mask = lut.constant 15
  %eight = lut.constant 8
  %low = lut.and %mask, %a : (!lut.int<15..15, public>, !lut.int<0..255>) -> !lut.int<0..15>
  %q = lut.div %a, %eight : (!lut.int<0..255>, !lut.int<8..8, public>) -> !lut.int<0..31>
  %r = lut.rem %a, %eight : (!lut.int<0..255>, !lut.int<8..8, public>) -> !lut.int<0..7>
  return %low, %q, %r : !lut.int<0..15>, !lut.int<0..31>, !lut.int<0..7>
}

// Only a quotient that rounds down is a shift for both signs.
// CHECK-LABEL: @signed
// CHECK: lut.div
// CHECK-NEXT: lut.rem
// CHECK-NEXT: lut.shr
func.func @signed() -> (!lut.int<-16..15>, !lut.int<-7..7>, !lut.int<-16..15>) {
  %a = lut.input 0[0] : !lut.int<-128..127>
  %eight = lut.constant 8
  %q = lut.div %a, %eight : (!lut.int<-128..127>, !lut.int<8..8, public>) -> !lut.int<-16..15>
  %r = lut.rem %a, %eight : (!lut.int<-128..127>, !lut.int<8..8, public>) -> !lut.int<-7..7>
  %f = lut.div floor %a, %eight : (!lut.int<-128..127>, !lut.int<8..8, public>) -> !lut.int<-16..15>
  return %q, %r, %f : !lut.int<-16..15>, !lut.int<-7..7>, !lut.int<-16..15>
}

// CHECK-LABEL: @bits
// CHECK: lut.and
// CHECK-NEXT: lut.sum -1 * %{{.*}} + 1
func.func @bits() -> (!lut.int<0..1>, !lut.int<0..1>) {
  %a = lut.input 0[0] : !lut.int<0..1>
  %b = lut.input 1[0] : !lut.int<0..1>
  %zero = lut.constant 0
  %both = lut.select %a, %b, %zero : (!lut.int<0..1>, !lut.int<0..1>, !lut.int<0..0, public>) -> !lut.int<0..1>
  %not = lut.equal %a, %zero : (!lut.int<0..1>, !lut.int<0..0, public>) -> !lut.int<0..1>
  return %both, %not : !lut.int<0..1>, !lut.int<0..1>
}
