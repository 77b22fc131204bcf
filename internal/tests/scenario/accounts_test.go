package scenario

import (
	"context"
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tactus-netcode/tactus"
	"github.com/tactus-netcode/tactus/netsim"
)

func TestAReconnectNeverEvictsTheDeviceInUse(t *testing.T) {
	for _, asleep := range []time.Duration{5 * sec, 20 * sec, 100 * sec} {
		t.Run(fmt.Sprint(asleep), func(t *testing.T) {
			s := newStage(t)
			laptop := s.Join("ada", usual)
			s.Run(sec)
			laptop.Sleep(asleep)
			phone := s.Join("ada", usual)
			s.Run(asleep + time.Minute)
			wantClosed(t, laptop, "replaced", "")
			if phone.Replica().Status() != tactus.Playing {
				t.Errorf("the phone ended with %v", phone.Replica().Err())
			}
		})
	}
}

func TestAnUnknownTokenInAFolderOfTokensIsRefused(t *testing.T) {
	s := newStageWith(t, tactus.Settings{}, netsim.Options{Authenticate: func(_ context.Context, token string) (string, error) {
		account, err := fs.ReadFile(fstest.MapFS{}, token)
		return string(account), err
	}})
	c := s.Join("unknown", usual)
	s.Run(sec)
	wantClosed(t, c, "auth", "")
}

func TestAWaveOfReconnectsAsksAuthenticateNothing(t *testing.T) {
	asked := 0
	s := newStageWith(t, tactus.Settings{}, netsim.Options{Authenticate: func(_ context.Context, token string) (string, error) {
		asked++
		return token, nil
	}})
	var clients []*netsim.Client
	for i := range 20 {
		clients = append(clients, s.Join(fmt.Sprint("player", i), usual))
	}
	s.Run(sec)
	for _, c := range clients {
		c.Link.Reset()
	}
	s.Run(5 * sec)
	for _, c := range clients {
		if status := c.Replica().Status(); status != tactus.Playing {
			t.Errorf("a client is %s", status)
		}
	}
	if asked != len(clients) {
		t.Errorf("Authenticate was asked %d times for %d players", asked, len(clients))
	}
}
