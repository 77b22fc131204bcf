//go:build linux

package main

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

// A listener gives each client a connected socket of its own. Package net would put those in Go's poller.
type listener struct {
	udp    bool
	socket int
	local  *unix.SockaddrInet4
}

func listen(udp bool) (l *listener, err error) {
	l = &listener{udp: udp, local: &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}}
	l.socket, err = l.bind()
	if err != nil {
		return nil, err
	}
	bound, err := unix.Getsockname(l.socket)
	if err != nil {
		return nil, err
	}
	l.local = bound.(*unix.SockaddrInet4)
	if udp {
		return l, nil
	}
	return l, unix.Listen(l.socket, unix.SOMAXCONN)
}

func (l *listener) addr() string { return fmt.Sprintf("127.0.0.1:%d", l.local.Port) }

// bind opens a socket on the listener's address, which on UDP all the clients' sockets share.
func (l *listener) bind() (socket int, err error) {
	kind := unix.SOCK_STREAM
	if l.udp {
		kind = unix.SOCK_DGRAM
	}
	socket, err = unix.Socket(unix.AF_INET, kind, 0)
	if err != nil {
		return 0, err
	}
	return socket, errors.Join(unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1), unix.Bind(socket, l.local))
}

// accept waits for the next client, and tells it that it has joined.
func (l *listener) accept() (socket int, err error) {
	if l.udp {
		socket, err = l.acceptUDP()
	} else {
		socket, err = l.acceptTCP()
	}
	if err != nil {
		return 0, err
	}
	_, err = unix.Write(socket, []byte{0})
	return socket, err
}

func (l *listener) acceptTCP() (socket int, err error) {
	socket, _, err = unix.Accept(l.socket)
	if err != nil {
		return 0, err
	}
	return socket, unix.SetsockoptInt(socket, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1)
}

func (l *listener) acceptUDP() (socket int, err error) {
	_, client, err := unix.Recvfrom(l.socket, make([]byte, 1), 0)
	if err != nil {
		return 0, err
	}
	socket, err = l.bind()
	if err != nil {
		return 0, err
	}
	return socket, unix.Connect(socket, client)
}
