package save

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/clock"
)

const (
	day                     = 24 * time.Hour
	monday clock.WallMillis = 1772442000000
)

func acceptAny(Candidate) error { return nil }

// The fixture is never regenerated: every release must open it.
func fixture(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/format1.save")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func seal(body []byte) []byte {
	return binary.LittleEndian.AppendUint32(bytes.Clone(body), crc32.Checksum(body, castagnoli))
}

func TestOpensFormat1(t *testing.T) {
	want := Contents{SavedAt: monday, Timeline: Timeline{Elapsed: 90 * time.Minute, Updates: 162000}, Game: []byte("turnips\x00\xff")}
	if got, err := Decode(fixture(t)); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if got := want.Timeline.Save(monday, want.Game); !bytes.Equal(got, fixture(t)) {
		t.Errorf("wrote %x", got)
	}
}

func TestAbsence(t *testing.T) {
	for name, c := range map[string]struct {
		saved, now clock.WallMillis
		want       time.Duration
	}{
		"a millisecond":        {monday, monday + 1, time.Millisecond},
		"over an update's cap": {monday, monday.Add(3 * day), 3 * day},
		"just under the cap":   {monday, monday.Add(7*day) - 1, 7*day - time.Millisecond},
		"a century ahead":      {monday, monday.Add(36500 * day), 7 * day},
		"the end of time":      {1, math.MaxUint64, 7 * day},
		"no time":              {monday, monday, 0},
		"a year back":          {monday, monday.Add(-365 * day), 0},
		"saved at the end":     {math.MaxUint64, monday, 0},
		"no clock at save":     {0, monday, 0},
		"no clock at load":     {monday, 0, 0},
		"no clock":             {0, 0, 0},
	} {
		saved := Timeline{Elapsed: time.Hour, Updates: 5}
		var (
			live Timeline
			told []time.Duration
		)
		err := live.Load(saved.Save(c.saved, nil), c.now, func(c Candidate) error {
			told = append(told, c.Absence)
			return nil
		})
		if err != nil || len(told) != 1 || told[0] != c.want || live != (Timeline{Elapsed: time.Hour + c.want, Updates: 5}) {
			t.Errorf("%s: told %v, want %v; %+v, %v", name, told, c.want, live, err)
		}
	}
}

func TestAbsenceIsCreditedOnce(t *testing.T) {
	var live Timeline
	data, now := live.Save(monday, nil), monday.Add(time.Hour)
	for range 3 {
		if err := live.Load(data, now, acceptAny); err != nil || live.Elapsed != time.Hour {
			t.Fatalf("%+v, %v", live, err)
		}
		data = live.Save(now, nil)
	}
}

func TestRefusedCandidateChangesNothing(t *testing.T) {
	live, data, invalid := Timeline{Elapsed: 1, Updates: 1}, fixture(t), errors.New("invalid world")
	err := live.Load(data, monday.Add(day), func(c Candidate) error {
		clear(c.Game)
		return invalid
	})
	if !errors.Is(err, invalid) || live != (Timeline{Elapsed: 1, Updates: 1}) || !bytes.Equal(data, fixture(t)) {
		t.Errorf("%+v, %v, %x", live, err, data)
	}
}

func TestUpdateCoversAtMostADay(t *testing.T) {
	var live Timeline
	for dt, want := range map[time.Duration]error{0: nil, day: nil, day + 1: ErrBadUpdate, -1: ErrBadUpdate} {
		if err := live.Update(dt); !errors.Is(err, want) {
			t.Errorf("Update(%v) = %v", dt, err)
		}
	}
	if live != (Timeline{Elapsed: day, Updates: 2}) {
		t.Errorf("%+v", live)
	}
}

func TestTimelineSaturates(t *testing.T) {
	live := Timeline{Elapsed: math.MaxInt64 - 1, Updates: math.MaxUint64}
	err := errors.Join(live.Load(live.Save(1, nil), monday, acceptAny), live.Update(day))
	if err != nil || live != (Timeline{Elapsed: math.MaxInt64, Updates: math.MaxUint64}) {
		t.Errorf("%+v, %v", live, err)
	}
}

func TestEachTruncationAndChangedByteIsDamage(t *testing.T) {
	good := fixture(t)
	bad := [][]byte{append(bytes.Clone(good), 0)}
	for at := range good {
		bad = append(bad, good[:at])
		if at < len(good)-trailerSize {
			bad = append(bad, seal(good[:at]))
		}
		for flip := 1; flip < 256; flip++ {
			data := bytes.Clone(good)
			data[at] ^= byte(flip)
			bad = append(bad, data)
		}
	}
	for _, data := range bad {
		var live Timeline
		if err := live.Load(data, monday, acceptAny); !errors.Is(err, ErrDamaged) || live != (Timeline{}) {
			t.Fatalf("%x: %+v, %v", data, live, err)
		}
	}
}

func TestNewerFormatIsNotCalledDamage(t *testing.T) {
	_, err := Decode(seal([]byte(magic + "\x02\x00\x00\x00anything")))
	if !errors.Is(err, ErrNewerFormat) || !strings.Contains(err.Error(), "format 2") {
		t.Errorf("got %v", err)
	}
}

func FuzzLoad(f *testing.F) {
	good := fixture(f)
	f.Add(good[:len(good)-trailerSize], uint64(monday))
	f.Fuzz(func(t *testing.T, body []byte, now uint64) {
		data := seal(body)
		saved, err := Decode(data)
		if err != nil {
			return
		}
		if !bytes.Equal(encode(saved), data) {
			t.Fatal("two encodings of one save")
		}
		var live Timeline
		err = live.Load(data, clock.WallMillis(now), acceptAny)
		if gain := live.Elapsed - saved.Timeline.Elapsed; err != nil || gain < 0 || gain > MaxAbsence {
			t.Fatalf("gained %v, %v", gain, err)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	var live Timeline
	data := live.Save(monday, make([]byte, 500_000))
	for _, away := range []time.Duration{time.Second, MaxAbsence} {
		b.Run(fmt.Sprint("after-", away), func(b *testing.B) {
			for b.Loop() {
				if err := live.Load(data, monday.Add(away), acceptAny); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
