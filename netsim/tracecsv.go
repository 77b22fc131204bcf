package netsim

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tactus-netcode/tactus/linkspec"
)

const (
	maxTraceBytes = 128 << 20
	// maxTitleLines is how far down a file its header may be.
	maxTitleLines = 1000
)

var (
	traceColumns = [3]string{"t_ms", "up_ms", "down_ms"}
	// commentLine also matches a comment that a spreadsheet has put in quotes.
	commentLine = regexp.MustCompile(`(?m)^[ \t"]*#.*`)
	// spreadsheetError matches a cell such as #N/A or #DIV/0!, which must not pass for a comment.
	spreadsheetError = regexp.MustCompile(`^[ \t"]*#(N/A|[A-Z/0]+[!?])`)
)

// ReadTrace reads CSV with the columns t_ms, up_ms and down_ms, in milliseconds. The time starts at 0 and rises,
// and an empty delay is a lost packet.
//
// It takes the file as a spreadsheet saves it: with commas, semicolons or tabs, either decimal mark, a title, empty
// rows, other columns, and comments that start with #. The columns' names may be in any letter case. An error gives
// the line and the cause. A file may have [MaxTraceRows] rows and 128 MiB.
func ReadTrace(r io.Reader) (*Trace, error) {
	t, err := readTrace(r)
	if err != nil {
		return nil, fmt.Errorf("trace: %w", err)
	}
	return t, nil
}

func readTrace(r io.Reader) (*Trace, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxTraceBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxTraceBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MiB", maxTraceBytes>>20)
	}
	header, body, err := findHeader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	if err != nil {
		return nil, err
	}
	rows, lines, err := header.readRows(body)
	if err != nil {
		return nil, err
	}
	t, err := linkspec.NewTrace(rows)
	if bad, ok := errors.AsType[*linkspec.RowError](err); ok {
		return nil, fmt.Errorf("line %d: %s", lines[bad.Index], bad.Cause)
	}
	return t, err
}

// A traceHeader says how the rows below it are laid out.
type traceHeader struct {
	line      int
	separator rune
	width     int
	columns   [3]int // where each of traceColumns is
}

// findHeader returns the first line that names all three columns, and the text below it.
func findHeader(text string) (h traceHeader, body string, err error) {
	for n := 1; text != "" && n <= maxTitleLines; n++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		for _, separator := range ",;\t" {
			// A line that is not CSV has no cells, and so is part of the title.
			names, _ := readCells(newCSV(strings.ToLower(line), separator))
			h = traceHeader{line: n, separator: separator, width: len(names)}
			for i, name := range traceColumns {
				h.columns[i] = slices.Index(names, name)
			}
			if slices.Contains(h.columns[:], -1) {
				continue
			}
			for _, column := range h.columns {
				if slices.Contains(names[column+1:], names[column]) {
					return h, "", fmt.Errorf("line %d: two columns are named %s", n, names[column])
				}
			}
			return h, text, nil
		}
	}
	return h, "", fmt.Errorf("line 1: no header names the columns t_ms, up_ms and down_ms, with commas, semicolons or tabs "+
		"between them, here or in the next %d lines", maxTitleLines-1)
}

// readRows returns each row, and the line of the file on which it starts.
func (h traceHeader) readRows(body string) (rows []TraceRow, lines []int, err error) {
	r := newCSV(commentLine.ReplaceAllStringFunc(body, eraseComment), h.separator)
	numbers := numberReader{commaSeparated: h.separator == ','}
	filled := func(cell string) bool { return cell != "" }
	for {
		cells, err := readCells(r)
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, nil, fmt.Errorf("line %d: %w", h.line+bad.StartLine, bad.Err)
		}
		if errors.Is(err, io.EOF) {
			return rows, lines, numbers.doubt()
		}
		line, _ := r.FieldPos(0)
		line += h.line
		switch {
		case !slices.ContainsFunc(cells, filled):
			continue
		case len(cells) <= slices.Max(h.columns[:]):
			return nil, nil, fmt.Errorf("line %d: has %d of the header's %d cells; a lost packet is an empty cell, with its %q",
				line, len(cells), h.width, h.separator)
		case slices.ContainsFunc(cells[min(len(cells), h.width):], filled):
			return nil, nil, fmt.Errorf("line %d: has %d cells, and the header %d; is there a %q inside a number?",
				line, len(cells), h.width, h.separator)
		case cells[h.columns[0]] == "":
			return nil, nil, fmt.Errorf("line %d: t_ms is empty", line)
		case len(rows) == MaxTraceRows:
			return nil, nil, fmt.Errorf("line %d: over the limit of %d rows", line, MaxTraceRows)
		}
		var values [3]time.Duration
		for i, column := range h.columns {
			values[i], err = numbers.millis(traceCell{line: line, column: traceColumns[i], text: cells[column]})
			if err != nil {
				return nil, nil, err
			}
		}
		rows = append(rows, TraceRow{Time: values[0], Up: values[1], Down: values[2]})
		lines = append(lines, line)
	}
}

func eraseComment(line string) string {
	if spreadsheetError.MatchString(line) {
		return line
	}
	return ""
}

func newCSV(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = separator
	r.FieldsPerRecord = -1
	// Trimming would swallow the tab after an empty cell.
	r.TrimLeadingSpace = separator != '\t'
	return r
}

func readCells(r *csv.Reader) ([]string, error) {
	cells, err := r.Read()
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells, err
}
