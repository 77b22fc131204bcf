//go:build unix && !linux

package dev

import "syscall"

// dieWithParent does nothing, since only Linux can do it.
func dieWithParent(*syscall.SysProcAttr) {}
