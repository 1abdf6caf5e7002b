// marbled-groth16 proves Marbled's relation for TLS with Groth16 over BN254. `marbled tls` runs it:
//
//	marbled-groth16 compile REQUEST,RESPONSE,LEAVES CIRCUIT      prints the number of constraints
//	marbled-groth16 setup CIRCUIT PROVING-KEY VERIFYING-KEY
//	marbled-groth16 solve CIRCUIT                                says only whether the witness fits
//	marbled-groth16 prove CIRCUIT PROVING-KEY                    writes the proof
//	marbled-groth16 verify VERIFYING-KEY PROOF-IN-HEX
//
// The last three read a Relation as JSON from standard input. Status 3 says that the witness or the proof is false.
package main

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/big"
	"os"

	"github.com/consensys/gnark-crypto/ecc"
	"github.com/consensys/gnark/backend/groth16"
	"github.com/consensys/gnark/backend/witness"
	"github.com/consensys/gnark/constraint"
	"github.com/consensys/gnark/constraint/solver"
	"github.com/consensys/gnark/frontend"
	"github.com/consensys/gnark/frontend/cs"
	"github.com/consensys/gnark/frontend/cs/r1cs"
	"github.com/consensys/gnark/logger"
)

const curve = ecc.BN254

// The largest circuit's relation has 768 blocks, in at most 2 MB.
const longestRelation, mostBlocks = 1 << 22, 1 << 10

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// refuseOn prints nothing, since gnark's errors quote the witness.
func refuseOn(err error) {
	if err != nil {
		os.Exit(3)
	}
}

func load(what, path string, read func(io.Reader) (int64, error)) {
	file := must(os.Open(path))
	if _, err := read(bufio.NewReaderSize(file, 1<<20)); err != nil {
		check(fmt.Errorf("the %s is damaged: %w", what, err))
	}
	check(file.Close())
}

func save(path string, write func(io.Writer) (int64, error)) {
	file := must(os.Create(path))
	buffer := bufio.NewWriterSize(file, 1<<20)
	must(write(buffer))
	check(errors.Join(buffer.Flush(), file.Close()))
}

func loadCircuit(path string) constraint.ConstraintSystem {
	circuit := groth16.NewCS(curve)
	load("circuit", path, circuit.ReadFrom)
	return circuit
}

func readWitness(options ...frontend.WitnessOption) witness.Witness {
	var relation Relation
	text := must(io.ReadAll(io.LimitReader(os.Stdin, longestRelation+1)))
	if len(text) > longestRelation {
		check(fmt.Errorf("the relation is longer than %d bytes", longestRelation))
	}
	var outline struct{ Statement struct{ Blocks []struct{} } } // even an empty block would take a kilobyte
	check(json.Unmarshal(text, &outline))
	if len(outline.Statement.Blocks) > mostBlocks {
		check(fmt.Errorf("the relation has more than %d blocks", mostBlocks))
	}
	check(json.Unmarshal(text, &relation))
	return must(frontend.NewWitness(&relation, curve.ScalarField(), options...))
}

func compile(args []string) {
	var size Size
	must(fmt.Sscanf(args[0], "%d,%d,%d", &size.Request, &size.Response, &size.Leaves))
	circuit := must(frontend.Compile(curve.ScalarField(), r1cs.NewBuilder, newRelation(size)))
	save(args[1], circuit.WriteTo)
	fmt.Println(circuit.GetNbConstraints())
}

func setup(args []string) {
	proving, verifying, err := groth16.Setup(loadCircuit(args[0]))
	check(err)
	save(args[1], proving.WriteRawTo)
	save(args[2], verifying.WriteRawTo)
}

// Without keys there is no commitment to draw the look-ups' challenge from, so it is random.
func solve(args []string) {
	challenge := func(field *big.Int, _, outputs []*big.Int) error {
		outputs[0].Set(must(rand.Int(rand.Reader, field)))
		return nil
	}
	override := solver.OverrideHint(solver.GetHintID(cs.Bsb22CommitmentComputePlaceholder), challenge)
	refuseOn(loadCircuit(args[0]).IsSolved(readWitness(), override))
}

func loadProvingKey(path string, circuit constraint.ConstraintSystem) groth16.ProvingKey {
	key := groth16.NewProvingKey(curve)
	load("proving key", path, func(file io.Reader) (int64, error) {
		// It begins with the size of its domain, for which the decoder would fill tables of any length.
		size := binary.BigEndian.AppendUint64(nil, ecc.NextPowerOfTwo(uint64(circuit.GetNbConstraints())))
		found := make([]byte, len(size))
		if _, err := io.ReadFull(file, found); err != nil || !bytes.Equal(found, size) {
			return 0, errors.New("it is not of the circuit's size")
		}
		// Checking its points would not show that the verifier made it honestly.
		return key.UnsafeReadFrom(io.MultiReader(bytes.NewReader(size), file))
	})
	return key
}

func prove(args []string) {
	circuit := loadCircuit(args[0])
	proof, err := groth16.Prove(circuit, loadProvingKey(args[1], circuit), readWitness())
	refuseOn(err)
	must(proof.WriteTo(os.Stdout))
}

func verify(args []string) {
	key, proof, encoded := groth16.NewVerifyingKey(curve), groth16.NewProof(curve), must(hex.DecodeString(args[1]))
	load("verifying key", args[0], key.UnsafeReadFrom)
	// The decoder would trust the number of commitments, which follows three points, and the circuit has one.
	if len(encoded) != 196 || !bytes.Equal(encoded[128:132], []byte{0, 0, 0, 1}) || encoded[0]>>6 == 0 || encoded[32]>>6 == 0 || encoded[96]>>6 == 0 {
		os.Exit(3)
	}
	_, err := proof.ReadFrom(bytes.NewReader(encoded))
	refuseOn(err)
	refuseOn(groth16.Verify(proof, key, readWitness(frontend.PublicOnly())))
}

func main() {
	logger.Disable()
	commands := map[string]struct {
		run       func([]string)
		arguments int
	}{"compile": {compile, 2}, "setup": {setup, 3}, "solve": {solve, 1}, "prove": {prove, 2}, "verify": {verify, 2}}
	if len(os.Args) < 2 || commands[os.Args[1]].run == nil || commands[os.Args[1]].arguments != len(os.Args)-2 {
		check(errors.New("marbled tls runs this program; it is not for use by hand"))
	}
	commands[os.Args[1]].run(os.Args[2:])
}
