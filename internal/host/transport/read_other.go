//go:build !linux && !js

package transport

import (
	"errors"
	"net"
	"time"
)

// An eagerReader is never made here: a goroutine for each connection blocks in its reads.
type eagerReader struct{ waited time.Duration }

func newEagerReader(*net.TCPConn) *eagerReader { return nil }

func (*eagerReader) whenReadable(func() bool) error { return errors.ErrUnsupported }
func (*eagerReader) readOnce(func())                {}
func (*eagerReader) Read([]byte) (int, error)       { return 0, errors.ErrUnsupported }
func (*eagerReader) setWakeBytes(int) bool          { return false }
