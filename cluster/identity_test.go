package cluster

import (
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/internal/clusterapi"
	"github.com/tactus-netcode/tactus/internal/storekey"
	"github.com/tactus-netcode/tactus/internal/tests/await"
	"github.com/tactus-netcode/tactus/internal/tests/natstest"
)

const (
	savesStream     = "tactus_saves"
	directoryStream = "KV_tactus_directory"
)

// An operator has a connection of its own to NATS.
type operator struct {
	*testing.T
	js jetstream.JetStream
}

func newOperator(t *testing.T, url string) operator {
	conn, err := nats.Connect(url)
	must(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	must(t, err)
	return operator{t, js}
}

func (o operator) stream(name string) jetstream.Stream {
	s, err := o.js.Stream(o.Context(), name)
	must(o, err)
	return s
}

func (o operator) remove(name string) { must(o, o.js.DeleteStream(o.Context(), name)) }

// backUp returns what puts the saves back as they are now, with the same sequences.
func (o operator) backUp() (restore func()) {
	s := o.stream(savesStream)
	info := s.CachedInfo()
	var msgs []*nats.Msg
	for sequence := uint64(1); sequence <= info.State.LastSeq; sequence++ {
		msg := nats.NewMsg("tactus.saves." + checkSubject)
		stored, err := s.GetMsg(o.Context(), sequence)
		if err == nil {
			msg = &nats.Msg{Subject: stored.Subject, Data: stored.Data}
		}
		msgs = append(msgs, msg)
	}
	return func() {
		_ = o.js.DeleteStream(o.Context(), savesStream) // it may be gone already
		// Nodes must not see the stream before it is whole.
		config := info.Config
		config.Subjects = []string{"restoring.>"}
		config.SubjectTransform = &jetstream.SubjectTransformConfig{Source: "restoring.>", Destination: ">"}
		_, err := o.js.CreateStream(o.Context(), config)
		must(o, err)
		for _, msg := range msgs {
			_, err := o.js.Publish(o.Context(), "restoring."+msg.Subject, msg.Data)
			must(o, err)
		}
		_, err = o.js.UpdateStream(o.Context(), info.Config)
		must(o, err)
	}
}

var waysToVanish = map[string]func(operator){
	"deleted": func(o operator) { o.remove(savesStream) },
	"purged":  func(o operator) { must(o, o.stream(savesStream).Purge(o.Context())) },
	"replaced": func(o operator) {
		config := o.stream(savesStream).CachedInfo().Config
		o.remove(savesStream)
		_, err := o.js.CreateStream(o.Context(), config)
		must(o, err)
	},
}

// refusal returns why a node cannot join, or nil.
func refusal(t *testing.T, o Options) error {
	o.URL = "https://late.example"
	o.Logger = quiet
	n, err := Join(t.Context(), o)
	if err == nil {
		n.Close()
	}
	return err
}

func TestClusterWhoseSavesHaveVanishedStartsOnlyOnPurpose(t *testing.T) {
	for name, vanish := range waysToVanish {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := natstest.Start(t)
			s := openStore(t, url)
			must(t, s.Commit(t.Context(), put("profile/ada", "hat", 0)))
			o := newOperator(t, url)
			vanish(o)
			_, loadErr := s.Load(t.Context(), "profile/ada")
			_, previousErr := s.Previous(t.Context(), "profile/ada")
			_, keysErr := s.Keys(t.Context(), "")
			commitErr := s.Commit(t.Context(), put("profile/bob", "boots", 0))
			s.Close()
			// The first refusal must leave the evidence for the second.
			for i, err := range []error{loadErr, previousErr, keysErr, commitErr, refusal(t, Options{NATS: url}), refusal(t, Options{NATS: url})} {
				if !errors.Is(err, errVanished) || !strings.Contains(err.Error(), "delete the bucket tactus_directory") {
					t.Errorf("call %d returned %v", i, err)
				}
			}
			o.remove(directoryStream)
			holds(t, join(t, url, "anew").Store(), "profile/ada", "")
		})
	}
}

func TestRunningNodeStopsWhileItsSavesHaveVanished(t *testing.T) {
	for name, vanish := range waysToVanish {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := natstest.Start(t)
			h := newHost(t, url, shortLease)
			_, err := h.dial(t, client.Options{Token: "ada"})
			must(t, err)
			await.Until(t, "the zone has been saved", func() bool { return h.Server.Stats().Saves > 0 })
			o := newOperator(t, url)
			restore := o.backUp()
			vanish(o)
			await.Until(t, "the node has stopped its zone", func() bool { return h.Server.Stats().LostZones > 0 })
			if err := retry(t.Context(), func() error { return h.checkSaves(t.Context()) }); !errors.Is(err, errVanished) {
				t.Errorf("the node could take a new lease: %v", err)
			}
			_, err = h.dial(t, client.Options{Token: "bob", Zone: "other"})
			refusedAs(t, err, "unreachable")
			if health := h.get("/healthz", "").Code; health != http.StatusServiceUnavailable {
				t.Errorf("its health is %d", health)
			}

			restore()
			await.Until(t, "the node is back", h.Live)
			if r, err := h.Store().Load(t.Context(), "zone/main"); err != nil || len(r.Value) == 0 {
				t.Errorf("the restored zone has %d bytes: %v", len(r.Value), err)
			}
		})
	}
}

func TestNodeTakesANewLeaseWhenAnOlderBackupIsRestoredUnderIt(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	openStore(t, url)
	restore := newOperator(t, url).backUp()
	a := join(t, url, "a", shortLease)
	zone := a.mustPlace(t, "farm", clusterapi.Open)
	restore()
	await.Until(t, "the zone has been stopped", func() bool { return zone.Lease.Err() != nil })
	await.Until(t, "the node is back", a.Live)
	a.granted(t, "zone/farm")
	must(t, a.Store().Commit(t.Context(), put("zone/farm", "sown", 0)))
}

func TestRunningNodeRemembersAClusterThatNATSHasLostWhole(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	s := openStore(t, url)
	must(t, s.bus.conn.Flush())
	o := newOperator(t, url)
	o.remove(savesStream)
	o.remove(directoryStream)
	if err := refusal(t, Options{NATS: url}); !errors.Is(err, errVanished) {
		t.Errorf("a new node got %v", err)
	}
	s.Close()
	if err := refusal(t, Options{NATS: url, MustExist: true}); err == nil {
		t.Error("a node that must not create the cluster did")
	}
	if _, err := o.js.Stream(t.Context(), savesStream); !errors.Is(err, jetstream.ErrStreamNotFound) {
		t.Errorf("a refused node left a stream: %v", err)
	}
}

func TestOnlyTheCreationOfAClusterIsWarnedOf(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	for _, creates := range []bool{true, false} {
		var log strings.Builder
		s, err := OpenStore(t.Context(), Options{NATS: url, Logger: slog.New(slog.NewTextHandler(&log, nil))})
		must(t, err)
		s.Close()
		if strings.Contains(log.String(), "created a new cluster") != creates {
			t.Errorf("it creates the cluster: %v; and logs %q", creates, log.String())
		}
	}
}

func TestNodesThatStartTogetherCreateOneClusterForOneGame(t *testing.T) {
	t.Parallel()
	url := natstest.Start(t)
	games := []string{"arena", "farm", "arena", "farm", "arena", "farm"}
	refusals := make([]error, len(games))
	var starters sync.WaitGroup
	for i, game := range games {
		starters.Go(func() {
			n, err := Join(t.Context(), Options{NATS: url, URL: "https://" + strings.Repeat("n", i+1) + ".example", Logger: quiet})
			if err != nil {
				t.Error(err)
				return
			}
			t.Cleanup(n.Close)
			_, refusals[i] = n.attach(game, func() clusterapi.Load { return clusterapi.Load{} })
		})
	}
	starters.Wait()
	owner, err := openStore(t, url).Load(t.Context(), storekey.Game)
	must(t, err)
	for i, err := range refusals {
		refused := err != nil && strings.Contains(err.Error(), `"arena"`) && strings.Contains(err.Error(), `"farm"`)
		if games[i] == string(owner.Value) && err != nil || games[i] != string(owner.Value) && !refused {
			t.Errorf("the cluster is %s's, and %s got %v", owner.Value, games[i], err)
		}
	}
}
