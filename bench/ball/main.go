// Ball plays three-a-side disc football in the simulator, and prints how the ball looks to those who play it: with only
// each player's own disc predicted, and with a world step.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/tactus-netcode/tactus/netsim"
)

func main() {
	seed := flag.Uint64("seed", 1, "that of the first match")
	matches := flag.Int("matches", 1, "how many to play for each row, with the seeds that follow")
	length := flag.Duration("for", 3*time.Minute, "the virtual time of each match, in rounds of 5s")
	flag.Parse()
	if *length < roundLength || *matches < 1 {
		log.Fatalf("-for is %v and -matches is %d, which leaves no round to play", *length, *matches)
	}
	if err := printTable(os.Stdout, *seed, *matches, length.Truncate(roundLength)); err != nil {
		log.Fatal(err)
	}
}

func printTable(w io.Writer, seed uint64, matches int, length time.Duration) error {
	_, _ = fmt.Fprintln(w, "| Prediction | Round trip, ms | Key to ball moving, ms | Depth into the ball, 95th percentile, px "+
		"| Kicks in reach that miss | Ball's corrections over 1 px, a minute | Sum of all its corrections, px a minute | kB/s down |")
	_, _ = fmt.Fprintln(w, "| --- | --- | --- | --- | --- | --- | --- | --- |")
	for _, way := range []struct {
		name string
		setup
	}{
		{"Own disc only", setup{ownOnly: true}},
		{"World step", setup{}},
		{"World step, 3 ticks of input delay", setup{inputDelay: 3}},
	} {
		for _, rtt := range []time.Duration{80 * time.Millisecond, 150 * time.Millisecond} {
			way.seed = seed
			way.link = netsim.Link{RTT: rtt}
			cells, err := measure(way.setup, matches, length)
			if err != nil {
				return err
			}
			_, _ = fmt.Fprintf(w, "| %s | %d | %s |\n", way.name, rtt.Milliseconds(), cells)
		}
	}
	return nil
}

func measure(s setup, matches int, length time.Duration) (cells string, err error) {
	wait, err := keyToBall(s)
	if err != nil {
		return "", err
	}
	t := new(tally)
	for range matches {
		if err := t.play(s, 6, length); err != nil {
			return "", err
		}
		s.seed++
	}
	length *= time.Duration(matches)
	count, _ := t.ballCorrectionsOver(1)
	_, sum := t.ballCorrectionsOver(0)
	corrections := fmt.Sprintf("%.0f | %.0f", float64(count)/length.Minutes(), sum/length.Minutes())
	if s.ownOnly {
		corrections = "Not predicted | Not predicted"
	}
	return fmt.Sprintf("%.0f | %.1f | %.0f%% of %d | %s | %.1f", wait.Seconds()*1000, percentile(t.depths, 0.95),
		100*float64(t.misses)/float64(max(t.kicks, 1)), t.kicks, corrections, float64(t.bytes)/length.Seconds()/1000), nil
}
