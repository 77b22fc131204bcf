package scaffold

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// maxName is well inside what npm and file systems allow.
const maxName = 50

var (
	accents = regexp.MustCompile(`[\pM'’]`)
	word    = regexp.MustCompile(`[a-z0-9]+`)
	// reserved names mean something else to Go, to npm or to Windows.
	reserved = regexp.MustCompile(`^(vendor|internal|testdata|v\d+|con|prn|aux|nul|(com|lpt)\d|tactus-netcode)$`)
)

// nameOf turns a folder's name into one that suits a game, a Go module and an npm package: "My Café" is "my-cafe".
func nameOf(folder string) string {
	plain := strings.ToLower(accents.ReplaceAllString(norm.NFKD.String(folder), ""))
	name := strings.Join(word.FindAllString(plain, -1), "-")
	name = strings.TrimSuffix(name[:min(len(name), maxName)], "-")
	switch {
	case name == "":
		return "game"
	case reserved.MatchString(name):
		return name + "-game"
	}
	return name
}
