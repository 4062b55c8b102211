// Every operation prints as it is written here, directly and by way of the generic form.
// RUN: lutc-opt %s | FileCheck %s
// RUN: lutc-opt %s --mlir-print-op-generic | lutc-opt | FileCheck %s

// CHECK: tfhe.secret @ring "binary" rank 1 degree 256 bits 64 log2_sigma -5.500000e+01
tfhe.secret @ring "binary" rank 1 degree 256 bits 64 log2_sigma -55.0
tfhe.secret @small "binary" rank 12 degree 1 bits 32 log2_sigma -28.0
// CHECK: tfhe.keyswitch_key @down @ring -> @small gadget [4, 4]
tfhe.keyswitch_key @down @ring -> @small gadget [4, 4]
// CHECK: tfhe.rotation_key @up @small -> @ring "ginx" "fft" mask [15, 2] body [20, 1]
tfhe.rotation_key @up @small -> @ring "ginx" "fft" mask [15, 2] body [20, 1]
// CHECK: tfhe.packing_key @trace @ring "trace" "fftw" gadget [12, 3]{{$}}
tfhe.packing_key @trace @ring "trace" "fftw" gadget [12, 3]
// CHECK: tfhe.packing_key @boxed @ring "base-aware" "fft" gadget [24, 1] boxes 8
tfhe.packing_key @boxed @ring "base-aware" "fft" gadget [24, 1] boxes 8
// CHECK: tfhe.encoding @bit @ring digit_bits 1 phase_bits 2 max_variance 1.000000e-09
tfhe.encoding @bit @ring digit_bits 1 phase_bits 2 max_variance 1.0e-9
// CHECK: tfhe.polynomial @boxes [0, 1/4, -1/4, 1/18446744073709551616]
tfhe.polynomial @boxes [0, 2/8, 3/4, 1/18446744073709551616]

// CHECK-LABEL: func.func @all
func.func @all() -> (!tfhe.lwe<@ring>, !tfhe.lwe<@ring>) {
  // CHECK-NEXT: %0 = tfhe.input 1 digit 2 : <@ring>
  %0 = tfhe.input 1 digit 2 : <@ring>
  // CHECK-NEXT: %1 = tfhe.public 3 step 1/16 : <@ring>
  %1 = tfhe.public 3 step 1/16 : <@ring>
  // CHECK-NEXT: %2 = tfhe.scale %0 by 3 bound 7 : <@ring>
  %2 = tfhe.scale %0 by 3 bound 7 : <@ring>
  // CHECK-NEXT: %3 = tfhe.linear (%1, %2) times [1, -2] plus 0 : <@ring>
  %3 = tfhe.linear (%1, %2) times [1, -2] plus 0 : <@ring>
  // CHECK-NEXT: %4 = tfhe.linear () times [] plus -1/2 : <@ring>
  %4 = tfhe.linear () times [] plus 1/2 : <@ring>
  // CHECK-NEXT: %5 = tfhe.keyswitch %3 with @down : <@ring> -> <@small>
  %5 = tfhe.keyswitch %3 with @down : <@ring> -> <@small>
  // CHECK-NEXT: %6 = tfhe.table @boxes : <@ring>
  %6 = tfhe.table @boxes : <@ring>
  // CHECK-NEXT: %7 = tfhe.pack (%0, %4) boxes 4 with @trace : <@ring>
  %7 = tfhe.pack (%0, %4) boxes 4 with @trace : <@ring>
  // CHECK-NEXT: %8 = tfhe.rotate %6 by %5 with @up : <@small> -> <@ring>
  %8 = tfhe.rotate %6 by %5 with @up : <@small> -> <@ring>
  %9 = tfhe.rotate %7 by %5 with @up : <@small> -> <@ring>
  // CHECK: %10 = tfhe.extract %8 at [0, 64] times [1, -1] : <@ring>
  %10 = tfhe.extract %8 at [0, 64] times [1, -1] : <@ring>
  %11 = tfhe.extract %9 at [0] times [1] : <@ring>
  // CHECK: %12 = tfhe.halve %11 : <@ring>
  %12 = tfhe.halve %11 : <@ring>
  return %10, %12 : !tfhe.lwe<@ring>, !tfhe.lwe<@ring>
}
