package order

import (
	"errors"
	"strings"
	"testing"

	"github.com/tactus-netcode/tactus/clock"
)

// issued returns a ledger of ten snapshots, each holding its ID, whose client has applied 3 and decoded 6.
func issued(t *testing.T) *Ledger[clock.SnapshotID] {
	l := new(Ledger[clock.SnapshotID])
	for range 10 {
		l.Issue(l.Newest+1, 1)
	}
	if fresh, err := l.Receive(Receipt{Acked: 3, Decoded: 6, Missing: ids{4}}); !fresh || err != nil {
		t.Fatalf("an honest receipt: %v, %v", fresh, err)
	}
	return l
}

func TestReceiptThatBreaksARuleIsRefusedAndChangesNothing(t *testing.T) {
	for cause, r := range map[string]Receipt{
		"names snapshot 11":           {Acked: 3, Decoded: 11},
		"beyond its own newest":       {Acked: 8, Decoded: 7},
		"goes back from 3 and 6 to 2": {Acked: 2, Decoded: 7},
		"goes back from 3 and 6 to 4": {Acked: 4, Decoded: 5},
		"the limit is":                {Acked: 3, Decoded: 6, Missing: make(ids, MaxMissing+1)},
		"4 as missing after 4":        {Acked: 4, Decoded: 6, Missing: ids{4}},
		"5 as missing after 5":        {Acked: 4, Decoded: 6, Missing: ids{5, 5}},
		"4 as missing after 5":        {Acked: 3, Decoded: 6, Missing: ids{5, 4}},
		"11 as missing":               {Acked: 4, Decoded: 6, Missing: ids{11}},
	} {
		l := issued(t)
		if _, err := l.Receive(r); !errors.Is(err, ErrBadReceipt) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%+v: got %v, want %q", r, err, cause)
		}
		want(t, cause, ids{l.Acked, l.Decoded}, 3, 6)
	}
}

func TestOvertakenReceiptIsIgnored(t *testing.T) {
	for _, r := range []Receipt{{Acked: 2, Decoded: 6}, {Acked: 3, Decoded: 5}, {Acked: 1, Decoded: 3, Missing: ids{2}}} {
		l := issued(t)
		if fresh, err := l.Receive(r); fresh || err != nil {
			t.Errorf("%+v: %v, %v", r, fresh, err)
		}
		want(t, "acked and decoded", ids{l.Acked, l.Decoded}, 3, 6)
	}
}

func TestRepairIsDueOnceOnEachConnection(t *testing.T) {
	l := issued(t)
	repair := func(id clock.SnapshotID) []bool {
		v, due, gone := l.Repair(id)
		return []bool{v == id, due, gone}
	}
	want(t, "first", repair(5), true, true, false)
	want(t, "again", repair(5), true, false, false)
	want(t, "acknowledged", repair(3), false, false, true)
	l.Resume(4)
	want(t, "after a resume", repair(5), true, true, false)
	want(t, "applied before the resume", repair(4), false, false, true)
	l.Resume(1)
	want(t, "a resume does not go back", ids{l.Acked, l.Decoded}, 4, 4)
	l.Resume(99)
	want(t, "nor ahead", ids{l.Acked, l.Decoded}, 10, 10)
}

func TestOldestRepairGoesAtEitherBound(t *testing.T) {
	for size, room := range map[int]int{1: MaxRepairable, MaxRepairableBytes / 4: 4} {
		var l Ledger[int]
		for range room + 1 {
			l.Issue(0, size)
		}
		_, _, first := l.Repair(1)
		_, _, second := l.Repair(2)
		want(t, "gone", []bool{first, second}, true, false)
	}
}

func TestIDsAreUsedUpAndNeverWrap(t *testing.T) {
	l := Ledger[int]{Newest: LastSnapshotID - 1}
	id, ok := l.Issue(0, 1)
	if _, again := l.Issue(0, 1); id != LastSnapshotID || !ok || again || l.Newest != id {
		t.Errorf("issued %d, %v, then %v", id, ok, again)
	}
}
