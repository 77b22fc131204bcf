//go:build linux

package main

import (
	"runtime"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tactus-netcode/tactus/bench/internal/probe"
)

// loop runs the zones' ticks for ever, spread evenly over the interval. Its calls are raw, so that Go's scheduler
// hears of none of them.
func loop(zones [][]int, message []byte, count int, ticks *probe.Probe) {
	watches := make([]func(uint64), len(zones))
	for i := range zones {
		watches[i] = ticks.Watch(strconv.Itoa(i))
	}
	input := make([]byte, 4096)
	start := probe.Now()
	for tick := uint64(1); ; tick++ {
		for i, sockets := range zones {
			phase := float64(i) / float64(len(zones))
			sleepUntil(start + 1000*(float64(tick)+phase)/probe.Rate)
			watches[i](tick)
			for _, socket := range sockets {
				transfer(unix.SYS_RECVFROM, socket, input)
			}
			for _, socket := range sockets {
				for range count {
					transfer(unix.SYS_SENDTO, socket, message)
				}
			}
			// The probe answers the harness on this thread too.
			runtime.Gosched()
		}
	}
}

// sleepUntil takes a time of [probe.Now].
func sleepUntil(ms float64) {
	due := unix.NsecToTimespec(int64(ms * 1e6))
	for errno := unix.EINTR; errno == unix.EINTR; {
		_, _, errno = unix.RawSyscall6(unix.SYS_CLOCK_NANOSLEEP, unix.CLOCK_MONOTONIC, unix.TIMER_ABSTIME, uintptr(unsafe.Pointer(&due)), 0, 0, 0)
	}
}

// transfer reads or writes once, without blocking. It ignores errors, since the harness checks what each client received.
func transfer(call uintptr, socket int, b []byte) {
	_, _, _ = unix.RawSyscall6(call, uintptr(socket), uintptr(unsafe.Pointer(&b[0])), uintptr(len(b)), unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL, 0, 0)
}
