package main

import "strings"

func title(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

var initialisms = map[string]string{"id": "ID", "ids": "IDs", "url": "URL", "urls": "URLs"}

// GoName returns the field's name in Go.
func (f *field) GoName() string {
	words := strings.Split(f.Name, "_")
	for i, word := range words {
		if words[i] = initialisms[word]; words[i] == "" {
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
	case f.Domain != "":
		return "clock." + f.Domain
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
	case f.Domain != "":
		return strings.Replace(f.Domain, "ID", "Id", 1)
	}
	return scalars[f.Type].tsType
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
