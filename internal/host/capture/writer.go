// Package capture writes one line of JSON for each packet that a server or client sends or receives, and reads such
// files back. A line never holds a packet's contents.
package capture

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// Variable names the directory for captures. Without it there are none.
	Variable = "TACTUS_CAPTURE_DIR"
	// Extension ends the name of each capture.
	Extension = ".jsonl"
	// MaxFileBytes bounds a file. Lines past it are dropped and counted.
	MaxFileBytes = 256 << 20

	// maxWaiting bounds the lines that wait for the disk. More are dropped and counted.
	maxWaiting = 1 << 16
	// gather is how long lines wait, so that many share one write.
	gather = 100 * time.Millisecond
	// closeTimeout is how long Close waits for the disk.
	closeTimeout = 2 * time.Second
)

// The directions of a [Line], as the capturing end sees them.
const (
	In  = "in"
	Out = "out"
)

// A Line describes one packet. Several may ride in one datagram or frame.
type Line struct {
	// Timestamp is by the capturing machine's wall clock, so it lines up two machines' files only roughly.
	Timestamp  int64  `json:"timestamp_unix_ms"`
	Executable string `json:"executable"`
	Direction  string `json:"direction"`
	Transport  string `json:"transport"`
	// Packet and MessageID are the packet's name and ID in the registry.
	Packet     string `json:"packet"`
	MessageID  uint32 `json:"message_id"`
	PayloadLen int    `json:"payload_len"`
}

type file interface {
	io.WriterAt
	io.Closer
	Truncate(size int64) error
}

// A Writer is one capture file. Whoever adds a line never waits for the disk. A nil Writer captures nothing.
type Writer struct {
	executable string
	dropped    atomic.Uint64
	closing    sync.Once

	mu      sync.Mutex
	waiting []Line
	closed  bool

	disk        sync.Mutex
	file        file
	size, limit int64
}

// FromEnvironment starts a new file for a "server" or a "client", or returns nil if no capture is asked for.
func FromEnvironment(role string) (*Writer, error) {
	dir := os.Getenv(Variable)
	if dir == "" {
		return nil, nil
	}
	w := &Writer{executable: filepath.Base(os.Args[0]), limit: MaxFileBytes}
	err := os.MkdirAll(dir, 0o750)
	if err == nil {
		w.file, err = os.CreateTemp(dir, fmt.Sprintf("%s-%s-%d-*%s", w.executable, role, os.Getpid(), Extension))
	}
	if err != nil {
		return nil, fmt.Errorf("%s names a directory that cannot be written to: %w", Variable, err)
	}
	return w, nil
}

// Dropped counts the lines that a slow or full disk, or the file's limit, has cost.
func (w *Writer) Dropped() uint64 {
	if w == nil {
		return 0
	}
	return w.dropped.Load()
}

func (w *Writer) add(l Line) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed || len(w.waiting) == maxWaiting {
		w.dropped.Add(1)
		return
	}
	w.waiting = append(w.waiting, l)
	if len(w.waiting) == 1 {
		time.AfterFunc(gather, w.flush)
	}
}

func (w *Writer) flush() {
	w.disk.Lock()
	defer w.disk.Unlock()
	w.mu.Lock()
	lines := w.waiting
	w.waiting = nil
	w.mu.Unlock()
	if len(lines) == 0 {
		return
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	for i := range lines {
		_ = encoder.Encode(&lines[i]) // a Line always encodes
	}
	if w.size+int64(text.Len()) > w.limit {
		w.dropped.Add(uint64(len(lines)))
		return
	}
	if _, err := w.file.WriteAt(text.Bytes(), w.size); err != nil {
		w.dropped.Add(uint64(len(lines)))
		// A partial line is removed, so that the file is still valid if later writes succeed.
		_ = w.file.Truncate(w.size)
		return
	}
	w.size += int64(text.Len())
}

// Close writes what waits, unless the disk takes too long, and ends the capture.
func (w *Writer) Close() {
	if w == nil {
		return
	}
	w.closing.Do(func() {
		w.mu.Lock()
		w.closed = true
		w.mu.Unlock()
		done := make(chan struct{})
		go func() {
			defer close(done)
			w.flush()
			_ = w.file.Close()
		}()
		select {
		case <-done:
		case <-time.After(closeTimeout):
		}
	})
}
