package transport

import (
	"errors"
	"net"
	"os"
	"testing"
	"time"

	"golang.org/x/net/ipv4"
)

func listenUDP(t *testing.T, host string) *net.UDPConn {
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.ParseIP(host)})
	if err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(patience))
	return conn
}

// quietAndBusy runs test on a socket in each of its two ways of reading.
func quietAndBusy(t *testing.T, host string, test func(*testing.T, *udpSocket)) {
	for name, isBusy := range map[string]bool{"quiet": false, "busy": true} {
		t.Run(host+" "+name, func(t *testing.T) {
			s := must(takeUDP(listenUDP(t, host))).(*udpSocket)
			t.Cleanup(func() { _ = s.Close() })
			s.pace = readPace{isBusy: isBusy, since: time.Now().Add(time.Hour)}
			test(t, s)
		})
	}
}

type udpRead struct {
	ipv4.Message
	err error
}

func startRead(s *udpSocket) <-chan udpRead {
	result := make(chan udpRead, 1)
	go func() {
		batch := []ipv4.Message{{Buffers: [][]byte{make([]byte, 16)}}, {Buffers: [][]byte{make([]byte, 16)}}}
		_, err := s.ReadBatch(batch, 0)
		result <- udpRead{batch[0], err}
	}()
	return result
}

func TestTheUDPSocketAnswersEachSenderInEitherFamily(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "::1"} {
		quietAndBusy(t, host, func(t *testing.T, server *udpSocket) {
			for _, peer := range []*net.UDPConn{listenUDP(t, host), listenUDP(t, host)} {
				reading := startRead(server)
				_, _ = peer.WriteTo([]byte("ping"), server.LocalAddr())
				got := within(t, reading)
				if string(got.Buffers[0][:got.N]) != "ping" || got.Addr.String() != peer.LocalAddr().String() {
					t.Fatalf("read %+v", got)
				}
				if _, _, err := server.WriteMsgUDP([]byte("pong"), nil, got.Addr.(*net.UDPAddr)); err != nil {
					t.Fatal(err)
				}
				answer := make([]byte, 16)
				if n, err := peer.Read(answer); string(answer[:n]) != "pong" {
					t.Fatalf("got %q, %v", answer[:n], err)
				}
			}
		})
	}
}

func TestAWildcardUDPSocketAnswersAnIPv4Sender(t *testing.T) {
	server := must(takeUDP(listenUDP(t, "::"))).(*udpSocket)
	defer server.Close()
	peer := listenUDP(t, "127.0.0.1")
	reading := startRead(server)
	_, _ = peer.WriteTo([]byte("ping"), &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1), Port: server.LocalAddr().(*net.UDPAddr).Port})
	_, _, err := server.WriteMsgUDP([]byte("pong"), nil, within(t, reading).Addr.(*net.UDPAddr))
	answer := make([]byte, 16)
	if n, _ := peer.Read(answer); string(answer[:n]) != "pong" {
		t.Errorf("got %q, %v", answer[:n], err)
	}
}

func TestADeadlineOrACloseEndsAReadOfTheUDPSocket(t *testing.T) {
	quietAndBusy(t, "127.0.0.1", func(t *testing.T, s *udpSocket) {
		reading := startRead(s)
		_ = s.SetReadDeadline(time.Now())
		if err := within(t, reading).err; !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("after the deadline: %v", err)
		}
		_ = s.SetReadDeadline(time.Time{})
		reading = startRead(s)
		_ = s.Close()
		if err := within(t, reading).err; err == nil {
			t.Error("a closed socket was read")
		}
	})
}

func TestOnlyABusySocketIsReadAtAPace(t *testing.T) {
	now := time.Unix(1, 0)
	var pace readPace
	for _, c := range []struct {
		perSecond int
		want      bool
	}{{60, false}, {5000, true}, {500, false}, {1500, true}, {0, false}} {
		const steps = 20
		for range steps {
			now = now.Add(time.Second / steps)
			pace.count(now, c.perSecond/steps)
		}
		if pace.isBusy != c.want {
			t.Errorf("at %d packets a second, busy is %v", c.perSecond, pace.isBusy)
		}
	}
}
