package transport

import "golang.org/x/sys/unix"

// send writes what the kernel takes at once.
func send(fd uintptr, b []byte) int {
	n, _ := unix.SendmsgN(int(fd), b, nil, nil, unix.MSG_DONTWAIT)
	return n
}
