// Wiregen writes the Go and TypeScript codecs from internal/wire/tactus.proto.
package main

import (
	"bytes"
	"context"
	"embed"
	"flag"
	"fmt"
	"go/format"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/bufbuild/protocompile"
)

//go:embed templates
var files embed.FS
var templates = template.Must(template.New("").Funcs(template.FuncMap{"title": title, "upper": strings.ToUpper, "wrap": wrap}).ParseFS(files, "templates/*"))

func main() {
	root := flag.String("root", "..", "the repository")
	flag.Parse()
	if err := run(*root); err != nil {
		fmt.Fprintln(os.Stderr, "wiregen:", err)
		os.Exit(1)
	}
}

// TSDomains returns the branded types that the messages use.
func (p *protocol) TSDomains() string {
	var names []string
	for _, m := range p.Messages {
		for _, f := range m.Fields {
			if f.Domain != "" {
				names = append(names, f.TSType())
			}
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}

func run(root string) error {
	c := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{ImportPaths: []string{filepath.Join(root, "internal/wire")}}), SourceInfoMode: protocompile.SourceInfoStandard}
	fs, err := c.Compile(context.Background(), "tactus.proto")
	if err != nil {
		return err
	}
	var p protocol
	for i := range fs[0].Messages().Len() {
		if err := p.add(fs[0].Messages().Get(i), nil); err != nil {
			return err
		}
	}
	for _, path := range []string{"internal/wire/messages.gen.go", "internal/wire/codec.gen.go", "web/src/wire/messages.ts"} {
		var b bytes.Buffer
		if err := templates.ExecuteTemplate(&b, filepath.Base(path)+".tmpl", &p); err != nil {
			return err
		}
		out := b.Bytes()
		if strings.HasSuffix(path, ".go") {
			if out, err = format.Source(out); err != nil {
				return err
			}
		}
		if err := os.WriteFile(filepath.Join(root, path), out, 0o644); err != nil {
			return err
		}
	}
	return nil
}
