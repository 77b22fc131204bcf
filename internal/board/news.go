package board

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

const (
	// RepeatEvery is how often a server repeats all its rooms, since news may be lost. One that has not been heard of
	// for forgetAfter is dropped.
	RepeatEvery = 3 * time.Second
	forgetAfter = 10 * time.Second
)

// An otherRoom is another server's.
type otherRoom struct {
	Room
	heardAt clock.Instant
}

// News is what one server tells the others of a room. It has no bytes of a codec, since they may run another release.
type News struct {
	Name string `json:"name"`
	// Gone says that the room is private or closed. Nothing else is then set.
	Gone       bool            `json:"gone,omitempty"`
	Players    int             `json:"players,omitempty"`
	Seats      int             `json:"seats,omitempty"`
	Spectators int             `json:"spectators,omitempty"`
	Listing    json.RawMessage `json:"listing,omitempty"`
	Params     string          `json:"params,omitempty"`
	Vacancy    *VacancyNews    `json:"vacancy,omitempty"`
}

// VacancyNews is a [Vacancy] that is on no server's clock.
type VacancyNews struct {
	Queue    string        `json:"queue"`
	Free     []int         `json:"free"`
	Rating   float64       `json:"rating"`
	Waited   time.Duration `json:"waited"`
	Departed []Holder      `json:"departed,omitempty"`
}

// KeepNews has the board collect its changes from now on, and call wake at each. That must not block.
func (b *Board) KeepNews(wake func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.changed = map[string]bool{}
	b.wake = wake
}

// TakeNews returns what has changed of this server's rooms since the last call. With all, it adds those that have not.
func (b *Board) TakeNews(all bool) (news []News) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for name, e := range b.entries {
		if all && e.isPublic() {
			b.changed[name] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(b.changed)) {
		if e := b.entries[name]; e != nil && e.isPublic() {
			news = append(news, newsOf(&e.room, b.now()))
		} else {
			news = append(news, News{Name: name, Gone: true})
		}
	}
	clear(b.changed)
	return news
}

func newsOf(r *Room, now clock.Instant) News {
	n := News{Name: r.Name, Players: r.Players, Seats: r.Seats, Spectators: r.Spectators, Params: r.Params}
	if r.Listing != nil {
		n.Listing = json.RawMessage(r.Listing.JSON)
	}
	if v := r.Vacancy; v != nil {
		n.Vacancy = &VacancyNews{Queue: v.Queue, Free: v.Free, Rating: v.Rating, Waited: now.Sub(v.Since), Departed: v.Departed}
	}
	return n
}

// Hear takes in another server's news. A listing that this release cannot read counts as none.
func (b *Board) Hear(server string, news []News) {
	now := b.now()
	for _, n := range news {
		room := Room{Name: n.Name, Players: n.Players, Seats: n.Seats, Spectators: n.Spectators, Params: n.Params, Server: server}
		if n.Listing != nil && b.listing != nil {
			room.Listing, _ = b.listing.ParseJSON(string(n.Listing))
		}
		if v := n.Vacancy; v != nil {
			room.Vacancy = &Vacancy{Queue: v.Queue, Free: v.Free, Rating: v.Rating, Since: now.Add(-v.Waited), Departed: v.Departed}
		}
		b.setOther(room, now)
	}
	b.version.Add(1)
}

func (b *Board) setOther(room Room, now clock.Instant) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch old := b.others[room.Name]; {
	case room.Listing != nil || room.Vacancy != nil:
		b.others[room.Name] = &otherRoom{Room: room, heardAt: now}
	case old != nil && old.Server == room.Server:
		delete(b.others, room.Name)
	}
}

// NoteFull takes another server's room to have no seat, until there is news of it.
func (b *Board) NoteFull(name string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if other := b.others[name]; other != nil {
		other.Players = max(other.Players, other.Seats)
		other.Vacancy = nil
		b.version.Add(1)
	}
}

// ForgetSilent drops the other servers' rooms that have not been heard of lately.
func (b *Board) ForgetSilent() {
	b.mu.Lock()
	defer b.mu.Unlock()
	before := len(b.others)
	maps.DeleteFunc(b.others, func(_ string, other *otherRoom) bool { return b.now().Sub(other.heardAt) >= forgetAfter })
	if len(b.others) < before {
		b.version.Add(1)
	}
}
