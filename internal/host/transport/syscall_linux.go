package transport

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// With MSG_DONTWAIT these calls cannot block, whatever the socket's mode. So they need not tell the scheduler, which in a server
// that is idle between ticks would wake the runtime's monitor thread.

// recvmsg is unix.Recvmsg, without its allocations.
func recvmsg(fd uintptr, header *unix.Msghdr) (int, unix.Errno) {
	for {
		n, _, errno := unix.RawSyscall(unix.SYS_RECVMSG, fd, uintptr(unsafe.Pointer(header)), unix.MSG_DONTWAIT)
		if errno != unix.EINTR {
			return int(n), errno
		}
	}
}

// send writes what the kernel takes at once. Linux looks at maxUnsent only when it starts a segment, and without MSG_EOR would
// add up to 64 KiB to an unsent one.
func send(fd uintptr, b []byte) int {
	const flags = unix.MSG_DONTWAIT | unix.MSG_EOR | unix.MSG_NOSIGNAL
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, fd, uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b)), flags, 0, 0)
	if errno != 0 {
		return 0
	}
	return int(n)
}
