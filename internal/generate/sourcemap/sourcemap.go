// Package sourcemap writes version 3 source maps that map whole lines.
package sourcemap

import (
	"encoding/json"
	"slices"
	"strings"
)

// An Origin is where a generated line came from. Lines and columns count from 1, and the zero Origin is nowhere.
type Origin struct {
	File         string
	Line, Column int
}

// Encode returns the map of a generated file, given the origin of each of its lines. It names the sources and does not
// hold their text, which is the server's.
func Encode(file string, origins []Origin) []byte {
	sources := []string{}
	lines := make([]string, len(origins))
	lastSource := 0
	last := Origin{Line: 1, Column: 1}
	for i, origin := range origins {
		if origin.File == "" {
			continue
		}
		if !slices.Contains(sources, origin.File) {
			sources = append(sources, origin.File)
		}
		source := slices.Index(sources, origin.File)
		lines[i] = vlq(0) + vlq(source-lastSource) + vlq(origin.Line-last.Line) + vlq(origin.Column-last.Column)
		lastSource = source
		last = origin
	}
	text, _ := json.Marshal(map[string]any{
		"version": 3, "file": file, "sources": sources, "names": []string{}, "mappings": strings.Join(lines, ";"),
	})
	return append(text, '\n')
}

// vlq writes a number in base 64: its sign in the lowest bit, five bits a digit, and a sixth that says more follow.
func vlq(n int) string {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	rest := n << 1
	if n < 0 {
		rest = -n<<1 | 1
	}
	var text []byte
	for ; rest >= 32; rest >>= 5 {
		text = append(text, digits[rest&31|32])
	}
	return string(append(text, digits[rest]))
}
