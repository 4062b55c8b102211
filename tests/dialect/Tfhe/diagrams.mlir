// The file is valid as it stands, and prints as it parses. Each later line breaks one thing in it.
// RUN: lutc-opt %s | lutc-opt | FileCheck %s
// CHECK: form "ggsw" gadget [8, 2]
// CHECK: stride 2
// CHECK: nodes [0, -1, -2] distances [1]
// DEFINE: %{refused} = %s | not lutc-opt 2>&1 | grep -F

// RUN: sed 's/ form "ggsw"//' %{refused} 'for the GGSW forms, and only for them'
// RUN: sed 's/form "ggsw" gadget .8/form "ggsw" gadget [7/' %{refused} 'the gadget of its key'
// RUN: sed 's/form "ggsw"/form "ggsw-packed"/' %{refused} 'in the form "ggsw-packed"'
// RUN: sed 's/"trace"/"given"/' %{refused} 'a key that can make GGSW ciphertexts'
// RUN: sed 's/ggsw (%%top, %%low)/ggsw (%%top)/' %{refused} 'an operand for each level'
// RUN: sed 's/stride 2/stride 4/' %{refused} 'a point for each of its tables'
// RUN: sed 's/nodes .0, -1, -2. distances .1/nodes [1, -1, -2] distances [1/' %{refused} 'needs ordered nodes'
// RUN: sed 's/nodes .0, -1, -2. distances .1/nodes [0, -1, -3] distances [1/' %{refused} 'needs ordered nodes'
// RUN: sed 's/(%%zero, %%one) by/(%%zero, %%rotated) by/' %{refused} 'clear, inputs or other diagrams'
// RUN: sed 's/%%chosen at .0./%%chosen at [1]/' %{refused} 'only its coefficient 0 can be read'

tfhe.secret @ring "binary" rank 1 degree 256 bits 64 log2_sigma -55.0
tfhe.secret @small "binary" rank 12 degree 1 bits 32 log2_sigma -28.0
tfhe.keyswitch_key @down @ring -> @small gadget [4, 4]
tfhe.rotation_key @up @small -> @ring "ginx" "fft" mask [15, 2] body [15, 2]
tfhe.ggsw_key @bits @ring "trace" "fft" gadget [8, 2] conversion [10, 4] scheme_switch [14, 3]
tfhe.encoding @given @ring digit_bits 1 phase_bits 2 max_variance 1.0e-9 form "ggsw" gadget [8, 2]
tfhe.encoding @bit @ring digit_bits 1 phase_bits 2 max_variance 1.0e-9
tfhe.entry @main [@given] -> @bit
tfhe.polynomial @halves [1/512, 1/131072] stride 2

func.func @main() -> !tfhe.lwe<@ring> attributes {lut.signature = "{\22name\22:\22main\22,\22parameters\22:[{\22name\22:\22x\22,\22shape\22:{\22kind\22:\22bool\22},\22public\22:false}],\22result\22:{\22kind\22:\22bool\22}}"} {
  %x = tfhe.input_ggsw 0 digit 0 with @bits : <@ring>
  %no = tfhe.linear () times [] plus 0 : <@ring>
  %yes = tfhe.linear () times [] plus 1/2 : <@ring>
  %chosen = tfhe.diagram (%no, %yes) by (%x) nodes [0, -1, -2] distances [] with @bits
      : (!tfhe.ggsw<@ring>, !tfhe.lwe<@ring>, !tfhe.lwe<@ring>) -> !tfhe.glwe<@ring>
  %digit = tfhe.extract %chosen at [0] times [1] : <@ring>
  %selector = tfhe.keyswitch %digit with @down : <@ring> -> <@small>
  %table = tfhe.table @halves : <@ring>
  %rotated = tfhe.rotate %table by %selector with @up : <@small> -> <@ring>
  %top = tfhe.extract %rotated at [0] times [-1] : <@ring>
  %low = tfhe.extract %rotated at [1] times [-1] : <@ring>
  %again = tfhe.ggsw (%top, %low) with @bits : <@ring>
  %zero = tfhe.coefficients [0, 64] : <@ring>
  %one = tfhe.coefficients [64, 0] : <@ring>
  %read = tfhe.diagram (%zero, %one) by (%x, %again) nodes [0, -1, -2] distances [1] with @bits
      : (!tfhe.ggsw<@ring>, !tfhe.ggsw<@ring>, !tfhe.glwe<@ring>, !tfhe.glwe<@ring>) -> !tfhe.glwe<@ring>
  %result = tfhe.extract %read at [0] times [1] : <@ring>
  return %result : !tfhe.lwe<@ring>
}
