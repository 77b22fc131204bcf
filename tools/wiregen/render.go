package main

import (
	"embed"
	"fmt"
	"go/format"
	"path"
	"slices"
	"strings"
	"text/template"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
)

//go:embed templates
var templateFiles embed.FS

var templates = template.Must(template.New("").
	Funcs(template.FuncMap{"title": title, "wrap": wrap}).
	ParseFS(templateFiles, "templates/*"))

// render returns a generated file, from the template of the same name.
func render(p *protocol, file string) (string, error) {
	var text strings.Builder
	if err := templates.ExecuteTemplate(&text, path.Base(file)+".tmpl", p); err != nil {
		return "", err
	}
	if path.Ext(file) != ".go" {
		return text.String(), nil
	}
	formatted, err := format.Source([]byte(text.String()))
	return string(formatted), err
}

// fillTables returns the protocol page with each generated table put between its marker comments.
func fillTables(p *protocol, page string) (string, error) {
	for _, name := range []string{"packets", "bounds", "time-fields"} {
		begin, end := "<!-- begin generated: "+name+" -->", "<!-- end generated: "+name+" -->"
		before, rest, _ := strings.Cut(page, begin)
		_, after, ok := strings.Cut(rest, end)
		if !ok {
			return "", fmt.Errorf("it lacks the lines %s and %s", begin, end)
		}
		table, err := render(p, name+".md")
		if err != nil {
			return "", err
		}
		page = before + begin + "\n\n" + table + "\n" + end + after
	}
	return page, nil
}

// descriptor returns the protocol without its registry, for the test that holds the Go codec to protobuf-go. That
// keeps a protobuf compiler out of the main module.
func descriptor(p *protocol) (string, error) {
	file := protodesc.ToFileDescriptorProto(p.file)
	file.SourceCodeInfo = nil
	file.Dependency = slices.DeleteFunc(file.Dependency, func(name string) bool { return name == "registry.proto" })
	for _, m := range file.MessageType {
		for _, f := range m.Field {
			f.Options = nil
		}
	}
	b, err := proto.MarshalOptions{Deterministic: true}.Marshal(file)
	return string(b), err
}
