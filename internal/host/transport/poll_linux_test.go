package transport

import (
	"bytes"
	"errors"
	"net"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tactus-netcode/tactus/internal/tests/await"
)

// everyPolledPath runs test on a connection that is served, and left for Poll.
func everyPolledPath(t *testing.T, test func(t *testing.T, client Conn, server *serverWS, in inbox)) {
	for name, s := range map[string]setup{"ws": {kind: WebSocket, noUDP: true}, "wss": {kind: WebSocket, noUDP: true, secure: true}} {
		t.Run(name, func(t *testing.T) {
			client, accepted := pair(t, s)
			server := accepted.(*serverWS)
			serve(client)
			in := serve(server)
			client.SendReliable([]byte("hello"))
			within(t, in.messages)
			// Serve is then done with its reads.
			server.reading.Lock()
			isPolled := server.SetPolled(true)
			server.reading.Unlock()
			if !isPolled {
				t.Fatal("it cannot be polled")
			}
			test(t, client, server, in)
		})
	}
}

func (c *serverWS) control(f func(fd int)) {
	_ = must(c.socket.Conn.(*net.TCPConn).SyscallConn()).Control(func(fd uintptr) { f(int(fd)) })
}

func TestAPollGetsWhatHasWaitedAndSinceWhen(t *testing.T) {
	everyPolledPath(t, func(t *testing.T, client Conn, server *serverWS, in inbox) {
		// The kernel takes a moment to begin its stamps, for the first socket that asks.
		await.Until(t, "a poll gets a message that has waited", func() (hasWaited bool) {
			before := time.Now()
			client.SendDatagram([]byte("input"))
			await.Until(t, "it has come", func() (hasCome bool) {
				server.control(func(fd int) { hasCome = must(unix.IoctlGetInt(fd, unix.SIOCINQ)) > 0 })
				return hasCome || len(in.messages) > 0
			})
			server.Poll(func(b []byte, waited time.Duration) {
				if string(b) != "input" || waited > time.Since(before) {
					t.Errorf("%q has waited %v of %v", b, waited, time.Since(before))
				}
				hasWaited = waited > 0
			})
			return hasWaited
		})
	})
}

func TestServeStillHearsOfAPolledConnectionsLargeMessagesAndItsEnd(t *testing.T) {
	everyPolledPath(t, func(t *testing.T, client Conn, _ *serverWS, in inbox) {
		client.SendReliable(noise(wakeBytes))
		if got := within(t, in.messages).bytes; !bytes.Equal(got, noise(wakeBytes)) {
			t.Errorf("%d bytes have come", len(got))
		}
		client.(*clientWS).abort(ErrClosed)
		if err := within(t, in.ended); errors.Is(err, ErrPeerClosed) {
			t.Error("a connection that was cut has ended in order")
		}
	})
}

func TestWhatWaitsGoesToServeOnceThePollsStop(t *testing.T) {
	everyPolledPath(t, func(t *testing.T, client Conn, server *serverWS, in inbox) {
		client.SendReliable([]byte("late"))
		server.SetPolled(false)
		if got := within(t, in.messages).bytes; string(got) != "late" {
			t.Errorf("got %q", got)
		}
	})
}

func TestAPollThatFindsTheEndHasServeReturn(t *testing.T) {
	everyPolledPath(t, func(t *testing.T, client Conn, server *serverWS, in inbox) {
		client.Close()
		await.Until(t, "Serve has returned", func() bool {
			server.Poll(func([]byte, time.Duration) {})
			return len(in.ended) > 0
		})
		if err := <-in.ended; !errors.Is(err, ErrPeerClosed) {
			t.Errorf("it ended with %v", err)
		}
	})
}

func TestASocketThatTurnsBlockingHoldsUpNeitherAPollNorASend(t *testing.T) {
	client, accepted := pair(t, setup{kind: WebSocket, noUDP: true})
	server := accepted.(*serverWS)
	server.control(func(fd int) { _ = unix.SetNonblock(fd, false) })
	done := make(chan struct{})
	go func() {
		defer close(done)
		server.Poll(func([]byte, time.Duration) {})
		for server.out.size() == 0 {
			server.SendReliable(noise(64 << 10))
		}
	}()
	within(t, done)
	client.(*clientWS).abort(ErrClosed)
}
