package dev

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
)

// maxLine is how much of an unfinished line waits for its end before it is printed.
const maxLine = 64 << 10

// A console prints the lines of several programs, each under its name.
type console struct {
	mu  sync.Mutex
	out io.Writer
}

// say prints a message of the command's own.
func (c *console) say(format string, args ...any) { c.print("tactus", fmt.Sprintf(format, args...)) }

func (c *console) print(name, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for line := range strings.Lines(text) {
		fmt.Fprintf(c.out, "%-6s | %s\n", name, strings.TrimRight(line, "\r\n"))
	}
}

// writer returns the output for one program. Lines that contain one of the hidden texts are left out.
func (c *console) writer(name string, hidden ...string) *lineWriter {
	return &lineWriter{console: c, name: name, hidden: hidden}
}

type lineWriter struct {
	console *console
	name    string
	hidden  []string
	line    []byte
}

func (w *lineWriter) Write(b []byte) (int, error) {
	for part := range bytes.Lines(b) {
		w.line = append(w.line, part...)
		if bytes.HasSuffix(part, []byte("\n")) || len(w.line) >= maxLine {
			w.flush()
		}
	}
	return len(b), nil
}

func (w *lineWriter) flush() {
	line := string(w.line)
	w.line = w.line[:0]
	for _, text := range w.hidden {
		if strings.Contains(line, text) {
			return
		}
	}
	w.console.print(w.name, line)
}
