//go:build unix

package dev

import (
	"os"
	"os/exec"
	"syscall"
)

// ownGroup puts a program and its children in a process group, so that they can be ended together.
func ownGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
}

// askToStop sends two signals, since the second makes a server skip its wait for matches to end. It still saves. They
// differ because two of one kind may arrive as one.
func askToStop(p *os.Process) {
	// Signal fails only if the process has ended.
	_ = p.Signal(syscall.SIGINT)
	_ = p.Signal(syscall.SIGTERM)
}

func interruptGroup(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGINT) }

func killGroup(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }
