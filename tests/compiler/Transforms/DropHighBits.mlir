// RUN: lutc-opt --lut-drop-high-bits %s | FileCheck %s

// CHECK: lut.table @[[LOW:.*]] = [1, 2, 3]
lut.table @wide = [257, 2, -253]

// CHECK-LABEL: @innerWrap
// CHECK: %[[P:.*]] = lut.mul
// CHECK-NEXT: %[[S:.*]] = lut.sum 1 * %[[P]] + -1 * %{{.*}} + 44
// CHECK-NEXT: lut.wrap %[[S]] to [0, 255]
func.func @innerWrap() -> !lut.int<0..255> {
  %a = lut.input 0[0] : !lut.int<0..255>
  %b = lut.input 1[0] : !lut.int<0..255>
  %p = lut.mul %a, %b : (!lut.int<0..255>, !lut.int<0..255>) -> !lut.int<0..65025>
  %low = lut.wrap %p to [0, 255] : (!lut.int<0..65025>) -> !lut.int<0..255>
  %s = lut.sum 1 * %low + 255 * %b + 300 : (!lut.int<0..255>, !lut.int<0..255>) -> !lut.int<300..65580>
  %r = lut.wrap %s to [0, 255] : (!lut.int<300..65580>) -> !lut.int<0..255>
  return %r : !lut.int<0..255>
}

// One wrap is needed whole, and the other is not to a multiple of 256.
// CHECK-LABEL: @neededWraps
// CHECK-COUNT-3: lut.wrap
func.func @neededWraps() -> (!lut.int<0..255>, !lut.int<0..511>) {
  %a = lut.input 0[0] : !lut.int<0..9999>
  %whole = lut.wrap %a to [0, 511] : (!lut.int<0..9999>) -> !lut.int<0..511>
  %odd = lut.wrap %a to [0, 299] : (!lut.int<0..9999>) -> !lut.int<0..299>
  %s = lut.sum 1 * %whole + 1 * %odd + 0 : (!lut.int<0..511>, !lut.int<0..299>) -> !lut.int<0..810>
  %r = lut.wrap %s to [0, 255] : (!lut.int<0..810>) -> !lut.int<0..255>
  return %r, %whole : !lut.int<0..255>, !lut.int<0..511>
}

// CHECK-LABEL: @entries
// CHECK: %[[E:.*]] = lut.lookup @[[LOW]]
// CHECK-NEXT: return %[[E]]
func.func @entries() -> !lut.int<0..255> {
  %i = lut.input 0[0] : !lut.int<0..2>
  %e = lut.lookup @wide[%i] : (!lut.int<0..2>) -> !lut.int<-253..257>
  %r = lut.wrap %e to [0, 255] : (!lut.int<-253..257>) -> !lut.int<0..255>
  return %r : !lut.int<0..255>
}
