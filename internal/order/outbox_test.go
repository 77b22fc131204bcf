package order

import "testing"

func TestOutboxRepeatsOnlyWhatIsUnacknowledged(t *testing.T) {
	var o Outbox[string]
	send := func() (sent []string) {
		for v, ok := o.Next(); ok; v, ok = o.Next() {
			sent = append(sent, v)
		}
		return sent
	}
	o.Add("a", 1)
	o.Add("b", 1)
	want(t, "sent", send(), "a", "b")
	o.Add("c", 1)
	want(t, "sent", send(), "c")
	o.Rewind()
	refusals := []bool{o.Acknowledge(1) != nil, o.Acknowledge(0) != nil, o.Acknowledge(4) != nil}
	want(t, "refusals", refusals, false, false, true)
	want(t, "repeated", send(), "b", "c")
	want(t, "kept", o.Kept(), "b", "c")
	if o.Forgotten() != 1 {
		t.Errorf("forgotten up to %d", o.Forgotten())
	}
}

func TestOutboxFillsAtEitherBoundAndEmptiesAgain(t *testing.T) {
	for size, room := range map[int]int{1: MaxOutbox, MaxOutboxBytes / 4: 4} {
		var o Outbox[int]
		for o.Fits(size) {
			o.Add(0, size)
		}
		if err := o.Acknowledge(1); int(o.Newest) != room || err != nil || !o.Fits(size) {
			t.Errorf("%d messages of %d bytes fitted, want %d and then one more: %v", o.Newest, size, room, err)
		}
	}
}
