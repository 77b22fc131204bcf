package netsim

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	// eitherWay matches a number such as 1,234, whose mark could be for decimals or for thousands.
	eitherWay = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)
	// thousands matches a whole part that is written in groups.
	thousands = regexp.MustCompile(`^[1-9]\d{0,2}([.,'’\p{Zs}]\d{3})+$`)
)

func traceRows(records []traceRecord, separator rune) ([]TraceRow, error) {
	mark := decimalMark(records, separator)
	rows := make([]TraceRow, len(records))
	for i, r := range records {
		if r.cells[0] == "" {
			return nil, fmt.Errorf("line %d: t_ms is empty", r.line)
		}
		var values [3]time.Duration
		for j, cell := range r.cells {
			var err error
			values[j], err = parseMillis(cell, mark)
			if err != nil {
				return nil, fmt.Errorf("line %d: %s is %.40q: %w", r.line, traceColumns[j], cell, err)
			}
		}
		rows[i] = TraceRow{Time: values[0], Up: values[1], Down: values[2]}
	}
	return rows, nil
}

// decimalMark returns the mark of the first number that leaves no doubt, or "" if there is none.
func decimalMark(records []traceRecord, separator rune) string {
	onlyPoints := true
	for _, r := range records {
		for _, cell := range r.cells {
			i := strings.LastIndexAny(cell, ".,")
			if i >= 0 && strings.IndexByte(cell, cell[i]) == i && !eitherWay.MatchString(cell) {
				return cell[i : i+1]
			}
			onlyPoints = onlyPoints && !strings.Contains(cell, ",")
		}
	}
	if separator == ',' && onlyPoints {
		return "."
	}
	return ""
}

func parseMillis(cell, mark string) (time.Duration, error) {
	if cell == "" {
		return Lost, nil
	}
	whole, fraction, marked := cell, "", false
	if mark != "" {
		whole, fraction, marked = strings.Cut(cell, mark)
	} else if eitherWay.MatchString(cell) {
		return 0, errors.New("the mark could be for decimals or for thousands; write it with one decimal, as in 1234.0")
	}
	if len(whole) > 4 && thousands.MatchString(whole) {
		whole = columnKey(whole)
	} else if strings.ContainsAny(whole, ".,") {
		return 0, errors.New("not a number with the decimal mark of the other rows")
	}
	if marked {
		whole += "." + fraction
	}
	ms, err := strconv.ParseFloat(whole, 64)
	if err != nil || math.IsNaN(ms) || math.Abs(ms) > 1e12 {
		return 0, errors.New("want a number of milliseconds, or an empty delay for a lost packet")
	}
	return time.Duration(math.Round(ms * float64(time.Millisecond))), nil
}
