package dev

import "syscall"

// dieWithParent ends a program even if this one is killed outright.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGTERM }
