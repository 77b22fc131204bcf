package netsim

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// perhapsThousands matches a number such as 1,234, whose mark could be for decimals or for thousands.
var perhapsThousands = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)

type traceCell struct {
	line         int
	column, text string
}

func (c traceCell) refuse(cause string) error {
	return fmt.Errorf("line %d: %s is %.40q: %s", c.line, c.column, c.text, cause)
}

// A numberReader reads the numbers of one file. They have one decimal mark, and no separator for thousands.
type numberReader struct {
	commaSeparated bool
	mark           string    // "" until a number has one
	firstMarked    traceCell // that number
	markIsDecimal  bool      // some number has shown that mark is not for thousands
}

func (n *numberReader) millis(c traceCell) (time.Duration, error) {
	if c.text == "" {
		return Lost, nil
	}
	ms, err := strconv.ParseFloat(strings.Replace(c.text, ",", ".", 1), 64)
	if err != nil || math.IsNaN(ms) || math.Abs(ms) > 1e12 {
		return 0, c.refuse("want milliseconds with no unit and no separator for thousands, or an empty delay for a lost packet")
	}
	if i := strings.IndexAny(c.text, ".,"); i >= 0 {
		mark := c.text[i : i+1]
		if n.mark == "" {
			n.mark = mark
			n.firstMarked = c
		}
		if mark != n.mark {
			return 0, c.refuse(fmt.Sprintf("line %d has %.40q; use one decimal mark, and no separator for thousands",
				n.firstMarked.line, n.firstMarked.text))
		}
		n.markIsDecimal = n.markIsDecimal || n.commaSeparated && mark == "." || !perhapsThousands.MatchString(c.text)
	}
	return time.Duration(math.Round(ms * float64(time.Millisecond))), nil
}

// doubt returns an error if, at the end of the file, its mark could still be for thousands.
func (n *numberReader) doubt() error {
	if n.mark == "" || n.markIsDecimal {
		return nil
	}
	return n.firstMarked.refuse("the mark could be for decimals or for thousands; write 1234 with no mark, and 1.234 as 1.2340")
}
