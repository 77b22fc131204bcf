package zone

import (
	"context"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/keylock"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/save"
	"github.com/tactus-netcode/tactus/store"
)

func TestCarriedDataIsNamedInANotice(t *testing.T) {
	type purse struct{ Gold int }
	older, value := must(savecodec.Declare(reflect.TypeFor[purse]())), unsafe.Pointer(&purse{Gold: 5})
	var w savecodec.Writer
	w.Begin(0, 1, nil)
	w.Shared("bank", older, value)
	disk := new(store.Memory)
	err := disk.Commit(t.Context(), store.NewCommit(
		store.Write{Key: "zone/main", Value: new(save.Timeline).Save(0, w.End())},
		store.Write{Key: "profile/ada", Value: new(save.Timeline).Save(0, older.SaveProfile(0, savecodec.Profile{Value: value}))},
	))
	if err != nil {
		t.Fatal(err)
	}

	rules := &Rules{Game: game.New("town"), Open: func(*Zone) Hooks { return Hooks{} }}
	must(rules.Game.DeclareProfile(reflect.TypeFor[struct{}](), nil))
	must(0, must(rules.Game.DeclareKind("sky", state.Shared, reflect.TypeFor[purse]())).Persist(nil))
	must(0, rules.Complete())
	var warnings []string
	z := New(rules, Host{
		Name: "main", Secret: func() []byte { return nil },
		Saves: &Saves{Store: disk, Locks: new(keylock.Local), Wake: func() {}, Go: func(work func(context.Context)) { work(t.Context()) }},
		Notify: func(n Notice) {
			if n.What == SaveCarried {
				warnings = append(warnings, n.Detail)
			}
		},
	})
	z.Admit(0, new(pipe), protocol.Route{}, goodHello(), Identity{Account: "ada"}, func(*Connection) {})
	z.Flush(0)
	if want := []string{`"zone/main": state "bank"`, `"profile/ada": field Gold of state "profile"`}; !slices.Equal(warnings, want) {
		t.Errorf("got %q, want %q", warnings, want)
	}
}
