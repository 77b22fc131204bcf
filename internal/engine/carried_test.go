package engine

import (
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/tactus-netcode/tactus/internal/savecodec"
	"github.com/tactus-netcode/tactus/save"
)

func TestCarriedDataIsNamedInANotice(t *testing.T) {
	type purse struct{ Gold int }
	older, err := savecodec.Declare(reflect.TypeFor[purse]())
	if err != nil {
		t.Fatal(err)
	}
	value := unsafe.Pointer(&purse{Gold: 5})
	var w savecodec.Writer
	w.Begin(0, 1, nil)
	w.Shared("bank", older, value)

	rules := &Rules{Game: NewGame("town"), Open: func(*Zone) Hooks { return Hooks{} }}
	if _, err := rules.Game.DeclareProfile(reflect.TypeFor[struct{}](), nil); err != nil {
		t.Fatal(err)
	}
	if err := rules.Complete(); err != nil {
		t.Fatal(err)
	}
	var warnings []string
	z := NewZone(rules, Host{Name: "main", Notify: func(n Notice) {
		if n.What == SaveCarried {
			warnings = append(warnings, n.Detail)
		}
	}})
	if err := z.openOn(new(save.Timeline).Save(0, w.End())); err != nil {
		t.Fatal(err)
	}
	if _, err := z.decodeProfile("profile/ada", older.SaveProfile(0, savecodec.Profile{Value: value})); err != nil {
		t.Fatal(err)
	}
	if want := []string{`"zone/main": state "bank"`, `"profile/ada": field Gold of state "profile"`}; !slices.Equal(warnings, want) {
		t.Errorf("got %q, want %q", warnings, want)
	}
}
