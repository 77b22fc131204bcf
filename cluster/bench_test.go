//go:build unix

package cluster_test

import (
	"crypto/rand"
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/cluster"
	"github.com/tactus-netcode/tactus/internal/clusterapi"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/internal/tests/freeport"
	"github.com/tactus-netcode/tactus/store"
)

// BenchmarkCosts has one node do each thing that a server asks of it, from one goroutine and from eight, on three
// NATS servers that sync each write. The CPU is that of the three together, with their start.
func BenchmarkCosts(b *testing.B) {
	for _, op := range []struct {
		name    string
		prepare func(b *testing.B, f clusterapi.Cluster, worker int) (once func(i int64) error)
	}{
		{"join", joining}, {"commit-zone-1kB", committing(1<<10, 0)}, {"commit-zone-100kB-50-profiles", committing(100<<10, 50)},
	} {
		for _, workers := range []int{1, 8} {
			b.Run(fmt.Sprint(op.name, "/", workers), func(b *testing.B) {
				servers, url := startNATS(b, true)
				node, err := cluster.Join(b.Context(), cluster.Options{NATS: url, URL: freeport.Addr(), NATSOptions: onlyListed})
				check(b, err)
				f, err := clusterapi.Attach(node, "bench", func() clusterapi.Load { return clusterapi.Load{} })
				check(b, err)
				var works []func(int64) error
				for i := range workers {
					works = append(works, op.prepare(b, f, i))
				}
				var next atomic.Int64
				for b.Loop() {
					var running sync.WaitGroup
					for _, once := range works {
						running.Go(func() {
							if err := once(next.Add(1)); err != nil {
								b.Error(err)
							}
						})
					}
					running.Wait()
				}
				node.Close()
				var cpu time.Duration
				for _, s := range servers {
					_ = s.stop(syscall.SIGKILL)
					cpu += s.cmd.ProcessState.UserTime() + s.cmd.ProcessState.SystemTime()
				}
				b.ReportMetric(float64(next.Load())/b.Elapsed().Seconds(), "done/s")
				b.ReportMetric(cpu.Seconds()*1000/float64(next.Load()), "nats-cpu-ms/done")
			})
		}
	}
}

func take(f clusterapi.Cluster, key string) (release func(), err error) {
	outcome := make(chan error, 2)
	release = f.Acquire(key, keylock.Holder{Granted: func() { outcome <- nil }, Wanted: func() {}, Lost: func(err error) { outcome <- err }})
	return release, <-outcome
}

// joining takes a profile, loads it and gives it up.
func joining(b *testing.B, f clusterapi.Cluster, _ int) func(int64) error {
	return func(i int64) error {
		key := fmt.Sprint("profile/", i)
		release, err := take(f, key)
		defer release()
		if err == nil {
			_, err = f.Store().Load(b.Context(), key)
		}
		return err
	}
}

// committing saves a zone and profiles of 1 kB, in bytes that do not compress.
func committing(size, profiles int) func(*testing.B, clusterapi.Cluster, int) func(int64) error {
	return func(b *testing.B, f clusterapi.Cluster, worker int) func(int64) error {
		writes := []store.Write{{Key: fmt.Sprint("zone/", worker), Value: make([]byte, size)}}
		for i := range profiles {
			writes = append(writes, store.Write{Key: fmt.Sprint("profile/", worker, "/", i), Value: make([]byte, 1<<10)})
		}
		for _, w := range writes {
			_, _ = rand.Read(w.Value)
		}
		release, err := take(f, writes[0].Key)
		check(b, err)
		b.Cleanup(release)
		return func(int64) error {
			err := f.Store().Commit(b.Context(), store.NewCommit(writes...))
			for i := range writes {
				writes[i].Expect++
			}
			return err
		}
	}
}
