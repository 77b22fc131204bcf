package archtest

import (
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fence    = regexp.MustCompile("(?ms)^(?:[ \t]*<!-- from: (\\S+) -->\\s*?\n)?[ \t]*```(\\w*)[^\n]*\n(.*?)^[ \t]*```[ \t]*$")
	codeSpan = regexp.MustCompile("`[^`\n]*`")
	link     = regexp.MustCompile(`(?m)\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)|\b(?:src|href)="([^"]+)"`)
	heading  = regexp.MustCompile(`(?m)^#+ +(.*)$`)
	notSlug  = regexp.MustCompile(`[^\pL\pN _-]`)

	// compiled matches, for each language of a fence, the files that `make test` compiles.
	compiled = map[string]*regexp.Regexp{"go": goFile, "golang": goFile, "ts": tsFile, "tsx": tsFile, "typescript": tsFile}
	goFile   = regexp.MustCompile(`\.go$`)
	tsFile   = regexp.MustCompile(`^(web/src|web/test|examples)/.*\.tsx?$`)
)

func docFaults(t *testing.T, tree fs.FS) (faults []string) {
	for _, pattern := range []string{"*.md", "docs/*.md", "*/README.md", "examples/*/README.md"} {
		pages, err := fs.Glob(tree, pattern)
		must(t, err)
		for _, page := range pages {
			text := read(t, tree, page)
			for _, fault := range slices.Concat(excerptFaults(tree, text), linkFaults(tree, page, text)) {
				faults = append(faults, page+": "+fault)
			}
		}
	}
	return faults
}

func excerptFaults(tree fs.FS, text string) (faults []string) {
	for _, block := range fence.FindAllStringSubmatch(text, -1) {
		from, language, code := block[1], block[2], block[3]
		if compiled[language] == nil {
			continue
		}
		first, _, _ := strings.Cut(strings.TrimSpace(code), "\n")
		switch file, err := fs.ReadFile(tree, from); {
		case from == "":
			faults = append(faults, fmt.Sprintf("the block that starts %q has no <!-- from: path --> line above it", first))
		case err != nil:
			faults = append(faults, err.Error())
		case !compiled[language].MatchString(from) || strings.Contains(from, "testdata/"):
			faults = append(faults, fmt.Sprintf("%s is not compiled as %s", from, language))
		case !isExcerpt(code, string(file)):
			faults = append(faults, fmt.Sprintf("the block that starts %q is not an excerpt of %s", first, from))
		}
	}
	return faults
}

// isExcerpt compares whole lines, without indentation or blank lines. A line "// ..." skips any number of them.
func isExcerpt(code, file string) bool {
	rest := trimLines(file)
	for _, run := range strings.Split(trimLines(code), "\n// ...") {
		if strings.TrimSpace(run) == "" {
			continue
		}
		at := strings.Index(rest+"\n", run+"\n")
		if at < 0 {
			return false
		}
		rest = rest[at+len(run):]
	}
	return true
}

// trimLines puts a line break before each line that is not blank.
func trimLines(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" {
			out.WriteString("\n" + line)
		}
	}
	return out.String()
}

func linkFaults(tree fs.FS, page, text string) (faults []string) {
	prose := codeSpan.ReplaceAllString(fence.ReplaceAllString(text, ""), "code")
	for _, match := range link.FindAllStringSubmatch(prose, -1) {
		written := match[1] + match[2] + match[3]
		to, err := url.Parse(written)
		if err != nil {
			faults = append(faults, err.Error())
			continue
		}
		if to.IsAbs() {
			continue
		}
		target := page
		if to.Path != "" {
			target = path.Join(path.Dir(page), to.Path)
		}
		if _, err := fs.Stat(tree, target); err != nil {
			faults = append(faults, "the link to "+written+" leads to no file")
		} else if to.Fragment != "" && path.Ext(target) == ".md" && !hasHeading(tree, target, to.Fragment) {
			faults = append(faults, "the link to "+written+" leads to no heading")
		}
	}
	return faults
}

// hasHeading makes anchors from headings as GitHub does.
func hasHeading(tree fs.FS, page, anchor string) bool {
	text, err := fs.ReadFile(tree, page)
	return err == nil && slices.ContainsFunc(heading.FindAllStringSubmatch(string(text), -1), func(h []string) bool {
		return strings.ReplaceAll(notSlug.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
	})
}

func TestDocsShowRealCodeAndLinks(t *testing.T) { expect(t, docFaults(t, repository), "") }

func TestDocFaultsAreFound(t *testing.T) {
	const program = "package game\n\nfunc tick() {\n\tmove()\n\n\tshoot()\n\tscore()\n}\n"
	block := func(from, language, code string) string {
		return "Text.\n\n<!-- from: " + from + " -->\n```" + language + "\n" + code + "\n```\n"
	}
	for page, want := range map[string]string{
		block("game.go", "go", "move()\nshoot()"):                      "",
		block("game.go", "go", "// ...\nmove()\n  // ...\n}\n// ..."):  "",
		"```sh\nmake [a](b)\n```\nand `list[i](x)`":                    "",
		"[a](../game.go) [b](time.md#a-tick-why) [c](https://a.b/c.d)": "",
		"```go\nmove()\n```":                              "has no <!-- from",
		"1. Step\n   ```ts\n   move()\n   ```":            "has no <!-- from",
		block("game.go", "go", "move()\nscore()"):         "not an excerpt",
		block("game.go", "go", "score()\n// ...\nmove()"): "not an excerpt",
		block("game.go", "go", "func tick"):               "not an excerpt",
		block("gone.go", "go", "move()"):                  "does not exist",
		block("game.go", "ts", "move()"):                  "not compiled",
		"[a](game.go)":                                    "leads to no file",
		`<img src="gone.png">`:                            "leads to no file",
		"[a](time.md#ticks)":                              "leads to no heading",
	} {
		tree := fixture("game.go", program, "docs/time.md", "## A `tick`: why?\n", "docs/page.md", page)
		expect(t, docFaults(t, tree), want)
	}
}
