package state

import (
	"encoding/json"
	"fmt"
	"strings"
)

// MaxFingerprintBytes bounds the fingerprints in a hello, which leaves half of its frame for the rest.
const MaxFingerprintBytes = 32 << 10

// fingerprintDigits is short because each page carries its fingerprints. One is compared only with its namesake, so a
// change goes unseen once in 2^32.
const fingerprintDigits = 8

// Fingerprints stand for a schema in a hello, so that a server with another schema can tell what differs. There is one
// for the game's name and one for each declaration, written as "message chat 0123abcd".
type Fingerprints struct {
	all    []fingerprint
	hashes map[label]string
}

type label struct{ noun, name string }

type fingerprint struct {
	label
	hash string
	// optional says that a client may lack the declaration.
	optional bool
}

// Fingerprints returns those of a schema.
func (s *Schema) Fingerprints() *Fingerprints {
	f := &Fingerprints{hashes: map[label]string{}}
	f.add(fingerprint{label: label{"game", s.Game}, hash: Hash(s.Game)[:fingerprintDigits]})
	for _, list := range s.lists() {
		for _, d := range list.declarations {
			f.add(fingerprint{label: label{list.noun, d.Name}, hash: d.Hash()[:fingerprintDigits], optional: list.mayGrow})
		}
	}
	return f
}

// Hash identifies a declaration by all that the schema says of it.
func (d Declaration) Hash() string {
	text, err := json.Marshal(d)
	if err != nil {
		panic(err) // a validated schema holds only finite numbers and strings
	}
	return Hash(string(text))
}

func (f *Fingerprints) add(one fingerprint) {
	f.all = append(f.all, one)
	f.hashes[one.label] = one.hash
}

// Texts returns the fingerprints as a hello has them, or nil if they would not fit.
func (f *Fingerprints) Texts() []string {
	var texts []string
	size := 0
	for _, one := range f.all {
		text := one.noun + " " + one.name + " " + one.hash
		texts = append(texts, text)
		size += len(text)
	}
	if size > MaxFingerprintBytes {
		return nil
	}
	return texts
}

// Difference is the package's [Difference] for a server, which has only the client's fingerprints.
func (f *Fingerprints) Difference(client []string) string {
	clientHas := map[label]bool{}
	for _, text := range client {
		theirs, ok := parseFingerprint(text)
		hash, known := f.hashes[theirs.label]
		switch {
		case !ok:
			return fmt.Sprintf("%.64q is not the fingerprint of a declaration", text)
		case !known:
			return fmt.Sprintf("the server lacks the %s %.64q", theirs.noun, theirs.name)
		case hash != theirs.hash:
			return fmt.Sprintf("the %s %q differs", theirs.noun, theirs.name)
		}
		clientHas[theirs.label] = true
	}
	for _, ours := range f.all {
		if !ours.optional && !clientHas[ours.label] {
			return fmt.Sprintf("the client lacks the %s %q", ours.noun, ours.name)
		}
	}
	return ""
}

// parseFingerprint allows for spaces in the name. It checks the noun, since that goes into a reason unquoted.
func parseFingerprint(text string) (f fingerprint, ok bool) {
	noun, rest, _ := strings.Cut(text, " ")
	space := strings.LastIndexByte(rest, ' ')
	if space < 0 || !isNoun(noun) {
		return fingerprint{}, false
	}
	return fingerprint{label: label{noun, rest[:space]}, hash: rest[space+1:]}, true
}

func isNoun(word string) bool {
	for _, list := range new(Schema).lists() {
		if list.noun == word {
			return true
		}
	}
	return word == "game"
}
