package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"github.com/prometheus/procfs"
)

// A process is a child that speaks lines of JSON, as package probe describes.
type process struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *json.Decoder
	// greeting is its first line.
	greeting string
}

func start(ctx context.Context, env []string, program string, args ...string) (p *process, err error) {
	p = &process{cmd: exec.CommandContext(ctx, program, args...)}
	p.cmd.Stderr = os.Stderr
	p.cmd.Env = append(os.Environ(), env...)
	p.in, err = p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	p.out = json.NewDecoder(out)
	if err := p.out.Decode(&p.greeting); err != nil {
		p.stop()
		return nil, fmt.Errorf("%s did not start: %w", p.cmd, err)
	}
	return p, nil
}

func (p *process) ask(answer any) error {
	_, err := fmt.Fprintln(p.in)
	if err == nil {
		err = p.out.Decode(answer)
	}
	if err != nil {
		return fmt.Errorf("%s did not answer: %w", p.cmd, err)
	}
	return nil
}

func (p *process) stop() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

// A usage is the kernel's account of a process, over all of its threads.
type usage struct {
	at      time.Time
	cpu     time.Duration // user and system
	wakeUps uint64        // times that a thread went to sleep by itself
	peakRSS uint64
}

func usageOf(pid int) (u usage, err error) {
	threads, err := procfs.AllThreads(pid)
	if err != nil {
		return u, err
	}
	u.at = time.Now()
	for _, thread := range threads {
		run, err := thread.Schedstat()
		if err != nil {
			return u, err
		}
		status, err := thread.NewStatus()
		if err != nil {
			return u, err
		}
		u.cpu += time.Duration(run.RunningNanoseconds)
		u.wakeUps += status.VoluntaryCtxtSwitches
		u.peakRSS = status.VmHWM
	}
	return u, nil
}
