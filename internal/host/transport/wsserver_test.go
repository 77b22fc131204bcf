//go:build !js

package transport

import (
	"bufio"
	"bytes"
	"context"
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
		conn := server.(*serverWS).conn
		_, _ = conn.Write([]byte("\x02\x04part"))
		_ = conn.Close()
		if in := serve(client); errors.Is(within(t, in.ended), ErrPeerClosed) || len(in.messages) > 0 {
			t.Errorf("the client received %d messages", len(in.messages))
		}
	})
	for _, cut := range [][]byte{masked(0x02, "part"), {wholeBinary, maskedBit | 126, 1, 0, 1, 2, 3, 4}} {
		if got, _ := (&script{sends: bytes.NewReader(cut)}).play(t, func(*serverWS) {}); len(got) > 0 {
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
func (s *script) SetDeadline(time.Time) error      { return nil }
func (s *script) SetReadDeadline(time.Time) error  { return nil }
func (s *script) SetWriteDeadline(time.Time) error { return nil }

func (s *script) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	in := bufio.NewReader(s)
	_, _ = in.Peek(s.early)
	return s, bufio.NewReadWriter(in, bufio.NewWriter(s)), nil
}

func upgradeRequest() *http.Request {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.Header = http.Header{
		"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
	}
	return r
}

// play serves the script to its end, and returns the messages received and the cause.
func (s *script) play(t *testing.T, each func(*serverWS)) (messages []string, cause error) {
	conn, err := upgrade(s, upgradeRequest(), serverLimits(ServerOptions{}))
	if err != nil {
		t.Fatal(err)
	}
	s.heard.Reset() // of the answer to the upgrade
	cause = conn.Serve(func(b []byte, _ bool) {
		messages = append(messages, string(b))
		each(conn)
	})
	<-conn.gone.Done()
	return messages, cause
}

// judge returns the messages that another library finds in the script.
func (s *script) judge(t *testing.T) (messages []string) {
	// That library takes a message that the stream's end cuts short for a whole one.
	s.sends = io.MultiReader(s.sends, iotest.ErrReader(net.ErrClosed))
	ws, err := websocket.Accept(s, upgradeRequest(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer closeNow(ws)
	ws.SetReadLimit(MaxClientFrame)
	for {
		kind, message, err := ws.Read(context.Background())
		if err != nil || kind != websocket.MessageBinary {
			return messages
		}
		messages = append(messages, string(message))
	}
}

const (
	wholeBinary   = 0x82
	maskedBit     = 0x80
	shortHeader   = 6
	normalClosure = "\x88\x02\x03\xe8"
)

// masked returns a client's frame with a short payload.
func masked(first byte, payload string) []byte {
	frame := append([]byte{first, maskedBit | byte(len(payload)), 1, 2, 3, 4}, payload...)
	for i := range len(payload) {
		frame[shortHeader+i] ^= byte(1 + i%4)
	}
	return frame
}

var (
	// everyShape has messages that are whole, empty, in fragments around a ping, and with a longer header.
	everyShape = slices.Concat(
		masked(wholeBinary, "first"), masked(wholeBinary, ""), masked(0x02, "in "), masked(0x89, "ping"), masked(0x80, "parts"),
		[]byte{wholeBinary, maskedBit | 126, 0, 126}, make([]byte, 4+126), masked(0x8a, "pong"), masked(wholeBinary, "after"),
		masked(wholeBinary, "last"))
	peerCloses = masked(0x88, "\x03\xe8")
)

func TestFramesOfEveryShapeArriveInPiecesOfOneByte(t *testing.T) {
	want := []string{"first", "", "in parts", string(make([]byte, 126)), "after", "last"}
	for early := range 12 {
		s := &script{sends: iotest.OneByteReader(bytes.NewReader(slices.Concat(everyShape, peerCloses))), early: early}
		if got, cause := s.play(t, func(*serverWS) {}); !slices.Equal(got, want) || !errors.Is(cause, ErrPeerClosed) {
			t.Errorf("with %d early bytes: %q, then %v", early, got, cause)
		}
		if want := "\x8a\x04ping" + normalClosure; s.heard.String() != want {
			t.Errorf("with %d early bytes, the client heard %q", early, s.heard.String())
		}
	}
}

func TestAClosingServerSendsOneCloseFrameAndNothingAfter(t *testing.T) {
	s := &script{sends: bytes.NewReader(slices.Concat(masked(wholeBinary, "hello"), masked(wholeBinary, "unread"), peerCloses))}
	got, cause := s.play(t, func(conn *serverWS) {
		conn.SendReliable([]byte("bye"))
		conn.Close()
		conn.SendReliable([]byte("too late"))
	})
	if want := "\x82\x03bye" + normalClosure; len(got) != 1 || !errors.Is(cause, ErrClosed) || s.heard.String() != want {
		t.Errorf("received %q, ended with %v, and the client heard %q", got, cause, s.heard.String())
	}
}

// The clients' library is the judge of what a client's bytes mean, however they are cut into pieces.
func FuzzWebSocketFrames(f *testing.F) {
	f.Add(slices.Concat(everyShape, peerCloses))
	f.Add([]byte("\x82\x08unmasked"))
	f.Add(masked(0x81, "text"))
	f.Add(masked(0xc2, "compressed"))
	f.Add(masked(wholeBinary, "cut short")[:9])
	f.Fuzz(func(t *testing.T, sent []byte) {
		want := (&script{sends: bytes.NewReader(sent)}).judge(t)
		for _, sends := range []io.Reader{bytes.NewReader(sent), iotest.OneByteReader(bytes.NewReader(sent))} {
			if got, cause := (&script{sends: sends}).play(t, func(*serverWS) {}); !slices.Equal(got, want) {
				t.Errorf("received %q, then %v; the library gives %q", got, cause, want)
			}
		}
	})
}
