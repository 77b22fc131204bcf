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
	"golang.org/x/sys/unix"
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

// A usage is the kernel's account of a process.
type usage struct {
	at      time.Time
	cpu     time.Duration // user and system, of all its threads, those that have ended included
	peakRSS uint64
}

// cpuClockOf is Linux's clock_getcpuclockid, which is no system call but this sum in the C library.
func cpuClockOf(pid int) int32 {
	const scheduled = 2 // the clock that counts nanoseconds on a processor
	return int32(^pid<<3 | scheduled)
}

func usageOf(pid int) (usage, error) {
	at := time.Now()
	var cpu unix.Timespec
	if err := unix.ClockGettime(cpuClockOf(pid), &cpu); err != nil {
		return usage{}, fmt.Errorf("read the CPU clock of process %d: %w", pid, err)
	}
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return usage{}, err
	}
	status, err := proc.NewStatus()
	return usage{at: at, cpu: time.Duration(cpu.Nano()), peakRSS: status.VmHWM}, err
}
