package server_test

import (
	"errors"
	"net/http"
	"testing"

	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/linkspec"
	"github.com/tactus-netcode/tactus/server"
)

// These refusals do not wait for the hello, so the connection may be closing before the client has begun to read.
func TestARefusalBeforeTheHelloAlwaysReachesTheClient(t *testing.T) {
	const attempts = 30
	onBoth(t, func(t *testing.T, transport string) {
		noLink := func(*http.Request) (linkspec.Link, error) { return linkspec.Link{}, errors.New("no such link") }
		degrading := start(t, rules, server.Options{Degrade: noLink}).over(transport)
		full := start(t, rules, server.Options{Limits: server.Limits{Connections: 1}}).over(transport)
		full.join(client.Options{})
		for range attempts {
			degrading.refused(client.Options{}, "refused", "no such link")
			full.refused(client.Options{}, "full", "the server is full")
		}
	})
}
