//go:build !js

package transport

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/iotest"
	"time"

	"github.com/coder/websocket"
)

func TestServerFramesOfEveryLengthFormArrive(t *testing.T) {
	everyPath(t, func(t *testing.T, s setup) {
		client, server := pair(t, s)
		in := serve(client)
		serve(server)
		sizes := []int{0, 1, 125, 126, 4096, 65535, 65536, 1 << 20}
		for _, size := range sizes {
			server.SendReliable(noise(size))
		}
		for _, size := range sizes {
			if got := within(t, in.messages).bytes; !bytes.Equal(got, noise(size)) {
				t.Errorf("%d bytes arrived as %d", size, len(got))
			}
		}
	})
}

func TestAMessageThatIsCutShortIsNotDelivered(t *testing.T) {
	everyPath(t, func(t *testing.T, s setup) {
		if s.kind != WebSocket {
			t.Skip("its frames have a length of their own")
		}
		client, server := pair(t, s)
		// As a proxy that is stopped would: the first part of a message, then an orderly end of TLS and TCP.
		conn := server.(*wsConn).shortcut.out.(net.Conn)
		_, _ = conn.Write([]byte("\x02\x04part"))
		_ = conn.Close()
		if in := serve(client); errors.Is(within(t, in.ended), ErrPeerClosed) || len(in.messages) > 0 {
			t.Errorf("the client received %d messages", len(in.messages))
		}
	})
	for _, cut := range [][]byte{masked(0x02, "part"), {wholeBinary, maskedBit | 126, 1, 0, 1, 2, 3, 4}} {
		if got, _ := (&script{sends: bytes.NewReader(cut)}).play(t, true, func(*wsConn) {}); len(got) > 0 {
			t.Errorf("of %q, the server received %q", cut, got)
		}
	}
}

// A script is a client that sends fixed bytes and keeps what it is sent.
type script struct {
	net.Conn
	httptest.ResponseRecorder
	sends io.Reader
	early int // bytes that arrive with the request
	heard bytes.Buffer
}

func (s *script) Read(b []byte) (int, error)       { return s.sends.Read(b) }
func (s *script) Write(b []byte) (int, error)      { return s.heard.Write(b) }
func (s *script) Close() error                     { return nil }
func (s *script) SetReadDeadline(time.Time) error  { return nil }
func (s *script) SetWriteDeadline(time.Time) error { return nil }

func (s *script) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	in := bufio.NewReader(s)
	_, _ = in.Peek(s.early)
	return s, bufio.NewReadWriter(in, bufio.NewWriter(s)), nil
}

// play serves the script to its end, and returns the messages received and the cause.
func (s *script) play(t *testing.T, shortcut bool, each func(*wsConn)) (messages []string, cause error) {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.Header = http.Header{
		"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
	}
	taken := &hijacker{ResponseWriter: s}
	ws, err := websocket.Accept(taken, r, nil)
	if err != nil {
		t.Fatal(err)
	}
	s.heard.Reset() // of the answer to the upgrade
	conn := taken.socket.carry(ws, serverLimits(ServerOptions{}))
	conn.shortcut = taken.shortcut()
	if !shortcut {
		conn.shortcut.in = nil
	}
	cause = conn.Serve(func(b []byte, _ bool) {
		messages = append(messages, string(b))
		each(conn)
	})
	<-conn.gone.Done()
	return messages, cause
}

// masked returns a client's frame with a short payload.
func masked(first byte, payload string) []byte {
	frame := append([]byte{first, maskedBit | byte(len(payload)), 1, 2, 3, 4}, payload...)
	for i := range len(payload) {
		frame[shortHeader+i] ^= byte(1 + i%4)
	}
	return frame
}

var (
	// everyShape has messages that are whole, empty, in fragments around a ping, and too long for the shortcut.
	everyShape = slices.Concat(
		masked(wholeBinary, "first"), masked(wholeBinary, ""), masked(0x02, "in "), masked(0x89, "ping"), masked(0x80, "parts"),
		[]byte{wholeBinary, maskedBit | 126, 0, 126}, make([]byte, 4+126), masked(0x8a, "pong"), masked(wholeBinary, "after"),
		masked(wholeBinary, "last"))
	peerCloses = masked(0x88, "\x03\xe8")
)

func TestTheShortcutAndTheLibraryShareOneStream(t *testing.T) {
	want := []string{"first", "", "in parts", string(make([]byte, 126)), "after", "last"}
	for early := range 12 {
		s := &script{sends: iotest.OneByteReader(bytes.NewReader(slices.Concat(everyShape, peerCloses))), early: early}
		if got, cause := s.play(t, true, func(*wsConn) {}); !slices.Equal(got, want) || !errors.Is(cause, ErrPeerClosed) {
			t.Errorf("with %d early bytes: %q, then %v", early, got, cause)
		}
		if want := "\x8a\x04ping" + string(normalClosure); s.heard.String() != want {
			t.Errorf("with %d early bytes, the client heard %q", early, s.heard.String())
		}
	}
}

func TestAClosingServerSendsOneCloseFrameAndNothingAfter(t *testing.T) {
	s := &script{sends: bytes.NewReader(slices.Concat(masked(wholeBinary, "hello"), masked(wholeBinary, "unread"), peerCloses))}
	got, cause := s.play(t, true, func(conn *wsConn) {
		conn.SendReliable([]byte("bye"))
		conn.Close()
		conn.SendReliable([]byte("too late"))
	})
	if want := "\x82\x03bye" + string(normalClosure); len(got) != 1 || !errors.Is(cause, ErrClosed) || s.heard.String() != want {
		t.Errorf("received %q, ended with %v, and the client heard %q", got, cause, s.heard.String())
	}
}

// The library alone is the judge of what a client's bytes mean.
func FuzzShortcut(f *testing.F) {
	f.Add(slices.Concat(everyShape, peerCloses))
	f.Add([]byte("\x82\x08unmasked"))
	f.Add(masked(0x81, "text"))
	f.Add(masked(0xc2, "compressed"))
	f.Add(masked(wholeBinary, "cut short")[:9])
	f.Fuzz(func(t *testing.T, sent []byte) {
		want, wantCause := (&script{sends: bytes.NewReader(sent)}).play(t, false, func(*wsConn) {})
		got, cause := (&script{sends: bytes.NewReader(sent)}).play(t, true, func(*wsConn) {})
		if !slices.Equal(got, want) || errors.Is(cause, ErrPeerClosed) != errors.Is(wantCause, ErrPeerClosed) {
			t.Errorf("received %q, then %v; the library alone gives %q, then %v", got, cause, want, wantCause)
		}
	})
}
