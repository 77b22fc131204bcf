package sim

import (
	"bufio"
	"io"
	"strconv"

	"github.com/tactus-netcode/tactus/internal/handle"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/netsim"
)

// writeFrames writes a row of CSV for each of a client's frames. Before the first snapshot the render and newest times
// are empty. While a client rejoins after a long outage, they keep their last values, as its screen would.
func writeFrames(w *netsim.World, c *netsim.Client, to io.Writer) (flush func() error) {
	// A bufio.Writer keeps its first error for Flush.
	out := bufio.NewWriter(to)
	_, _ = out.WriteString("true_ms,render_ms,newest_ms\n")
	var row, drawn []byte
	cell := func(b []byte, t clock.NetworkTime) []byte { return strconv.AppendFloat(b, millis(t), 'f', 3, 64) }
	drawn = append(drawn, ',')
	c.OnFrame(func(r *tactus.Replica) {
		if render, ok := r.RenderTime(); ok {
			newest, _ := handle.Cast[replica.Replica](r).NewestTime()
			drawn = cell(append(cell(drawn[:0], render), ','), newest)
		}
		row = append(cell(row[:0], clock.NetworkTime(w.Elapsed())), ',')
		row = append(append(row, drawn...), '\n')
		_, _ = out.Write(row)
	})
	return out.Flush
}
