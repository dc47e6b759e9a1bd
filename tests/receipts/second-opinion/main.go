// Second-opinion checks receipts with the transparency-dev libraries, which share no code with
// SecureKeeper's verifier.
//
//	second-opinion WITNESSES RECEIPT...
//
// It checks the log's signature, the witnesses' quorum and the entry's inclusion, but not what the
// entry and its note say. It prints one line for each receipt. It exits with 0 if all are good,
// with 1 if one is not or the witnesses cannot be read, and with 2 for wrong usage.
package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/transparency-dev/formats/log"
	tlog "github.com/transparency-dev/formats/proof"
	"github.com/transparency-dev/formats/witness"
	"github.com/transparency-dev/merkle/proof"
	"github.com/transparency-dev/merkle/rfc6962"
	"golang.org/x/mod/sumdb/note"
)

type trust struct {
	logs   []note.Verifier
	quorum witness.Group
}

// The policy's parser skips the log lines, so they are read here.
func readTrust(file string) (trust, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return trust{}, err
	}
	quorum, err := witness.ParsePolicy(text)
	if err != nil {
		return trust{}, err
	}
	var logs []note.Verifier
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "log" {
			key, err := note.NewVerifier(words[1])
			if err != nil {
				return trust{}, fmt.Errorf("log %q: %w", words[1], err)
			}
			logs = append(logs, key)
		}
	}
	return trust{logs, quorum}, nil
}

// The library reads no line over 64 KiB. So a longer extra line, as of a large multi, is decoded here.
func readProof(file string) (parsed tlog.TLogProof, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return parsed, err
	}
	lines := bytes.SplitAfterN(text, []byte("\n"), 3)
	if len(lines) < 3 || len(lines[1]) < 64<<10 || !bytes.HasPrefix(lines[1], []byte("extra ")) {
		err = parsed.Unmarshal(text)
		return parsed, err
	}
	if err = parsed.Unmarshal(slices.Concat(lines[0], lines[2])); err != nil {
		return parsed, err
	}
	parsed.ExtraData, err = base64.StdEncoding.DecodeString(string(lines[1][len("extra "):]))
	return parsed, err
}

// The extra data is "SKR1", the previous head, the entry with its length, and the note.
func splitExtra(extra []byte) (head, entry []byte, err error) {
	rest, ok := bytes.CutPrefix(extra, []byte("SKR1"))
	if !ok || len(rest) < sha256.Size+4 {
		return nil, nil, errors.New("the extra data is not that of a receipt")
	}
	head, rest = rest[:sha256.Size], rest[sha256.Size:]
	length, rest := int64(binary.BigEndian.Uint32(rest)), rest[4:]
	if length < 8 || length > int64(len(rest)) {
		return nil, nil, errors.New("the entry is cut short")
	}
	return head, rest[:length], nil
}

func (t trust) open(signed []byte) (*log.Checkpoint, error) {
	if !t.quorum.Satisfied(signed) {
		return nil, errors.New("the quorum has not cosigned the checkpoint")
	}
	for _, key := range t.logs {
		if checkpoint, _, _, err := log.ParseCheckpoint(signed, key.Name(), key); err == nil {
			return checkpoint, nil
		}
	}
	return nil, errors.New("no listed log has signed the checkpoint")
}

func (t trust) check(file string) (string, error) {
	receipt, err := readProof(file)
	if err != nil {
		return "", err
	}
	checkpoint, err := t.open(receipt.Checkpoint)
	if err != nil {
		return "", err
	}
	head, entry, err := splitExtra(receipt.ExtraData)
	if err != nil {
		return "", err
	}
	var hashes [][]byte
	for _, hash := range receipt.Hashes {
		hashes = append(hashes, hash[:])
	}
	digest := sha256.Sum256(entry)
	hasher := rfc6962.DefaultHasher
	leaf := hasher.HashLeaf(slices.Concat(head, digest[:]))
	if proof.VerifyInclusion(hasher, receipt.Index, checkpoint.Size, leaf, hashes, checkpoint.Hash) != nil {
		return "", errors.New("the proof does not lead to the root")
	}
	return fmt.Sprintf("zxid %#x, index %d of %d in %s",
		binary.LittleEndian.Uint64(entry), receipt.Index, checkpoint.Size, checkpoint.Origin), nil
}

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: second-opinion WITNESSES RECEIPT...")
		os.Exit(2)
	}
	trusted, err := readTrust(os.Args[1])
	if err != nil {
		fmt.Printf("FAILED %s: %v\n", os.Args[1], err)
		os.Exit(1)
	}
	status := 0
	for _, file := range os.Args[2:] {
		if summary, err := trusted.check(file); err != nil {
			fmt.Printf("FAILED %s: %v\n", file, err)
			status = 1
		} else {
			fmt.Printf("ok %s: %s\n", file, summary)
		}
	}
	os.Exit(status)
}
