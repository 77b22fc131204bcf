package tactus_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// codesIn returns the values of a file's constants whose names start with Code, by name.
func codesIn(t *testing.T, path string) map[string]string {
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	codes := map[string]string{}
	for node := range ast.Preorder(file) {
		spec, ok := node.(*ast.ValueSpec)
		if !ok || !strings.HasPrefix(spec.Names[0].Name, "Code") {
			continue
		}
		literal, ok := spec.Values[0].(*ast.BasicLit)
		if !ok || spec.Type != nil {
			t.Fatalf("%s: %s is not an untyped string", path, spec.Names[0])
		}
		codes[spec.Names[0].Name], _ = strconv.Unquote(literal.Value)
	}
	return codes
}

// documentedCodes returns those in the first column of the table of close codes, sorted.
func documentedCodes(t *testing.T) (codes []string) {
	page, err := os.ReadFile("docs/server.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "| Code | Cause |\n")
	table, _, _ = strings.Cut(table, "\n\n")
	quoted := regexp.MustCompile("`([^`]+)`")
	for row := range strings.Lines(table) {
		firstCell, _, _ := strings.Cut(strings.TrimPrefix(row, "|"), "|")
		for _, match := range quoted.FindAllStringSubmatch(firstCell, -1) {
			codes = append(codes, match[1])
		}
	}
	slices.Sort(codes)
	return codes
}

func TestTheCloseCodesAreTheSameEverywhere(t *testing.T) {
	public := codesIn(t, "errors.go")
	if sent := codesIn(t, "internal/protocol/goodbye.go"); len(sent) == 0 || !maps.Equal(public, sent) {
		t.Errorf("package tactus has %v,\nand package protocol %v", public, sent)
	}
	values := slices.Sorted(maps.Values(public))
	if documented := documentedCodes(t); !slices.Equal(values, documented) {
		t.Errorf("package tactus has %v,\nand docs/server.md %v", values, documented)
	}
}
