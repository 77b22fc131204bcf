package replica

import (
	"reflect"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

func TestAWrongSchemaIsNamedToTheField(t *testing.T) {
	type other struct {
		X float64 `tactus:"lerp,step=0.5"`
	}
	g := game.New("rig")
	server := newServer(t)
	must(g.DeclareKind("ship", "", reflect.TypeFor[other]()))
	r := must(New(Options{Game: g}, 0))
	up := &pipe{}
	down := &pipe{}
	r.Connected(0, up, protocol.Route{}, "")
	hello, _ := protocol.ReadHello(up.sent[0])
	protocol.Refuse(down, protocol.CheckHello(server.game, hello))
	r.Receive(0, up, down.sent[0])
	if why := r.Ended(); why == nil || why.Code != protocol.CodeSchema || !strings.Contains(why.Reason, `the kind "ship" differs in the field "x"`) {
		t.Errorf("ended with %+v", why)
	}
}

func TestAWelcomeThatDoesNotSuitChangesNothing(t *testing.T) {
	for code, edit := range map[string]func(*wire.Welcome){
		protocol.CodeVersion:    func(w *wire.Welcome) { w.Version = wire.Version + 1 },
		protocol.CodeCapability: func(w *wire.Welcome) { w.Capabilities = nil },
		protocol.CodeSchema:     func(w *wire.Welcome) { w.Schema = (&state.Schema{Game: "rig"}).JSON() },
		protocol.CodeMalformed:  func(w *wire.Welcome) { w.Schedule.Before.Rate = 0 },
	} {
		if s := newScript(t, edit); s.Ended() == nil || s.Ended().Code != code || s.session != nil || s.PlayerID() != 0 {
			t.Errorf("want %q, ended with %+v", code, s.Ended())
		}
	}
}

func TestUnknownPacketsAndFieldsAreIgnored(t *testing.T) {
	unknown := protowire.AppendBytes(protowire.AppendTag(nil, 999, protowire.BytesType), []byte("from a later release"))
	s := newScript(t, nil)
	in := snapshotAt(1, 1)
	in.Epoch = rigEpoch
	s.Receive(s.at, s.conn, in.Append(unknown))
	if s.Ended() != nil || s.Stats().Snapshots != 1 {
		t.Errorf("the client ended with %v", s.Ended())
	}
}
