package scenario

import (
	"testing"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestAViewIsNotLoadedUntilThePlayersOwnEntityHasCome(t *testing.T) {
	w := newTown(t, tactus.Settings{}, netsim.Options{}, 10)
	var diaries []int
	ada := w.JoinWith("ada", megabit, netsim.ClientOptions{Setup: func(r *tactus.Replica) {
		r.OnLoaded(func() {
			me, _ := w.visitors.ViewOf(r, r.Entity())
			diaries = append(diaries, len(me.Diary))
		})
	}})
	w.Run(sec)
	w.visitors.Get(w.zone, w.players["ada"].Entity()).Diary = randomText(w.zone.Rand(), 100_000)
	w.Run(4 * sec)
	ada.Reload()
	w.Run(5 * sec)
	if len(diaries) != 2 || diaries[1] != 100_000 {
		t.Errorf("when each view had loaded, the diary had %v bytes", diaries)
	}
}

func TestAnEditOfALargeValueCostsTheEdit(t *testing.T) {
	for _, edits := range []int{300, 1000, 3000} {
		w := newTown(t, tactus.Settings{BytesPerSecond: 32_000}, netsim.Options{}, 10)
		id := w.notices.Spawn(w.zone, Notice{Text: randomText(w.zone.Rand(), 200_000), Marks: make([]int, 20_000)})
		ada := w.Join("ada", usual)
		w.Run(15 * sec)
		before := ada.Stats().BytesIn
		for i := range edits {
			w.notices.Get(w.zone, id).Marks[i*5] = 300 + i
		}
		w.Run(2 * sec)
		got, _ := w.notices.ViewOf(ada.Replica(), id)
		if spent := ada.Stats().BytesIn - before; got.Marks[0] != 300 || spent > uint64(4000+12*edits) {
			t.Errorf("after %d edits and %d bytes, the first mark is %d", edits, spent, got.Marks[0])
		}
	}
}

func TestALargeChangeOfOnesOwnEntityDoesNotPullItBack(t *testing.T) {
	for _, size := range []int{10_000, 60_000} {
		w := newTown(t, tactus.Settings{}, netsim.Options{}, 0)
		ada := w.Join("ada", megabit)
		ada.OnInput(func(r *tactus.Replica) { _ = w.point.Set(r, Point{Stride: 0.25}) })
		w.Run(3 * sec)
		worst := 0.0
		w.visitors.OnCorrection(ada.Replica(), func(_ tactus.ID, by float64) { worst = max(worst, by) })
		w.visitors.Get(w.zone, w.players["ada"].Entity()).Diary = randomText(w.zone.Rand(), size)
		w.Run(4 * sec)
		if me, _ := w.visitors.ViewOf(ada.Replica(), ada.Replica().Entity()); worst > 0 || len(me.Diary) != size || me.X < 40 {
			t.Errorf("with %d of %d bytes it has come to %.0f, and was corrected by %.1f", len(me.Diary), size, me.X, worst)
		}
	}
}
