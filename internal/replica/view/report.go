package view

// A Report is one thing that the render clock has passed.
type Report struct {
	What    What
	Entry   Entry   // of EntryReached
	Changes Changes // of EntitiesChanged
}

// What is the sort of a [Report].
type What int

const (
	// EntryReached gives the next entry of the log.
	EntryReached What = iota
	// EntitiesChanged gives the entities that have appeared, or those that have disappeared. There may be none.
	EntitiesChanged
	// EventsMissed says that some events are lost for good.
	EventsMissed
	// LogEmpty says that every entry that has arrived has been reported.
	LogEmpty
)

// NextReport takes the oldest report. Call it after each Draw, DrawFinal and FlushLog until there is none, since the
// view keeps old snapshots for the reports until then.
func (v *View) NextReport() (r Report, ok bool) {
	if v.reports.Len() == 0 {
		v.buffer.releasePassed()
		return Report{}, false
	}
	return v.reports.Pop(), true
}
