package savecodec

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"
)

// A game changes its structs over five releases, retires migrations, and rolls some releases back. Its players and
// zones sit some out, and new ones come.
// Every value that it writes is unique, and the test keeps its own record of where each one belongs.
func TestNoSavedValueIsLostUnlessNamed(t *testing.T) {
	var total tally
	for seed := range uint64(120) {
		d := &designer{Rand: rand.New(rand.NewPCG(seed, 0))}
		g := &madeUpGame{designer: d, t: t, seed: seed, releases: d.releases(5), tally: &total, rows: map[int64]*rowRecord{}}
		saves := make([][]byte, 6)
		for n := range g.releases {
			if n > 0 && g.releases[n].retired > g.releases[n-1].retired {
				g.catchUp(&g.releases[n-1], saves)
			}
			g.discard(saves, d.IntN(len(saves)))
			running := []int{n}
			for n > 0 && d.IntN(3) == 0 {
				running = append(running, n-1, n)
			}
			for _, r := range running {
				for i := range saves {
					g.where = fmt.Sprintf("seed %d, release %d, save %d", seed, r, i)
					if d.IntN(3) > 0 {
						saves[i] = g.session(&g.releases[r], i, saves[i])
					}
				}
			}
		}
	}
	t.Logf("%+v", total)
	if total.refused*4 > total.loaded || total.carrying < 300 || total.migrated < 300 {
		t.Errorf("too little was tried: %+v", total)
	}
	if total.ambiguous*100 > total.loaded {
		t.Errorf("too many saves could be from either side of a migration: %+v", total)
	}
}

type tally struct{ loaded, refused, ambiguous, carrying, migrated int }

// firstValue keeps values apart from keys and IDs in a save's JSON.
const firstValue = 7_000_000

type madeUpGame struct {
	*designer
	t        *testing.T
	seed     uint64
	where    string
	releases []release
	tally    *tally
	rows     map[int64]*rowRecord // by key
	migrated []func()             // what the migrations of a load do to the records, if the load succeeds
}

// A rowRecord is what an entity or a profile should hold.
type rowRecord struct {
	save   int
	newest int              // the newest release that has had it
	values map[string]int64 // by place: "/3/k17/5/" is part 5 of the element with the key 17 in part 3
}

func (r *rowRecord) forget(step string) {
	maps.DeleteFunc(r.values, func(place string, _ int64) bool { return strings.Contains(place, "/"+step+"/") })
}

func (g *madeUpGame) failf(format string, args ...any) {
	g.t.Helper()
	g.t.Fatalf("%s: %s", g.where, fmt.Sprintf(format, args...))
}

// catchUp takes every save through a release, as a game must before it retires a migration.
func (g *madeUpGame) catchUp(r *release, saves [][]byte) {
	for i := range saves {
		g.where = fmt.Sprintf("seed %d, catching up with release %d, save %d", g.seed, r.number, i)
		refused := g.tally.refused
		saves[i] = g.session(r, i, saves[i])
		if g.tally.refused > refused || r.root.absent != "" && i%2 == 1 {
			g.discard(saves, i)
		}
	}
}

// discard deletes a save, so that a later session makes it anew.
func (g *madeUpGame) discard(saves [][]byte, save int) {
	saves[save] = nil
	maps.DeleteFunc(g.rows, func(_ int64, row *rowRecord) bool { return row.save == save })
}

// declare returns a release's type with its chain of migrations, and every struct that a save may be read into.
func (g *madeUpGame) declare(r *release) (*Type, []*part) {
	var chain []Migration
	stages := []*part{&r.root}
	for n := r.retired + 1; n <= r.number; n++ {
		if g.releases[n].moveFrom == 0 {
			continue
		}
		last := n
		for last < r.number && g.releases[last+1].moveFrom == 0 {
			last++
		}
		m := g.migration(&g.releases[n], &g.releases[n-1].root, &g.releases[last].root)
		m.earlier = chain
		chain = []Migration{m}
		stages = append(stages, &g.releases[n-1].root)
	}
	typ, err := Declare(r.root.structType(), chain...)
	if err != nil {
		g.failf("%v", err)
	}
	typ.Rename(r.root.was...)
	return typ, stages
}

func (g *madeUpGame) migration(r *release, from, to *part) Migration {
	m := Migration{from: from.structType(), to: to.structType()}
	m.convert = func(dstAt, oldAt unsafe.Pointer) {
		dst, old := reflect.NewAt(m.to, dstAt).Elem(), reflect.NewAt(m.from, oldAt).Elem()
		unwanted, row := convert(from, to, old, dst), g.rows[old.Field(0).Int()]
		if row.newest >= r.number {
			g.failf("the migration of release %d ran on a row of release %d", r.number, row.newest)
		}
		value, isWanted := old.FieldByName(nameOf(from, r.moveFrom)), nameOf(to, r.moveTo) != ""
		if isWanted {
			dst.FieldByName(nameOf(to, r.moveTo)).Set(value)
		}
		g.migrated = append(g.migrated, func() {
			if moved, ok := row.values[fmt.Sprintf("/%d/", r.moveFrom)]; ok && isWanted {
				row.values[fmt.Sprintf("/%d/", r.moveTo)] = moved
			}
			for _, id := range unwanted {
				row.forget(fmt.Sprint(id))
			}
		})
	}
	return m
}

func nameOf(in *part, id int) string {
	for _, p := range in.saved() {
		if p.id == id {
			return p.name
		}
	}
	return ""
}

// session loads a save, checks it, plays, and returns the next save. Even saves are profiles, and odd ones zones.
func (g *madeUpGame) session(r *release, save int, data []byte) []byte {
	typ, stages := g.declare(r)
	schema := Schema{Kinds: map[string]*Type{}}
	if r.root.absent == "" {
		schema.Kinds[r.root.name] = typ
	}
	var (
		profile Profile
		zone    *Zone
		err     error
	)
	g.migrated = nil
	switch {
	case save%2 == 1 && data == nil:
		zone, err = schema.Load(emptyZone())
	case save%2 == 1:
		zone, err = schema.Load(data)
	case data != nil:
		profile, err = typ.LoadProfile(0, data)
	}
	if err != nil {
		switch {
		case errors.Is(err, ErrCannotCarry) && g.mayRefuse(stages):
		case errors.Is(err, ErrAmbiguous) && strings.Contains(err.Error(), "retired"):
			g.tally.ambiguous++
		default:
			g.failf("%v", err)
		}
		g.tally.refused++
		return data
	}
	g.tally.loaded++
	g.tally.migrated += len(g.migrated)
	for _, apply := range g.migrated {
		apply()
	}
	if zone != nil {
		g.playZone(r, save, zone, schema)
		data = resave(schema, zone)
	} else {
		if profile.Value == nil {
			profile.Value = g.newRow(r, save)
		}
		g.playRow(r, profile.Value)
		data = typ.SaveProfile(0, profile)
	}
	g.checkSaved(save, data)
	return data
}

// mayRefuse reports whether one of the structs lacks a part of elements that may move.
func (g *madeUpGame) mayRefuse(stages []*part) bool {
	var lacks func(p *part, moves, mapsMove bool) bool
	lacks = func(p *part, moves, mapsMove bool) bool {
		moves = moves || p.form == asSlice || p.form == asArray || p.form == asMap && mapsMove
		for i := range g.releases {
			for _, same := range g.releases[i].root.all() {
				isLacking := func(q part) bool { return nameOf(p, q.id) == "" }
				if moves && same.id == p.id && slices.ContainsFunc(same.saved(), isLacking) {
					return true
				}
			}
		}
		return slices.ContainsFunc(p.saved(), func(q part) bool { return lacks(&q, moves, mapsMove) })
	}
	return slices.ContainsFunc(stages, func(root *part) bool { return lacks(root, false, root != stages[0]) })
}

func (g *madeUpGame) newRow(r *release, save int) unsafe.Pointer {
	v, key := reflect.New(r.root.structType()), int64(g.next())
	v.Elem().Field(0).SetInt(key)
	g.rows[key] = &rowRecord{save: save, newest: r.number, values: map[string]int64{}}
	return v.UnsafePointer()
}

func (g *madeUpGame) playZone(r *release, save int, z *Zone, schema Schema) {
	if z.Carried.String() != "" {
		g.tally.carrying++
	}
	kind := r.root.name
	if schema.Kinds[kind] == nil {
		return
	}
	if len(z.Kinds[kind]) > 2 {
		delete(g.rows, *(*int64)(z.Kinds[kind][1].Value))
		z.Kinds[kind] = slices.Delete(z.Kinds[kind], 1, 2)
	}
	spawn(z, kind, g.newRow(r, save))
	for _, e := range z.Kinds[kind] {
		g.playRow(r, e.Value)
	}
}

func (g *madeUpGame) playRow(r *release, at unsafe.Pointer) {
	v := reflect.NewAt(r.root.structType(), at).Elem()
	row := g.rows[v.Field(0).Int()]
	for _, id := range r.dropped {
		row.forget(fmt.Sprint(id))
	}
	for n := row.newest + 1; n <= r.number; n++ {
		if _, left := row.values[fmt.Sprintf("/%d/", g.releases[n].moveFrom)]; left {
			g.failf("the migration of release %d did not run", n)
		}
	}
	row.newest = max(row.newest, r.number)
	g.playStruct(row, &r.root, v, "/")
}

// playStruct checks each number against the record, and then changes some of them and moves elements about.
func (g *madeUpGame) playStruct(row *rowRecord, in *part, v reflect.Value, place string) {
	for _, p := range in.saved() {
		value, at := v.FieldByName(p.name), fmt.Sprintf("%s%d/", place, p.id)
		if p.form == asNumber {
			// A release that names a part as dropped need not delete it if it only carries what the part lies in.
			want, recorded := row.values[at]
			if value.Int() != want && (recorded || !g.isEverDropped(at)) {
				g.failf("%s at %s is %d, want %d", p.name, at, value.Int(), want)
			}
			if g.IntN(3) == 0 {
				row.values[at] = int64(firstValue + g.next())
				value.SetInt(row.values[at])
			}
			continue
		}
		g.rearrange(row, &p, value)
		structs, store := elements(&p, value)
		for _, elem := range structs {
			inner := at
			if p.form != asStruct {
				if elem.Field(0).Int() == 0 {
					elem.Field(0).SetInt(int64(g.next()))
				}
				inner = fmt.Sprintf("%sk%d/", at, elem.Field(0).Int())
			}
			g.playStruct(row, &p, elem, inner)
		}
		store()
	}
}

func (g *madeUpGame) isEverDropped(place string) bool {
	isIn := func(id int) bool { return strings.Contains(place, fmt.Sprintf("/%d/", id)) }
	return slices.ContainsFunc(g.releases[len(g.releases)-1].dropped, isIn)
}

func (g *madeUpGame) rearrange(row *rowRecord, p *part, v reflect.Value) {
	switch p.form {
	case asMap:
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
		key := reflect.ValueOf(g.Int64N(3))
		if elem := v.MapIndex(key); !elem.IsValid() {
			v.SetMapIndex(key, reflect.Zero(v.Type().Elem()))
		} else if g.IntN(2) == 0 {
			row.forget(fmt.Sprint("k", elem.Field(0).Int()))
			v.SetMapIndex(key, reflect.Value{})
		}
	case asSlice:
		if v.Len() > 1 {
			row.forget(fmt.Sprint("k", v.Index(0).Field(0).Int()))
			v.Set(v.Slice(1, v.Len()))
		}
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
	case asArray:
		g.Shuffle(v.Len(), reflect.Swapper(v.Slice(0, v.Len()).Interface()))
	default:
	}
}

// checkSaved finds each recorded value in the save exactly once, whether the release declares it or not.
func (g *madeUpGame) checkSaved(save int, data []byte) {
	text, err := JSON(data)
	if err != nil {
		g.failf("%v", err)
	}
	for _, row := range g.rows {
		if row.save != save {
			continue
		}
		for place, value := range row.values {
			if n := bytes.Count(text, fmt.Append(nil, value)); n != 1 {
				g.failf("%d at %s is in the save %d times: %s", value, place, n, text)
			}
		}
	}
}
