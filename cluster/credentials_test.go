package cluster

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"testing"

	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/tactus-netcode/tactus/internal/tests/natstest"
)

// noNetwork fails each dial, and quotes the address as a real dialer does.
type noNetwork struct{}

func (noNetwork) Dial(_, address string) (net.Conn, error) {
	return nil, errors.New("cannot dial " + address)
}

func connectError(t *testing.T, list string) string {
	_, err := OpenStore(t.Context(), Options{
		NATS: list, NATSOptions: []nats.Option{nats.SetCustomDialer(noNetwork{}), nats.SkipHostLookup()}, Logger: quiet,
	})
	return fmt.Sprint(err)
}

func TestNoPartOfAPasswordShowsInAnError(t *testing.T) {
	t.Parallel()
	for _, special := range []string{"/", "?", "#", ",", " ", `"`, "%", "@", ":", "://", "@,", "/@"} {
		for _, form := range []string{
			"nats://game:%s@127.0.0.1:4222", "game:%s@127.0.0.1", "nats://%s@127.0.0.1",
			"nats://game:%s@127.0.0.1:4222, tls://game:%[1]s@127.0.0.1:4223", "nats://127.0.0.1:4222,nats://game:%s@127.0.0.1:4223",
		} {
			for _, start := range []string{"hunter", "9876"} {
				list := fmt.Sprintf(form, start+special+"zebra")
				got := connectError(t, list)
				if !strings.Contains(got, "NATS") || strings.Contains(got, start) || strings.Contains(got, "zebra") {
					t.Errorf("%s gives %q", list, got)
				}
			}
		}
	}
}

func TestConnectErrorNamesEachServer(t *testing.T) {
	t.Parallel()
	got := connectError(t, "nats://game:a%2Fb@127.0.0.1:4222, 127.0.0.1:4223,tls://token@127.0.0.1:4224")
	if want := "at nats://127.0.0.1:4222,127.0.0.1:4223,tls://127.0.0.1:4224:"; !strings.Contains(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEscapedPasswordWorks(t *testing.T) {
	t.Parallel()
	const password = "a/b,c?d#e"
	guarded := natstest.Start(t, func(o *natsd.Options) {
		o.NoAuthUser = ""
		o.Users[0].Password = password
	})
	if got := connectError(t, strings.Replace(guarded, "//", "//game:"+password+"@", 1)); !strings.Contains(got, "%2F") {
		t.Errorf("the error does not say how to escape: %s", got)
	}
	join(t, strings.Replace(guarded, "//", "//game:"+url.QueryEscape(password)+"@", 1), "a")
}
