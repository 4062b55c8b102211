// RUN: lutc-opt --lut-relax-narrows %s | FileCheck %s

// CHECK: lut.table @[[PADDED:.*]] = [5, 1, 8, 8]
lut.table @t = [5, 1, 8]

// if x >= 10 { x - 10 } else { x }: the difference may now be negative, but not the result.
// CHECK-LABEL: @discarded
// CHECK-NOT: lut.narrow
// CHECK: lut.sum {{.*}} -> !lut.int<-10..245>
// CHECK-NEXT: lut.select {{.*}} -> !lut.int<0..245>
func.func @discarded() -> !lut.int<0..245> {
  %x = lut.input 0[0] : !lut.int<0..255>
  %ten = lut.constant 10
  %small = lut.less %x, %ten : (!lut.int<0..255>, !lut.int<10..10, public>) -> !lut.int<0..1>
  %large = lut.sum -1 * %small + 1 : (!lut.int<0..1>) -> !lut.int<0..1>
  %above = lut.narrow %x : (!lut.int<0..255>) -> !lut.int<10..255>
  %below = lut.narrow %x : (!lut.int<0..255>) -> !lut.int<0..9>
  %rest = lut.sum 1 * %above + -10 : (!lut.int<10..255>) -> !lut.int<0..245>
  %r = lut.select %large, %rest, %below : (!lut.int<0..1>, !lut.int<0..245>, !lut.int<0..9>) -> !lut.int<0..245>
  return %r : !lut.int<0..245>
}

// CHECK-LABEL: @guardedIndex
// CHECK: %[[I:.*]] = lut.wrap %{{.*}} to [0, 3]
// CHECK-NEXT: lut.lookup @[[PADDED]][%[[I]]]
func.func @guardedIndex() -> !lut.int<1..8> {
  %x = lut.input 0[0] : !lut.int<0..65535>
  %three = lut.constant 3
  %inside = lut.less %x, %three : (!lut.int<0..65535>, !lut.int<3..3, public>) -> !lut.int<0..1>
  %i = lut.narrow %x : (!lut.int<0..65535>) -> !lut.int<0..2>
  %e = lut.lookup @t[%i] : (!lut.int<0..2>) -> !lut.int<1..8>
  %r = lut.select %inside, %e, %three : (!lut.int<0..1>, !lut.int<1..8>, !lut.int<3..3, public>) -> !lut.int<1..8>
  return %r : !lut.int<1..8>
}

// Each of two nested conditions rules out one side.
// CHECK-LABEL: @twoGuards
// CHECK-NOT: lut.narrow
// CHECK: return
func.func @twoGuards() -> !lut.int<0..9801> {
  %x = lut.input 0[0] : !lut.int<0..65535>
  %ten = lut.constant 10
  %limit = lut.constant 100
  %small = lut.less %x, %ten : (!lut.int<0..65535>, !lut.int<10..10, public>) -> !lut.int<0..1>
  %medium = lut.less %x, %limit : (!lut.int<0..65535>, !lut.int<100..100, public>) -> !lut.int<0..1>
  %n = lut.narrow %x : (!lut.int<0..65535>) -> !lut.int<10..99>
  %square = lut.mul %n, %n : (!lut.int<10..99>, !lut.int<10..99>) -> !lut.int<100..9801>
  %inner = lut.select %medium, %square, %ten : (!lut.int<0..1>, !lut.int<100..9801>, !lut.int<10..10, public>) -> !lut.int<10..9801>
  %r = lut.select %small, %x, %inner : (!lut.int<0..1>, !lut.int<0..65535>, !lut.int<10..9801>) -> !lut.int<0..9801>
  return %r : !lut.int<0..9801>
}

// The size of x is never negative.
// CHECK-LABEL: @neverStrays
// CHECK: %[[SIZE:.*]] = lut.max {{.*}} -> !lut.int<0..1000>
// CHECK-NEXT: return %[[SIZE]]
func.func @neverStrays() -> !lut.int<0..1000> {
  %x = lut.input 0[0] : !lut.int<-1000..1000>
  %minus = lut.sum -1 * %x + 0 : (!lut.int<-1000..1000>) -> !lut.int<-1000..1000>
  %size = lut.max %x, %minus : (!lut.int<-1000..1000>, !lut.int<-1000..1000>) -> !lut.int<-1000..1000>
  %n = lut.narrow %size : (!lut.int<-1000..1000>) -> !lut.int<0..1000>
  return %n : !lut.int<0..1000>
}

// The condition lets 100 through, so the clamp stays, though on fewer bits.
// CHECK-LABEL: @weakGuard
// CHECK: %[[LOW:.*]] = lut.wrap %{{.*}} to [0, 127]
// CHECK-NEXT: lut.narrow %[[LOW]] : (!lut.int<0..127>) -> !lut.int<0..99>
func.func @weakGuard() -> !lut.int<0..101> {
  %x = lut.input 0[0] : !lut.int<0..65535>
  %limit = lut.constant 101
  %inside = lut.less %x, %limit : (!lut.int<0..65535>, !lut.int<101..101, public>) -> !lut.int<0..1>
  %n = lut.narrow %x : (!lut.int<0..65535>) -> !lut.int<0..99>
  %r = lut.select %inside, %n, %limit : (!lut.int<0..1>, !lut.int<0..99>, !lut.int<101..101, public>) -> !lut.int<0..101>
  return %r : !lut.int<0..101>
}

// CHECK-LABEL: @escapes
// CHECK: lut.narrow
func.func @escapes() -> (!lut.int<0..100>, !lut.int<0..99>) {
  %x = lut.input 0[0] : !lut.int<0..127>
  %limit = lut.constant 100
  %inside = lut.less %x, %limit : (!lut.int<0..127>, !lut.int<100..100, public>) -> !lut.int<0..1>
  %n = lut.narrow %x : (!lut.int<0..127>) -> !lut.int<0..99>
  %r = lut.select %inside, %n, %limit : (!lut.int<0..1>, !lut.int<0..99>, !lut.int<100..100, public>) -> !lut.int<0..100>
  return %r, %n : !lut.int<0..100>, !lut.int<0..99>
}

// A shift's amount must not become negative.
// CHECK-LABEL: @invalidRegion
// CHECK: lut.narrow
func.func @invalidRegion() -> !lut.int<0..63> {
  %x = lut.input 0[0] : !lut.int<0..63>
  %limit = lut.constant 4
  %inside = lut.less %limit, %x : (!lut.int<4..4, public>, !lut.int<0..63>) -> !lut.int<0..1>
  %n = lut.narrow %x : (!lut.int<0..63>) -> !lut.int<5..63>
  %amount = lut.sum 1 * %n + -5 : (!lut.int<5..63>) -> !lut.int<0..58>
  %shifted = lut.shr %x, %amount : (!lut.int<0..63>, !lut.int<0..58>) -> !lut.int<0..63>
  %r = lut.select %inside, %shifted, %limit : (!lut.int<0..1>, !lut.int<0..63>, !lut.int<4..4, public>) -> !lut.int<0..63>
  return %r : !lut.int<0..63>
}
