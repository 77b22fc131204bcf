package main

import (
	"slices"
	"strings"
)

func title(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

var initialisms = map[string]string{"id": "ID", "ids": "IDs", "url": "URL", "urls": "URLs"}

// GoName returns the field's name in Go.
func (f *field) GoName() string {
	words := strings.Split(f.Name, "_")
	for i, word := range words {
		words[i] = initialisms[word]
		if words[i] == "" {
			words[i] = title(word)
		}
	}
	return strings.Join(words, "")
}

// GoType returns the Go type of one value.
func (f *field) GoType() string {
	switch {
	case f.IsNested:
		return f.Type
	case f.ClockType != "":
		return "clock." + f.ClockType
	}
	return scalars[f.Type].goType
}

// TSName returns the field's name in TypeScript.
func (f *field) TSName() string {
	words := strings.Split(f.Name, "_")
	for i := 1; i < len(words); i++ {
		words[i] = title(words[i])
	}
	return strings.Join(words, "")
}

// TSType returns the TypeScript type of one value.
func (f *field) TSType() string {
	switch {
	case f.IsNested:
		return f.Type
	case f.ClockType != "":
		return strings.Replace(f.ClockType, "ID", "Id", 1)
	}
	return scalars[f.Type].tsType
}

// TSImports returns the branded types that the messages use.
func (p *protocol) TSImports() string {
	var names []string
	for _, m := range p.Messages {
		for _, f := range m.Fields {
			if f.ClockType != "" {
				names = append(names, f.TSType())
			}
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}

// wrap breaks text into lines of a comment.
func wrap(prefix, text string) string {
	const width = 112
	var lines []string
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, prefix+word)
		}
	}
	return strings.Join(lines, "\n")
}
