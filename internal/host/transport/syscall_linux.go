package transport

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// callWithoutWaiting makes a sendmsg or a recvmsg, which then cannot block, whatever the socket's mode. So it need not tell the
// scheduler, which in a server that is idle between ticks would wake the runtime's monitor thread. Nor does it allocate, as
// unix.Recvmsg does.
func callWithoutWaiting(call, fd uintptr, header *unix.Msghdr, flags uintptr) (int, unix.Errno) {
	for {
		n, _, errno := unix.RawSyscall(call, fd, uintptr(unsafe.Pointer(header)), flags|unix.MSG_DONTWAIT)
		if errno != unix.EINTR {
			return int(n), errno
		}
	}
}

// send writes what the kernel takes at once. Linux looks at maxUnsent only when it starts a segment, and without MSG_EOR would
// add up to 64 KiB to an unsent one.
func send(fd uintptr, b []byte) int {
	data := unix.Iovec{Base: unsafe.SliceData(b)}
	data.SetLen(len(b))
	n, errno := callWithoutWaiting(unix.SYS_SENDMSG, fd, &unix.Msghdr{Iov: &data, Iovlen: 1}, unix.MSG_EOR|unix.MSG_NOSIGNAL)
	if errno != 0 {
		return 0
	}
	return n
}
