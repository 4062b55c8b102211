// RUN: lutc-opt --split-input-file --verify-diagnostics %s

func.func @f() -> !lut.int<0..9, public> {
  %a = lut.input 0[0] : !lut.int<0..3>
  // expected-error @below {{public result exactly when}}
  %r = lut.mul %a, %a : (!lut.int<0..3>, !lut.int<0..3>) -> !lut.int<0..9, public>
  return %r : !lut.int<0..9, public>
}

// -----

func.func @f() -> !lut.int<-1..3> {
  %a = lut.input 0[0] : !lut.int<-1..3>
  // expected-error @below {{has an amount in -1..3, which can be negative}}
  %r = lut.shr %a, %a : (!lut.int<-1..3>, !lut.int<-1..3>) -> !lut.int<-1..3>
  return %r : !lut.int<-1..3>
}

// -----

func.func @f() -> !lut.int<0..2> {
  %a = lut.input 0[0] : !lut.int<-1..3>
  // expected-error @below {{has an operand in -1..3, which can be negative}}
  %r = lut.popcount %a : (!lut.int<-1..3>) -> !lut.int<0..2>
  return %r : !lut.int<0..2>
}

// -----

func.func @f() -> !lut.int<0..3> {
  %a = lut.input 0[0] : !lut.int<0..3>
  // expected-error @below {{has a condition in 0..3, which is not inside 0..1}}
  %r = lut.select %a, %a, %a : (!lut.int<0..3>, !lut.int<0..3>, !lut.int<0..3>) -> !lut.int<0..3>
  return %r : !lut.int<0..3>
}

// -----

func.func @f() -> !lut.int<0..2> {
  %a = lut.input 0[0] : !lut.int<0..3>
  // expected-error @below {{has a result in 0..2, which is not inside 0..1}}
  %r = lut.less %a, %a : (!lut.int<0..3>, !lut.int<0..3>) -> !lut.int<0..2>
  return %r : !lut.int<0..2>
}

// -----

func.func @f() -> !lut.int<0..3> {
  %a = lut.input 0[0] : !lut.int<0..3>
  // expected-error @below {{has a result in 0..3, which is not inside 0..2}}
  %r = lut.wrap %a to [0, 2] : (!lut.int<0..3>) -> !lut.int<0..3>
  return %r : !lut.int<0..3>
}

// -----

func.func @f() -> !lut.int<0..3> {
  %a = lut.input 0[0] : !lut.int<0..3>
  // expected-error @below {{needs a target [LO, HI]}}
  %r = lut.wrap %a to [2] : (!lut.int<0..3>) -> !lut.int<0..3>
  return %r : !lut.int<0..3>
}

// -----

func.func @f() -> !lut.int<0..3> {
  %a = lut.input 0[0] : !lut.int<0..3>
  // expected-error @below {{has an index in 0..3, which is not inside 0..1}}
  %r = lut.pick %a of %a, %a : (!lut.int<0..3>, !lut.int<0..3>, !lut.int<0..3>) -> !lut.int<0..3>
  return %r : !lut.int<0..3>
}

// -----

lut.table @t = [1, 2, 3]
func.func @f() -> !lut.int<1..3> {
  %a = lut.input 0[0] : !lut.int<0..3>
  // expected-error @below {{has an index in 0..3, which is not inside 0..2}}
  %r = lut.lookup @t[%a] : (!lut.int<0..3>) -> !lut.int<1..3>
  return %r : !lut.int<1..3>
}

// -----

func.func @f() -> !lut.int<1..3> {
  %a = lut.input 0[0] : !lut.int<0..3>
  // expected-error @below {{which is not a table}}
  %r = lut.lookup @f[%a] : (!lut.int<0..3>) -> !lut.int<1..3>
  return %r : !lut.int<1..3>
}

// -----

// expected-error @below {{has 0 entries}}
lut.table @t = []

// -----

// expected-error @below {{with LO <= HI}}
!empty = !lut.int<3..2>
