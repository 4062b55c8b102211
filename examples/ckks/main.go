// Runs a lutc program on numbers that Lattigo has computed under CKKS, and checks what comes back.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// job names the compiler, and the folder for the program, its keys and its ciphertexts.
type job struct{ lutc, folder string }

// check and must end the experiment at the first error, which main reports.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func main() {
	arguments := append(os.Args[1:], "sign")
	experiments := map[string]func(job){"sign": runSign, "table": runTable}
	if len(os.Args) < 3 || len(os.Args) > 4 || experiments[arguments[2]] == nil {
		fmt.Fprintln(os.Stderr, "usage: examples/ckks/run FOLDER [sign|table]")
		os.Exit(2)
	}
	defer func() {
		if fault := recover(); fault != nil {
			fmt.Fprintln(os.Stderr, "error:", fault)
			os.Exit(1)
		}
	}()
	runtime.GOMAXPROCS(1)
	check(os.MkdirAll(arguments[1], 0o777))
	experiments[arguments[2]](job{must(filepath.Abs(arguments[0])), arguments[1]})
}
