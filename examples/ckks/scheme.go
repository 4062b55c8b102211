// What both experiments do in Lattigo.

package main

import (
	"fmt"
	"math"
	"math/big"

	"github.com/tuneinsight/lattigo/v6/circuits/ckks/dft"
	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"
	"github.com/tuneinsight/lattigo/v6/utils"
)

// client holds the CKKS secret.
type client struct {
	params  ckks.Parameters
	secret  *rlwe.SecretKey
	encoder *ckks.Encoder
}

// newClient draws the secret uniformly from -1, 0 and 1, as Lattigo does unless it is told otherwise.
func newClient(literal ckks.ParametersLiteral) client {
	params := must(ckks.NewParametersFromLiteral(literal))
	return client{params, rlwe.NewKeyGenerator(params).GenSecretKeyNew(), ckks.NewEncoder(params)}
}

// encrypt puts the values in as many slots, which must be a power of two.
func (c client) encrypt(values []float64, level int, scale float64) *rlwe.Ciphertext {
	plain := ckks.NewPlaintext(c.params, level)
	plain.Scale, plain.LogDimensions.Cols = rlwe.NewScale(scale), int(math.Log2(float64(len(values))))
	check(c.encoder.Encode(values, plain))
	return must(rlwe.NewEncryptor(c.params, c.secret).EncryptNew(plain))
}

// verify decrypts, and stops the program unless all values are right to so many bits after the point.
// It returns the bits of the worst.
func (c client) verify(what string, ct *rlwe.Ciphertext, wanted []float64, leastBits float64) float64 {
	found := make([]float64, ct.Slots())
	if !ct.IsBatched {
		found = make([]float64, c.params.N())
	}
	check(c.encoder.Decode(rlwe.NewDecryptor(c.params, c.secret).DecryptNew(ct), found))
	worst := 0.0
	for i, value := range wanted {
		position := i
		if !ct.IsBatched {
			position = int(utils.BitReverse64(i, ct.LogSlots())) * strideOf(c.params, len(wanted))
		}
		miss := math.Abs(found[position] - value)
		if !(miss <= math.Exp2(-leastBits)) {
			panic(fmt.Errorf("%s: number %d is %g, but should be %g", what, i, found[position], value))
		}
		worst = max(worst, miss)
	}
	fmt.Printf("%s: all %d are right to %.1f bits\n", what, len(wanted), -math.Log2(worst))
	return -math.Log2(worst)
}

// strideOf is the distance between the coefficients that the real parts of so many slots move to. They
// lie there in bit-reversed order, which a program that treats all alike need not know.
func strideOf(params ckks.Parameters, slots int) int { return params.N() / 2 / slots }

// toCoefficients moves slots to coefficients, and on the way changes their scale.
type toCoefficients struct {
	matrix dft.Matrix
	scale  float64
}

func (c client) newToCoefficients(literal dft.MatrixLiteral, from rlwe.Scale, to float64) toCoefficients {
	literal.Scaling = new(big.Float).Quo(big.NewFloat(to), &from.Value)
	return toCoefficients{must(dft.NewMatrixFromLiteral(c.params, literal, c.encoder)), to}
}

func (t toCoefficients) apply(server *dft.Evaluator, in *rlwe.Ciphertext) *rlwe.Ciphertext {
	out := must(server.SlotsToCoeffsNew(in, nil, t.matrix))
	out.Scale, out.IsBatched = rlwe.NewScale(t.scale), false
	return out
}
