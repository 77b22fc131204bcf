package compat

import (
	"encoding/json"
	"flag"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/netsim"
)

var record = flag.String("record", "", "record a session of the present client to this new file")

// A packet is one line of a recording.
type packet struct {
	At    time.Duration `json:"at_ns"`
	Up    bool          `json:"up"`
	Bytes []byte        `json:"bytes"`
}

func TestRecord(t *testing.T) {
	if *record == "" {
		t.Skip("no -record")
	}
	file, err := os.OpenFile(*record, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
	check(t, err)
	defer file.Close()
	var w *netsim.World
	w, err = netsim.New(rules, netsim.Options{OnPacket: func(p netsim.Packet) {
		check(t, json.NewEncoder(file).Encode(packet{w.Elapsed(), p.Up, slices.Clone(p.Bytes)}))
	}})
	check(t, err)
	// With no delay, each packet arrives when it is sent.
	c := w.Join("", netsim.Link{})
	r := c.Replica()
	w.Run(time.Second)
	check(t, stick.Set(r, Stick{DX: 1, Aim: -2.5, Fire: true}))
	check(t, wave.Send(r, Word{"hi"}))
	name.Send(r, Word{"Åda"}, nil)
	w.Run(time.Second)
	c.Link.Reset()
	name.Send(r, Word{" L."}, nil)
	w.Run(time.Second)
	c.Link.Set(netsim.Link{DownLoss: 1})
	w.Run(40 * time.Millisecond)
	c.Link.Set(netsim.Link{})
	w.Run(time.Second)
	c.Close()
	w.Run(time.Second)
}
