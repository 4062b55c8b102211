// A small experiment with no bootstrapping: sums in CKKS are the indexes of a table.

package main

import (
	_ "embed"
	"math"

	"github.com/tuneinsight/lattigo/v6/circuits/ckks/dft"
	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"
)

//go:embed table.lut
var tableSource []byte

func runTable(job job) {
	c := newClient(ckks.ParametersLiteral{LogN: 13, LogQ: []int{50, 45}, LogP: []int{55}, LogDefaultScale: 40})
	fares := []float64{0, 2.75, 3.5, 3.5, 5.25, 5.75, 9, 12.25}
	// Some sums lie outside 0 to 7, and are clamped. Others are not whole, and are rounded.
	outward := []float64{0, 1, 1, 2, 2, 3, 3, 4, 4, 6, 9, -2, -7, 0.7, 2.1, 3.15}
	onward := []float64{0, 0, 1, 1, 2, 2, 3, 3, 4, 9, 6, 1, -8, 0.1, 2.1, 3.15}
	wanted := make([]float64, len(outward))
	for i := range wanted {
		wanted[i] = fares[int(min(max(math.Round(outward[i]+onward[i]), 0), 7))]
	}

	modulus, stride := float64(c.params.Q()[0]), strideOf(c.params, len(wanted))
	in := array{Scale: modulus / 32, Error: 0.001, Stride: stride}
	out := array{Scale: math.Exp2(40), Error: math.Exp2(-12), Stride: stride}
	program := build(job, c.params, tableSource, "zones", in, out)
	program.makeKeys(c.secret)
	literal := dft.MatrixLiteral{Type: dft.HomomorphicDecode, LogSlots: 4, LevelQ: 1, Levels: []int{1}}
	rotations := rlwe.NewKeyGenerator(c.params).GenGaloisKeysNew(literal.GaloisElements(c.params), c.secret)
	server := ckks.NewEvaluator(c.params, rlwe.NewMemEvaluationKeySet(nil, rotations...))

	zones := must(server.AddNew(c.encrypt(outward, 1, 1<<40), c.encrypt(onward, 1, 1<<40)))
	mover := c.newToCoefficients(literal, zones.Scale, in.Scale)
	result, _ := program.evaluate(mover.apply(dft.NewEvaluator(c.params, server), zones))
	c.verify("fares", result, wanted, 12)

	check(server.Mul(result, 3, result))
	for i := range wanted {
		wanted[i] *= 3
	}
	c.verify("fares for three", result, wanted, 10)
}
