// Command echo is the server that the TypeScript transport is tested against. It
// prints its URL, under which /open/ is an ordinary game, /blocked/ one whose UDP is
// swallowed, /apart/ one with UDP on another port number, and /tcp/ one with no UDP.
package main

import (
	"bytes"
	"fmt"
	"log"
	"net"
	"net/http"

	"github.com/tactus-netcode/tactus/internal/host/transport"
)

func main() {
	tcp, udp, err := transport.Listen("127.0.0.1:0", "")
	check(err)
	hole, unreached := listenUDP(), listenUDP()
	defer hole.Close()
	open, blocked := newServer(), newServer()
	check(open.StartUDP(udp, transport.UDPOptions{}))
	check(blocked.StartUDP(unreached, transport.UDPOptions{Public: hole.LocalAddr().String()}))
	apart := newServer()
	check(apart.StartUDP(listenUDP(), transport.UDPOptions{}))

	http.Handle("/open/", open)
	http.Handle("/apart/", apart)
	http.Handle("/blocked/", blocked)
	http.Handle("/tcp/", newServer())
	http.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!doctype html><title>echo</title>")
	})
	fmt.Printf("http://%s\n", tcp.Addr())
	check(http.Serve(tcp, nil))
}

func newServer() *transport.Server {
	s, err := transport.NewServer(transport.ServerOptions{Accept: echo})
	check(err)
	return s
}

// heard holds the last frame and the cause of each ended connection that asked to be remembered.
var heard = make(chan []byte, 16)

func echo(r *http.Request, conn transport.Conn) {
	if r.URL.Query().Has("refuse") {
		conn.SendReliable([]byte("refused"))
		conn.Close()
	}
	var last []byte
	err := conn.Serve(func(b []byte, reliable bool) {
		if !reliable {
			conn.SendDatagram(b)
			return
		}
		last = bytes.Clone(b)
		switch string(b) {
		case "query":
			conn.SendReliable([]byte(r.URL.RawQuery))
		case "recall":
			conn.SendReliable(<-heard)
		case "leave":
			conn.SendReliable(make([]byte, 2<<20))
			conn.SendReliable([]byte("goodbye"))
			conn.Close()
		default:
			conn.SendReliable(b)
		}
	})
	if r.URL.Query().Has("remember") && last != nil {
		heard <- fmt.Appendf(nil, "%s: %v", last, err)
	}
}

func listenUDP() net.PacketConn {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	check(err)
	return conn
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
