// Checker says whether a history of writes to versioned registers is linearizable.
//
// It reads one JSON object for each write from standard input. It exits with 0 if there is an
// order, with 1 if there is none, and with 2 if it cannot tell.
package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"time"

	"github.com/anishathalye/porcupine"
)

const anyVersion = -1

// A write's outcome is "ok", "badVersion" or "unknown". Version is what "ok" returned.
type write struct {
	Register string
	Expected int
	Outcome  string
	Version  int
	Start    int64
	End      int64
}

func byRegister(history []porcupine.Operation) [][]porcupine.Operation {
	registers := map[string][]porcupine.Operation{}
	for _, operation := range history {
		name := operation.Input.(write).Register
		registers[name] = append(registers[name], operation)
	}
	var parts [][]porcupine.Operation
	for _, part := range registers {
		parts = append(parts, part)
	}
	return parts
}

// The state is a register's version.
func step(state, input, _ any) (bool, any) {
	version, w := state.(int), input.(write)
	applies := w.Expected == anyVersion || w.Expected == version
	if applies {
		version++
	}
	switch w.Outcome {
	case "ok":
		return applies && w.Version == version, version
	case "badVersion":
		return !applies, version
	default:
		return true, version
	}
}

func main() {
	var history []porcupine.Operation
	for input := json.NewDecoder(os.Stdin); input.More(); {
		var w write
		if err := input.Decode(&w); err != nil {
			fmt.Println(err)
			os.Exit(2)
		}
		if w.Outcome == "unknown" { // if it never happened, it can be placed after all others
			w.End = math.MaxInt64
		}
		history = append(history, porcupine.Operation{Input: w, Call: w.Start, Return: w.End})
	}
	model := porcupine.Model{Partition: byRegister, Init: func() any { return 0 }, Step: step}
	result := porcupine.CheckOperationsTimeout(model, history, 100*time.Second)
	fmt.Printf("%d writes: %s\n", len(history), result)
	os.Exit(map[porcupine.CheckResult]int{porcupine.Ok: 0, porcupine.Illegal: 1, porcupine.Unknown: 2}[result])
}
