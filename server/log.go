package server

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tactus-netcode/tactus/internal/zone"
)

// maxLogRecords bounds those that wait for the logger. More are dropped and counted.
const maxLogRecords = 8192

// A logQueue keeps a slow terminal or disk from delaying a tick. Its goroutine lasts only while records wait.
type logQueue struct {
	handler slog.Handler
	dropped atomic.Uint64

	mu      sync.Mutex
	records []slog.Record
	written chan struct{} // nil unless the goroutine runs
}

func (q *logQueue) add(level slog.Level, message string, attrs ...slog.Attr) {
	if !q.handler.Enabled(context.Background(), level) {
		return
	}
	record := slog.NewRecord(time.Now(), level, message, 0)
	record.AddAttrs(attrs...)
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.records) == maxLogRecords {
		q.dropped.Add(1)
		return
	}
	q.records = append(q.records, record)
	if q.written == nil {
		q.written = make(chan struct{})
		go q.write()
	}
}

func (q *logQueue) write() {
	for records := q.take(); records != nil; records = q.take() {
		for _, record := range records {
			_ = q.handler.Handle(context.Background(), record)
		}
	}
}

func (q *logQueue) take() (records []slog.Record) {
	q.mu.Lock()
	defer q.mu.Unlock()
	records = q.records
	q.records = nil
	if records == nil {
		close(q.written)
		q.written = nil
	}
	return records
}

// flush waits for the records so far to be written.
func (q *logQueue) flush(ctx context.Context) {
	q.mu.Lock()
	written := q.written
	q.mu.Unlock()
	if written != nil {
		wait(ctx, written)
	}
}

// notify logs what happens in a zone. Whatever a player may have written goes in an attribute, which handlers escape.
func (z *zoneRunner) notify(n zone.Notice) {
	level := slog.LevelInfo
	switch n.What {
	case zone.Repaired:
		level = slog.LevelDebug
	case zone.TicksDropped, zone.BadState, zone.SaveCarried, zone.SendRefused, zone.Unhandled, zone.MoveFailed, zone.MatchFailed:
		level = slog.LevelWarn
	case zone.SaveFailed, zone.SaveAbandoned, zone.LoadFailed, zone.LateProfile, zone.PostsDropped:
		level = slog.LevelError
	case zone.Panicked:
		level = slog.LevelError
		z.server.count(func(st *Stats) { st.Panics++ })
	}
	if !z.server.log.handler.Enabled(context.Background(), level) {
		return
	}
	attrs := []slog.Attr{
		slog.String("zone", z.name), slog.Uint64("epoch", uint64(z.epoch)),
		slog.Uint64("tick", uint64(n.Tick)), slog.Int64("network_time_ms", n.Time.Sub(0).Milliseconds()),
	}
	if n.Player != 0 {
		attrs = append(attrs,
			slog.Uint64("session", n.Player), slog.String("transport", n.Transport), slog.Uint64("snapshot_id", uint64(n.Snapshot)),
			slog.Uint64("input_sequence", uint64(n.Sequence)), slog.Uint64("acknowledged_sequence", uint64(n.Acked)),
			slog.Bool("full_sync", n.What == zone.FullSync))
	}
	switch n.What {
	case zone.Joined:
		attrs = append(attrs, slog.String("via", "bootstrap"))
	case zone.Repaired:
		attrs = append(attrs, slog.String("via", "repair"))
	}
	if n.Detail != "" {
		attrs = append(attrs, slog.String("detail", n.Detail))
	}
	z.server.log.add(level, string(n.What), attrs...)
}
