package order

import (
	"testing"

	"github.com/tactus-netcode/tactus/clock"
)

func TestFragmentsJoinInAnyOrder(t *testing.T) {
	var a Assembler
	buffer := make([]byte, 1) // reused, as a socket's is
	add := func(id clock.SnapshotID, index, count uint32, b byte) string {
		buffer[0] = b
		whole, err := a.Add(id, index, count, buffer)
		if err != nil {
			t.Fatal(err)
		}
		return string(whole)
	}
	got := []string{add(1, 2, 3, 'c'), add(2, 0, 2, 'x'), add(1, 0, 3, 'a'), add(1, 0, 3, '!'), add(1, 1, 3, 'b'), add(2, 1, 2, 'y')}
	want(t, "wholes", got, "", "", "", "", "abc", "xy")

	for id := range clock.SnapshotID(maxPartial + 1) {
		add(10+id, 0, 2, 'a')
	}
	want(t, "past the bound", []string{add(11, 1, 2, 'b'), add(10, 1, 2, 'b')}, "ab", "")
}

func TestBadFragmentIsRefused(t *testing.T) {
	var a Assembler
	_, _ = a.Add(1, 0, 2, []byte{1})
	for _, c := range [][4]uint32{{2, 0, 0, 1}, {2, 2, 2, 1}, {2, 0, MaxFragments + 1, 1}, {2, 0, 2, 0}, {1, 1, 3, 1}} {
		if _, err := a.Add(clock.SnapshotID(c[0]), c[1], c[2], make([]byte, c[3])); err == nil {
			t.Errorf("took in snapshot, index, count and size %v", c)
		}
	}
}
