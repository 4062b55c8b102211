// Section 9 of Liu, Micciancio and Polyakov, "Large-Precision Homomorphic Sign Evaluation using FHEW/TFHE
// Bootstrapping": inner products in CKKS, their signs in lutc, and back.

package main

import (
	_ "embed"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tuneinsight/lattigo/v6/circuits/ckks/bootstrapping"
	"github.com/tuneinsight/lattigo/v6/circuits/ckks/dft"
	"github.com/tuneinsight/lattigo/v6/circuits/ckks/mod1"
	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"
)

//go:embed sign.lut
var signSource []byte

const (
	logSlots = 8
	slots    = 1 << logSlots
	features = 8
	// Bootstrapping takes a sine for the identity, so the results must be this far below the modulus.
	logRatio = 15
	// The error that lutc promises for each result, and the least precision that passes here.
	resultBits, leastBits = 28, 20
)

// signParameters come to 864 bits, and 128-bit security allows 881 at this degree.
var signParameters = ckks.ParametersLiteral{
	LogN: 15,
	// The lowest level; two for moving slots to coefficients; eight for the sine; two for moving back.
	LogQ:            slices.Concat([]int{60, 45, 45}, slices.Repeat([]int{60}, 8), []int{56, 56}),
	LogP:            []int{61, 61},
	LogDefaultScale: 45,
}

func bootstrappingOf(params ckks.Parameters) bootstrapping.Parameters {
	return bootstrapping.Parameters{
		ResidualParameters:      params,
		BootstrappingParameters: params,
		SlotsToCoeffsParameters: dft.MatrixLiteral{
			Type: dft.HomomorphicDecode, LogSlots: logSlots, LevelQ: 2, LevelP: params.MaxLevelP(),
			Levels: []int{1, 1}, LogBSGSRatio: 1,
		},
		CoeffsToSlotsParameters: dft.MatrixLiteral{
			Type: dft.HomomorphicEncode, Format: dft.RepackImagAsReal, LogSlots: logSlots,
			LevelQ: params.MaxLevelQ(), LevelP: params.MaxLevelP(), Levels: []int{1, 1}, LogBSGSRatio: 1,
		},
		Mod1ParametersLiteral: mod1.ParametersLiteral{
			LevelQ: params.MaxLevel() - 2, LogScale: 60, Mod1Type: mod1.CosDiscrete, Mod1Degree: 30,
			DoubleAngle: 3, K: 16, LogMessageRatio: logRatio,
		},
		EphemeralSecretWeight: 32,
		CircuitOrder:          bootstrapping.DecodeThenModUp,
	}
}

// innerProducts has the client encrypt features and weights, and the server multiply them. The last feature
// is chosen so that the results have every size, down to one step of 21 bits.
func innerProducts(c client, server *ckks.Evaluator) (*rlwe.Ciphertext, []float64) {
	wanted := make([]float64, slots)
	for i := range wanted {
		wanted[i] = math.Copysign(math.Exp2(-0.1-19.9*float64(i)/(slots-1)), rand.Float64()-0.5)
	}
	rest := slices.Clone(wanted)
	const level, scale = 3, 1 << 55
	var sum *rlwe.Ciphertext
	for j := range features {
		weight, feature := 0.5+rand.Float64(), make([]float64, slots)
		for i := range feature {
			if feature[i] = 2*rand.Float64() - 1; j == features-1 {
				feature[i] = rest[i] / weight
			}
			rest[i] -= weight * feature[i]
		}
		weights := slices.Repeat([]float64{weight}, slots)
		product := must(server.MulRelinNew(c.encrypt(feature, level, scale), c.encrypt(weights, level, scale)))
		if sum != nil {
			check(server.Add(product, sum, product))
		}
		sum = product
	}
	check(server.Rescale(sum, sum))
	return sum, wanted
}

// toSlots is bootstrapping without its last step, so the coefficients end in slots, with levels to spare.
func toSlots(server *bootstrapping.Evaluator, in *rlwe.Ciphertext) *rlwe.Ciphertext {
	ct := in.CopyNew()
	ct.IsBatched = true
	ct, _, err := server.CoeffsToSlots(must(server.ModUp(ct)))
	check(err)
	ct = must(server.EvalMod(ct))
	ct.Scale = rlwe.NewScale(server.Mod1Parameters.ScalingFactor().Float64() / server.Mod1Parameters.MessageRatio())
	// The imaginary parts, which are zero, lie in as many slots again.
	ct.LogDimensions.Cols = logSlots + 1
	return ct
}

func runSign(job job) {
	c := newClient(signParameters)
	modulus, stride := float64(c.params.Q()[0]), strideOf(c.params, slots)
	in := array{Scale: modulus / 4, Error: math.Exp2(-24), Stride: stride}
	out := array{Scale: modulus / (1 << logRatio), Error: math.Exp2(-resultBits), Stride: stride}
	program := build(job, c.params, signSource, "x", in, out)

	fmt.Println("making keys")
	program.makeKeys(c.secret)
	setup := bootstrappingOf(c.params)
	keys, _, err := setup.GenEvaluationKeys(c.secret)
	check(err)
	server := must(bootstrapping.NewEvaluator(setup, keys))

	products, values := innerProducts(c, server.Evaluator)
	mover := c.newToCoefficients(setup.SlotsToCoeffsParameters, products.Scale, in.Scale)
	start := time.Now()
	input := mover.apply(server.DFTEvaluator, products)
	moving := time.Since(start)
	c.verify("inner products", input, values, -math.Log2(in.Error))

	result, taken := program.evaluate(input)
	steps, rectified := make([]float64, slots), make([]float64, slots)
	for i, value := range values {
		if value >= 0 {
			steps[i], rectified[i] = 1, value
		}
	}
	c.verify("signs, as they arrive", result, steps, resultBits)
	start = time.Now()
	signs := toSlots(server, result)
	moving += time.Since(start)
	precision := c.verify("signs, in slots", signs, steps, leastBits)

	relu := must(server.MulRelinNew(signs, products))
	check(server.Rescale(relu, relu))
	c.verify("signs times inner products", relu, rectified, leastBits)

	ofLutc := taken.in + taken.eval + taken.out
	total := ofLutc + moving
	fmt.Printf("from-ckks %.2f s, eval %.1f s, to-ckks %.2f s; Lattigo's moves %.1f s\n",
		taken.in.Seconds(), taken.eval.Seconds(), taken.out.Seconds(), moving.Seconds())
	fmt.Printf("%.0f ms a slot (lutc %.0f ms), %.1f%% of it switching, %.1f bits of precision\n",
		1000*total.Seconds()/slots, 1000*ofLutc.Seconds()/slots,
		100*(total-taken.eval).Seconds()/total.Seconds(), precision)
}
