package dev

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"strings"
	"time"
)

const (
	// stopTimeout is how long a program has to end once it is asked to. A server may be saving its zones.
	stopTimeout = 10 * time.Second
	// listenTimeout is how long a program has from its start until it listens.
	listenTimeout = time.Minute
	// outputTimeout is how long the output of a program that has ended may be held open by a child of its own.
	outputTimeout = time.Second
)

// A process is a running program. Whatever it starts ends with it.
type process struct {
	cmd  *exec.Cmd
	done chan struct{} // closed once it has ended, and its output has been printed
}

func start(dir string, output *lineWriter, program string, args ...string) (*process, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Stdout = output
	cmd.Stderr = output
	cmd.WaitDelay = outputTimeout
	ownGroup(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd, done: make(chan struct{})}
	go func() {
		defer close(p.done)
		// ProcessState says how it ended.
		_ = cmd.Wait()
		_ = killGroup(cmd.Process)
		output.flush()
	}()
	return p, nil
}

// ended is never ready for a nil process.
func (p *process) ended() <-chan struct{} {
	if p == nil {
		return nil
	}
	return p.done
}

// outcome says how a process that has ended did so, as in "exit status 2".
func (p *process) outcome() string { return p.cmd.ProcessState.String() }

// stop ends the process, if there is one, and waits until it has gone.
func (p *process) stop() {
	if p == nil {
		return
	}
	askToStop(p.cmd.Process)
	select {
	case <-p.done:
	case <-time.After(stopTimeout):
		_ = killGroup(p.cmd.Process)
		<-p.done
	}
}

// awaitListening waits until the process accepts connections at addr.
func (p *process) awaitListening(ctx context.Context, addr string) error {
	timeout := time.After(listenTimeout)
	polls := time.Tick(10 * time.Millisecond)
	for {
		if conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr); err == nil {
			return conn.Close()
		}
		select {
		case <-polls:
		case <-p.done:
			return fmt.Errorf("it ended before it listened (%s)", p.outcome())
		case <-timeout:
			return fmt.Errorf("it did not listen at %s within %v", addr, listenTimeout)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// runTool runs a program to its end and returns its standard output. If it fails, the error is what it printed.
func runTool(ctx context.Context, dir, program string, args ...string) ([]byte, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	cmd.WaitDelay = stopTimeout
	ownGroup(cmd)
	// An interrupt lets npm undo half an installation.
	cmd.Cancel = func() error { return interruptGroup(cmd.Process) }
	err := cmd.Run()
	if cmd.Process != nil {
		_ = killGroup(cmd.Process)
	}
	if said := strings.TrimSpace(stdout.String() + stderr.String()); err != nil && said != "" {
		err = errors.New(said)
	}
	return stdout.Bytes(), err
}
