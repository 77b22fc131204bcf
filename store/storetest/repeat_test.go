package storetest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tactus-netcode/tactus/store"
)

// A database is a model of a store on SQL. A commit reads its rows, and a round trip later writes them on the
// condition that their revisions have not changed.
type database struct {
	store.Memory
	writing sync.Mutex
	// givesUp says whether a write that has lost the race for a row is reported as a conflict, or starts again.
	givesUp func(lost store.Write) bool
}

func (d *database) Commit(ctx context.Context, c store.Commit) error {
	for {
		records, err := c.Records(func(key string) (store.Record, error) { return d.Load(ctx, key) })
		if err != nil || records == nil {
			return err
		}
		<-time.After(time.Millisecond)
		lost, err := d.writeRows(ctx, c)
		switch {
		case lost == nil:
			return err
		case d.givesUp(*lost):
			return fmt.Errorf("%w: no row of %q was written", store.ErrConflict, lost.Key)
		}
	}
}

func (d *database) writeRows(ctx context.Context, c store.Commit) (lost *store.Write, err error) {
	d.writing.Lock()
	defer d.writing.Unlock()
	for _, w := range c.Writes {
		row, err := d.Load(ctx, w.Key)
		if err != nil {
			return nil, err
		}
		if row.Revision != w.Expect {
			return &w, nil
		}
	}
	return nil, d.Memory.Commit(ctx, c)
}

func TestStoreThatCallsALostRaceAConflictIsCaught(t *testing.T) {
	for want, givesUp := range map[string]func(store.Write) bool{
		"at revision 0": func(w store.Write) bool { return w.Expect == 0 }, // an insert that meets the primary key
		"at revision 1": func(w store.Write) bool { return w.Expect > 0 },  // an update that matches no row
	} {
		// In virtual time, every racer has read before the first one writes.
		synctest.Test(t, func(t *testing.T) {
			err := raceRepeats(t.Context(), &database{givesUp: givesUp})
			if !errors.Is(err, store.ErrConflict) || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want a conflict %s", err, want)
			}
		})
	}
}

func TestStoreThatStartsAgainConforms(t *testing.T) {
	Run(t, func(*testing.T) store.Store { return &database{givesUp: func(store.Write) bool { return false }} })
}
