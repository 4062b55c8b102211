// RUN: lutc-opt --lut-drop-low-bits %s | FileCheck %s

// CHECK: lut.table @[[HIGH:.*]] = [1, 4, -2]
lut.table @wide = [17, 70, -20]

// CHECK-LABEL: @merged
// CHECK-NEXT: %[[EIGHT:.*]] = lut.constant 8
// CHECK-NEXT: %[[A:.*]] = lut.input
// CHECK-NEXT: lut.shr %[[A]], %[[EIGHT]]
// CHECK-NEXT: return
func.func @merged() -> !lut.int<0..255> {
  %a = lut.input 0[0] : !lut.int<0..65535>
  %four = lut.constant 4
  %once = lut.shr %a, %four : (!lut.int<0..65535>, !lut.int<4..4, public>) -> !lut.int<0..4095>
  %twice = lut.shr %once, %four : (!lut.int<0..4095>, !lut.int<4..4, public>) -> !lut.int<0..255>
  return %twice : !lut.int<0..255>
}

// CHECK-LABEL: @throughSelectAndTable
// CHECK: %[[E:.*]] = lut.lookup @[[HIGH]]
// CHECK-NEXT: %[[S:.*]] = lut.shr
// CHECK-NEXT: lut.select %{{.*}}, %[[E]], %[[S]]
// CHECK-NEXT: return
func.func @throughSelectAndTable() -> !lut.int<-2..6> {
  %c = lut.input 0[0] : !lut.int<0..1>
  %i = lut.input 1[0] : !lut.int<0..2>
  %a = lut.input 2[0] : !lut.int<0..100>
  %four = lut.constant 4
  %e = lut.lookup @wide[%i] : (!lut.int<0..2>) -> !lut.int<-20..70>
  %s = lut.select %c, %e, %a : (!lut.int<0..1>, !lut.int<-20..70>, !lut.int<0..100>) -> !lut.int<-20..100>
  %r = lut.shr %s, %four : (!lut.int<-20..100>, !lut.int<4..4, public>) -> !lut.int<-2..6>
  return %r : !lut.int<-2..6>
}

// CHECK-LABEL: @unpacked
// CHECK-NEXT: %[[HI:.*]] = lut.input 0[0]
// CHECK-NEXT: return %[[HI]]
func.func @unpacked() -> !lut.int<0..15> {
  %hi = lut.input 0[0] : !lut.int<0..15>
  %lo = lut.input 1[0] : !lut.int<0..15>
  %four = lut.constant 4
  %both = lut.sum 16 * %hi + 1 * %lo + 0 : (!lut.int<0..15>, !lut.int<0..15>) -> !lut.int<0..255>
  %r = lut.shr %both, %four : (!lut.int<0..255>, !lut.int<4..4, public>) -> !lut.int<0..15>
  return %r : !lut.int<0..15>
}
