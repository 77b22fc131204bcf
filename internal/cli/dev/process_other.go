//go:build !unix

package dev

import (
	"os"
	"os/exec"
)

// Windows has no signals to send. Its console gives Ctrl-C to all of these programs by itself.

func ownGroup(*exec.Cmd) {}

func askToStop(p *os.Process) { _ = p.Kill() }

func interruptGroup(p *os.Process) error { return p.Kill() }

func killGroup(p *os.Process) error { return p.Kill() }
