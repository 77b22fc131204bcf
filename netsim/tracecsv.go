package netsim

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"

	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tactus-netcode/tactus/linkspec"
)

const (
	maxTraceBytes = 128 << 20
	// maxTitleLines is how far down a file its header may be.
	maxTitleLines = 1000
)

// traceColumns are the names in a trace's header.
var traceColumns = [3]string{"t_ms", "up_ms", "down_ms"}

// ReadTrace reads CSV with the columns t_ms, up_ms and down_ms, in milliseconds. The time starts at 0 and rises,
// and an empty delay is a lost packet.
//
// It takes the file as a spreadsheet saves it: with commas, semicolons or tabs, either decimal mark, a title, empty
// rows, other columns, and comments that start with #. An error gives the line and the cause. A file may have
// [MaxTraceRows] rows and 128 MiB.
func ReadTrace(r io.Reader) (*Trace, error) {
	t, err := readTrace(r)
	if err != nil {
		return nil, fmt.Errorf("trace: %w", err)
	}
	return t, nil
}

func readTrace(r io.Reader) (*Trace, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, encodings.BOMOverride(transform.Nop)), maxTraceBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxTraceBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MiB", maxTraceBytes>>20)
	}
	table, err := findTraceTable(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	if err != nil {
		return nil, err
	}
	records, err := table.records()
	if err != nil {
		return nil, err
	}
	rows, err := traceRows(records, table.separator)
	if err != nil {
		return nil, err
	}
	t, err := linkspec.NewTrace(rows)
	if bad, ok := errors.AsType[*linkspec.RowError](err); ok {
		return nil, fmt.Errorf("line %d: %s", records[bad.Index].line, bad.Cause)
	}
	return t, err
}

// A traceTable is a file's header and the text below it.
type traceTable struct {
	line      int // of the header
	separator rune
	header    []string
	columns   [3]int
	body      string
}

type traceRecord struct {
	line  int
	cells [3]string
}

func findTraceTable(text string) (traceTable, error) {
	for n := 1; text != "" && n <= maxTitleLines; n++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		for _, separator := range ",;\t|" {
			// A line that is not CSV has no cells, and so is part of the title.
			header, _ := newTraceCSV(line, separator).Read()
			for i := range header {
				header[i] = columnKey(header[i])
			}
			t := traceTable{line: n, separator: separator, header: header, body: text}
			for i, name := range traceColumns {
				t.columns[i] = slices.Index(header, columnKey(name))
			}
			if !slices.Contains(t.columns[:], -1) {
				return t, t.checkHeader()
			}
		}
	}
	return traceTable{}, fmt.Errorf("line 1: no header names the columns t_ms, up_ms and down_ms, here or in the next %d lines",
		maxTitleLines-1)
}

func (t traceTable) checkHeader() error {
	for i, column := range t.columns {
		if slices.Contains(t.header[column+1:], t.header[column]) {
			return fmt.Errorf("line %d: two columns are named %s", t.line, traceColumns[i])
		}
	}
	return nil
}

// columnKey makes "Up (ms)" and "up_ms" the same.
func columnKey(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// spreadsheetError matches a cell such as #N/A or #DIV/0!, which spoils a row and must not pass for a comment.
var spreadsheetError = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])`)

// withoutComments empties the comment lines, so that the other lines keep their numbers.
func withoutComments(text string) string {
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if start := strings.TrimLeft(line, " \t\""); strings.HasPrefix(start, "#") && !spreadsheetError.MatchString(start) {
			line = "\n"
		}
		kept.WriteString(line)
	}
	return kept.String()
}

func newTraceCSV(text string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma = separator
	r.FieldsPerRecord = -1
	r.ReuseRecord = true
	// Trimming would swallow the tab after an empty cell.
	r.TrimLeadingSpace = separator != '\t'
	return r
}

func (t traceTable) records() ([]traceRecord, error) {
	var records []traceRecord
	r := newTraceCSV(withoutComments(t.body), t.separator)
	filled := func(cell string) bool { return strings.TrimSpace(cell) != "" }
	for {
		cells, err := r.Read()
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("line %d: %w", t.line+bad.StartLine, bad.Err)
		}
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		line, _ := r.FieldPos(0)
		line += t.line
		switch {
		case !slices.ContainsFunc(cells, filled):
			continue
		case len(cells) <= slices.Max(t.columns[:]):
			return nil, fmt.Errorf("line %d: has %d of the header's %d cells; a lost packet is an empty cell, with its %q",
				line, len(cells), len(t.header), t.separator)
		case slices.ContainsFunc(cells[min(len(cells), len(t.header)):], filled):
			return nil, fmt.Errorf("line %d: has %d cells, and the header %d; is there a %q inside a number?",
				line, len(cells), len(t.header), t.separator)
		case columnKey(cells[t.columns[0]]) == t.header[t.columns[0]]:
			// What was taken for the header was a comment that quotes it.
			continue
		case len(records) == MaxTraceRows:
			return nil, fmt.Errorf("line %d: over the limit of %d rows", line, MaxTraceRows)
		}
		record := traceRecord{line: line}
		for i, column := range t.columns {
			record.cells[i] = strings.TrimSpace(cells[column])
		}
		records = append(records, record)
	}
}
