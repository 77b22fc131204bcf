package capture

import (
	"bytes"
	"errors"
	"testing"
)

// A disk takes bytes until it is full, and none while it is stuck.
type disk struct {
	bytes []byte
	room  int
	stuck chan struct{}
}

func (d *disk) WriteAt(b []byte, at int64) (int, error) {
	if d.stuck != nil {
		// The first tells the test that a write has begun.
		<-d.stuck
		<-d.stuck
	}
	n := min(len(b), d.room-int(at))
	d.bytes = append(d.bytes[:at], b[:n]...)
	if n < len(b) {
		return n, errors.New("no space left")
	}
	return n, nil
}

func (d *disk) Truncate(size int64) error {
	d.bytes = d.bytes[:size]
	return nil
}

func (d *disk) Close() error { return nil }

func TestAFullDiskOrFileCostsWholeLinesWhichAreCounted(t *testing.T) {
	for name, bounds := range map[string][2]int{"disk": {1000, MaxFileBytes}, "file": {MaxFileBytes, 1000}} {
		d := &disk{room: bounds[0]}
		w := &Writer{file: d, limit: int64(bounds[1])}
		for range 20 {
			w.add(Line{Packet: "server_heartbeat"})
			w.flush()
		}
		w.Close()
		written := bytes.Count(d.bytes, []byte("\n"))
		if written == 0 || len(d.bytes) > 1000 || !bytes.HasSuffix(d.bytes, []byte("}\n")) || written+int(w.Dropped()) != 20 {
			t.Errorf("a full %s dropped %d of 20 lines and holds:\n%s", name, w.Dropped(), d.bytes)
		}
	}
}

func TestAStuckDiskHoldsNobodyUp(t *testing.T) {
	d := &disk{stuck: make(chan struct{})}
	w := &Writer{file: d, limit: MaxFileBytes}
	w.add(Line{})
	d.stuck <- struct{}{}
	for range maxWaiting + 7 {
		w.add(Line{})
	}
	if w.Dropped() != 7 {
		t.Errorf("%d lines were dropped, want the 7 past the bound", w.Dropped())
	}
	close(d.stuck)
}
