// The glue between Lattigo and lutc: the JSON files of docs/ckks.md, and the commands that read them.

package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/tuneinsight/lattigo/v6/core/rlwe"
	"github.com/tuneinsight/lattigo/v6/schemes/ckks"
)

// array says how a parameter or a result lies in a ciphertext.
type array struct {
	Scale  float64 `json:"scale"`
	Error  float64 `json:"error"`
	Stride int     `json:"stride"`
}

type description struct {
	Degree     int              `json:"degree"`
	Modulus    uint64           `json:"modulus"`
	Parameters map[string]array `json:"parameters"`
	Results    map[string]array `json:"results"`
}

type secret struct {
	Key          string `json:"key"`
	Coefficients []int  `json:"coefficients"`
}

type ciphertext struct {
	Degree  int      `json:"degree"`
	Modulus uint64   `json:"modulus"`
	Scale   float64  `json:"scale"`
	Key     string   `json:"key"`
	C0      []uint64 `json:"c0"`
	C1      []uint64 `json:"c1"`
}

// program is a lutc program with one parameter, built in a folder that also holds its files.
type program struct {
	folder  string
	params  ckks.Parameters
	keyName string
}

// times are those of the three commands that the server runs, each from start to end.
type times struct{ in, eval, out time.Duration }

func (p program) run(input []byte, name string, arguments ...string) time.Duration {
	command := exec.Command(name, append(arguments, "--threads", "1")...)
	command.Dir, command.Stdin, command.Stderr = p.folder, bytes.NewReader(input), os.Stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		panic(fmt.Errorf("%s %s: %w", name, arguments[0], err))
	}
	return time.Since(start)
}

func (p program) write(name string, content []byte) {
	check(os.WriteFile(filepath.Join(p.folder, name), content, 0o666))
}

// build compiles the source for ciphertexts at the lowest level.
func build(job job, params ckks.Parameters, source []byte, parameter string, in, out array) program {
	p := program{folder: job.folder, params: params, keyName: rand.Text()}
	p.write("program.lut", source)
	p.write("ckks.json", must(json.MarshalIndent(description{
		Degree:     params.N(),
		Modulus:    params.Q()[0],
		Parameters: map[string]array{parameter: in},
		Results:    map[string]array{"main": out},
	}, "", "  ")))
	p.run(nil, job.lutc, "build", "program.lut", "--ckks", "ckks.json", "-o", "program")
	return p
}

// makeKeys is the client's part. The CKKS secret goes through a pipe, and so is never on disk.
func (p program) makeKeys(key *rlwe.SecretKey) {
	ring := p.params.RingQ().AtLevel(0)
	plain := ring.NewPoly()
	ring.IMForm(key.Value.Q, plain)
	ring.INTT(plain, plain)
	coefficients := make([]int, p.params.N())
	for i, residue := range plain.Coeffs[0] {
		coefficients[i] = int((residue+1)%p.params.Q()[0]) - 1
	}
	p.run(nil, "./program", "keygen", "--secret-key", "secret.key", "--eval-key", "eval.key", "--force")
	p.run(must(json.Marshal(secret{p.keyName, coefficients})), "./program", "switchkey",
		"--secret-key", "secret.key", "--ckks-secret", "-", "-o", "switch.key", "--force")
}

// evaluate is the server's part. Both ciphertexts hold their numbers in coefficients.
func (p program) evaluate(in *rlwe.Ciphertext) (*rlwe.Ciphertext, times) {
	ring := p.params.RingQ().AtLevel(0)
	var parts [2][]uint64
	for i := range parts {
		plain := ring.NewPoly()
		ring.INTT(in.Value[i], plain)
		parts[i] = plain.Coeffs[0]
	}
	p.write("input.json", must(json.Marshal(
		ciphertext{p.params.N(), p.params.Q()[0], in.Scale.Float64(), p.keyName, parts[0], parts[1]})))

	taken := times{
		p.run(nil, "./program", "from-ckks", "--switch-key", "switch.key", "input.json", "-o", "input.ct"),
		p.run(nil, "./program", "eval", "--eval-key", "eval.key", "input.ct", "-o", "result.ct"),
		p.run(nil, "./program", "to-ckks", "--switch-key", "switch.key", "result.ct", "-o", "result.json"),
	}

	var result ciphertext
	check(json.Unmarshal(must(os.ReadFile(filepath.Join(p.folder, "result.json"))), &result))
	out := ckks.NewCiphertext(p.params, 1, 0)
	for i, part := range [][]uint64{result.C0, result.C1} {
		copy(out.Value[i].Coeffs[0], part)
		ring.NTT(out.Value[i], out.Value[i])
	}
	out.Scale, out.LogDimensions, out.IsBatched = rlwe.NewScale(result.Scale), in.LogDimensions, false
	return out, taken
}
