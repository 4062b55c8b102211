// RUN: lutc-opt %s --tfhe-to-llvm | FileCheck %s --implicit-check-not=tfhe. --implicit-check-not=fftw

// Two lists: the boxes, and 0, 1, which serves as both the sum and the tap.
// CHECK: @lutc.main.constants(dense<[2, 0, 1, 2, 4611686018427387904, 0]>
// One batch of three stages, whose extraction writes straight to the result.
// CHECK: @lutc.main.batches(dense<[3, 4, 0, 1, 8, 5, 1, 0, 0, 1, 0, 1, 8, 5, 0, 0, 1, 3, 0, 1, 11, 5, 0, 1, 3, 1, 0, 0, 0]>
// CHECK: llvm.func internal @lutc.main.evaluate.0(%[[CONTEXT:.*]]: !llvm.ptr)
// CHECK: llvm.call @lutc_run_batch(%[[CONTEXT]],
// CHECK: llvm.mlir.global external constant @lutc_compiled_program

tfhe.secret @ring "binary" rank 1 degree 2048 bits 64 log2_sigma -50.0
tfhe.secret @small "binary" rank 860 degree 1 bits 32 log2_sigma -18.0
tfhe.keyswitch_key @down @ring -> @small gadget [3, 5]
tfhe.rotation_key @up @small -> @ring "ginx" "fft" mask [22, 1] body [22, 1]
tfhe.encoding @bit @ring digit_bits 1 phase_bits 2 max_variance 1.0e-30
tfhe.entry @main [@bit] -> @bit
tfhe.polynomial @not [1/4, 0]

func.func @main() -> !tfhe.lwe<@ring> attributes {lut.signature = "{\22name\22:\22main\22,\22parameters\22:[{\22name\22:\22x\22,\22shape\22:{\22kind\22:\22bool\22},\22public\22:false}],\22result\22:{\22kind\22:\22bool\22}}"} {
  %x = tfhe.input 0 digit 0 : <@ring>
  %selector = tfhe.keyswitch %x with @down : <@ring> -> <@small>
  %table = tfhe.table @not : <@ring>
  %rotated = tfhe.rotate %table by %selector with @up : <@small> -> <@ring>
  %result = tfhe.extract %rotated at [0] times [1] : <@ring>
  return %result : !tfhe.lwe<@ring>
}
