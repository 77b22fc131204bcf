package source

import "strings"

// A Refusal says that some Go cannot be translated faithfully.
type Refusal struct {
	// Where is the file and line.
	Where string
	// What names the trouble, and WayOut what to write instead.
	What, WayOut string
	// Chain lists the calls that reached it, outermost first.
	Chain []string
}

func (r *Refusal) Error() string {
	lines := []string{r.Where + ": " + r.What}
	for _, link := range r.Chain {
		lines = append(lines, "\t"+link)
	}
	return strings.Join(append(lines, "\tway out: "+r.WayOut), "\n")
}
