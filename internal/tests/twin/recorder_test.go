package twin

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/clock"
	declared "github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/handle"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/replica"
	"github.com/tactus-netcode/tactus/stats"
)

// A recorder writes a line for each call of a replica: the milliseconds since the last, whether the connection was
// congested, the call, and then everything that the replica did.
type recorder struct {
	game *declared.Game
	cast *cast
	core *replica.Replica
	// wish is that of the next replica.
	wish replica.Wish
	// loads counts the replicas. It is the nonce of the newest, whose client ID is one more.
	loads uint64

	local, last clock.Instant
	congested   bool
	notes       []any
	lines       bytes.Buffer
	// seen counts the notes by their first word, and by the cause of a change.
	seen map[string]int
}

// A cast is what a recorder must know of one game.
type cast struct {
	name string
	// listen notes the game's own callbacks.
	listen func(*recorder)
	// view returns all that a frame has drawn.
	view func(*tactus.Replica) []any
}

func (c *recorder) replica() *tactus.Replica { return handle.Cast[tactus.Replica](c.core) }

func (c *recorder) call(f func(), call ...any) {
	f()
	c.core.Dispatch(c.local)
	line := append([]any{plain(c.local.Sub(c.last)), c.congested, call}, c.notes...)
	if err := json.NewEncoder(&c.lines).Encode(line); err != nil {
		panic(err)
	}
	c.last = c.local
	c.notes = nil
}

func (c *recorder) note(what string, details ...any) {
	if c.seen == nil {
		c.seen = map[string]int{}
	}
	c.seen[what]++
	c.notes = append(c.notes, append([]any{what}, plain(details).([]any)...))
}

// noteFirst puts a note before the others of its call, which is where the recording has arrivals.
func (c *recorder) noteFirst(what string, details ...any) {
	earlier := c.notes
	c.notes = nil
	c.note(what, details...)
	c.notes = append(c.notes, earlier...)
}

// load starts a replica, which notes every callback.
func (c *recorder) load(saved []byte) {
	c.loads++
	c.core, _ = replica.New(replica.Options{Game: c.game, URL: "url", Wish: c.wish, Saved: saved, ChoosesTransport: true, Nonce: c.loads}, c.local)
	r := c.replica()
	r.OnStatus(func(s tactus.Status) {
		if s == tactus.Closed {
			c.noteView()
		}
		c.note("status", s)
	})
	r.OnEnter(func() { c.note("enter") })
	r.OnLoaded(func() { c.note("loaded") })
	r.OnMissed(func() { c.note("missed") })
	r.OnOutdated(func() { c.note("outdated") })
	r.OnSnapshot(func(s stats.Snapshot) { c.note("snapshot", s.ID, s.Repaired) })
	r.OnArrival(func(s stats.Snapshot) { c.noteFirst("arrival", s.ID) })
	c.cast.listen(c)
	built := map[string]any{"schemaHash": c.game.Hash(), "declarations": c.game.Fingerprints().Texts(), "stepsHash": c.game.StepsHash()}
	maps.Copy(built, pageOptions(c.wish))
	c.call(func() {}, "load", saved, built, c.loads+1, plain(c.local), c.cast.name)
}

// pageOptions returns the options with which a page asks for the same.
func pageOptions(w replica.Wish) map[string]any {
	options := map[string]any{"room": w.Room, "quickMatch": w.QuickMatch, "browse": w.Browse, "spectate": w.Spectate}
	if w.QueueZone != "" {
		options["queue"] = strings.TrimPrefix(w.QueueZone, protocol.QueueZone(""))
		options["party"] = map[string]any{"code": w.Party, "size": w.PartySize}
	}
	for name, data := range map[string]protocol.Data{"joinData": w.JoinData, "params": w.Params, "filter": w.Filter} {
		if data.JSON != "" {
			options[name] = json.RawMessage(data.JSON)
		}
	}
	return options
}

func (c *recorder) noteOutcome(reply Note, err error) {
	if err != nil {
		c.note("failed", err.Error(), errors.Is(err, tactus.ErrRefused), errors.Is(err, tactus.ErrOutcomeUnknown))
	} else {
		c.note("reply", reply)
	}
}

func changes[T any](c *recorder, kind string) func(tactus.Change, T) {
	return func(change tactus.Change, entity T) { c.note(string(change.Why), kind, change.ID, change.Was, entity) }
}

func corrections(c *recorder, kind string) func(tactus.ID, float64) {
	return func(id tactus.ID, size float64) { c.note("corrected", kind, id, size) }
}

func (c *recorder) frame() {
	c.call(func() {
		c.core.Frame(c.local)
		c.noteView()
	}, "frame")
}

func (c *recorder) noteView() {
	r := c.replica()
	if render, ok := r.RenderTime(); ok {
		predicted, _ := r.PredictedTime()
		c.note("drawn", append([]any{render, predicted, r.Entity()}, c.cast.view(r)...)...)
	}
}

func view[T any](r *tactus.Replica, kind *tactus.Kind[T]) (all []any) {
	for id, entity := range kind.View(r) {
		all = append(all, id, entity)
	}
	return all
}

func (c *recorder) readings() {
	c.call(func() {
		c.core.Dispatch(c.local)
		wall, _ := c.replica().Wall()
		c.note("readings", wall, c.core.Zone(), c.core.PlayerID(), c.core.Deadline())
		var kindBytes []uint64
		for _, kind := range c.game.Kinds() {
			kindBytes = append(kindBytes, c.core.KindBytes(kind))
		}
		c.note("bytes", kindBytes)
		readings := named(reflect.ValueOf(c.core.Stats())).(map[string]any)
		delete(readings, "droppedcapturelines") // the driver's, not the replica's
		c.notes = append(c.notes, []any{"stats", readings})
	}, "readings")
}

// plain turns a struct into the list of its fields, and times into milliseconds. It keeps three decimals.
func plain(value any) any {
	switch v := reflect.ValueOf(value); value.(type) {
	case []byte:
		return slices.Clone(v.Bytes())
	case time.Duration, clock.NetworkTime, clock.Instant:
		if v.Int() == math.MaxInt64 {
			return nil
		}
		return plain(float64(v.Int()) / 1e6)
	case float32, float64:
		return math.Round(v.Float()*1e3)/1e3 + 0
	default:
		list := []any{}
		switch v.Kind() {
		case reflect.Struct:
			for i := range v.NumField() {
				list = append(list, plain(v.Field(i).Interface()))
			}
		case reflect.Slice:
			for i := range v.Len() {
				list = append(list, plain(v.Index(i).Interface()))
			}
		default:
			return value
		}
		return list
	}
}

// named is plain with the fields' names, in lower case.
func named(v reflect.Value) any {
	if v.Kind() != reflect.Struct {
		return plain(v.Interface())
	}
	fields := map[string]any{}
	for i := range v.NumField() {
		fields[strings.ToLower(v.Type().Field(i).Name)] = named(v.Field(i))
	}
	return fields
}
