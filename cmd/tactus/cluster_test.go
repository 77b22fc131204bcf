package main

import (
	"net"
	"net/http/httptest"
	"strings"
	"testing"

	natsd "github.com/nats-io/nats-server/v2/server"

	"github.com/tactus-netcode/tactus/client"
	"github.com/tactus-netcode/tactus/cluster"
	"github.com/tactus-netcode/tactus/examples/farm"
	"github.com/tactus-netcode/tactus/internal/tests/crashtest"
	"github.com/tactus-netcode/tactus/internal/tests/freeport"
	"github.com/tactus-netcode/tactus/internal/tests/natstest"
	"github.com/tactus-netcode/tactus/server"
)

func TestSaveCopiesAFileIntoAClusterAndWorksOnItThere(t *testing.T) {
	url := natstest.Start(t)
	path, s := savedGame(t, "ada")
	runSave(t, 1, "stop the server first", path, "--copy-to", url)
	_ = s.Close()
	for range 2 {
		runSave(t, 0, "all 2 saves", path, "--copy-to", url, "--cluster", "Quarry")
	}
	runSave(t, 0, "sound: 2 of 2", url, "--verify", "--cluster", "quarry")
	if got := itemsInBag(t, strings.ToUpper(url), "--show", "ada", "--cluster", "quarry"); got != 6 {
		t.Errorf("the bag has %d items in the cluster", got)
	}
}

func TestSaveDeletesFromAClusterOnlyWhatNoNodeIsUsing(t *testing.T) {
	url := natstest.Start(t)
	path, file := savedGame(t, "ada")
	_ = file.Close()
	runSave(t, 0, "all 2 saves", path, "--copy-to", url)
	deletesAndRestores(t, url)

	web := httptest.NewUnstartedServer(nil)
	node, err := cluster.Join(t.Context(), cluster.Options{NATS: url, URL: web.Listener.Addr().String()})
	if err != nil {
		t.Fatal(err)
	}
	defer node.Close()
	options := crashtest.Options()
	options.Cluster = node
	s, err := server.New(crashtest.Rules(), options)
	if err != nil {
		t.Fatal(err)
	}
	web.Config.Handler = s
	web.Start()
	defer web.Close()
	defer func() { _ = s.Shutdown(t.Context()) }()
	c, err := client.Dial(t.Context(), web.URL, crashtest.Game, client.Options{Zone: crashtest.East, Token: "bob"})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	for _, key := range []string{"zone/east", "profile/bob", "game"} {
		runSave(t, 1, "is in use", url, "--delete", key)
	}
	runSave(t, 0, "profile/ada is deleted", url, "--delete", "profile/ada")
}

func TestSaveCreatesNoClusterToLookAt(t *testing.T) {
	url := natstest.Start(t)
	for range 2 {
		runSave(t, 1, `no cluster named "typo"`, url, "--verify", "--cluster", "typo")
	}
}

func TestSaveWritesToLossyNATSOnlyWhenTold(t *testing.T) {
	url := natstest.Start(t, natstest.NoSyncs)
	path, s := savedGame(t, "ada")
	_ = s.Close()
	runSave(t, 1, "--nats-allow-lossy", path, "--copy-to", url)
	runSave(t, 0, "all 2 saves", path, "--copy-to", url, "--nats-allow-lossy")
	runSave(t, 1, "--nats-allow-lossy", url, "--delete", "profile/ada")
	runSave(t, 0, "sound: 2 of 2", url, "--verify")
}

func TestDemosJoinOneCluster(t *testing.T) {
	nats := natstest.Start(t)
	var urls []string
	for _, token := range []string{"player-ada", "player-bob"} {
		url := startDemo(t, "--game=farm", "--nats="+nats, "--addr="+freeport.Addr())
		urls = append(urls, url)
		c, err := client.Dial(t.Context(), url, farm.Game, client.Options{Token: token})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(c.Close)
	}
	awaitPage(t, urls[0]+"/metrics", "\ntactus_players 2\n")
	awaitPage(t, urls[1]+"/metrics", "\ntactus_redirects_total 1\n")
}

func TestDemoSaysWhyItCannotJoinACluster(t *testing.T) {
	plain := "--nats=" + natstest.Start(t, natstest.NoAccounts, func(o *natsd.Options) { o.JetStream = false })
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	anothers := natstest.Start(t)
	path, s := savedGame(t, "ada")
	_ = s.Close()
	runSave(t, 0, "all 2 saves", path, "--copy-to", anothers)
	for cause, flags := range map[string][]string{
		"JetStream is off":                {plain},
		"--nats-allow-lossy":              {"--nats=" + natstest.Start(t, natstest.NoAccounts)},
		`belongs to the game "crashtest"`: {"--nats=" + anothers},
		"cannot dial":                     {plain, "--addr=127.0.0.1:0"},
		"go with --nats":                  {"--url=node.example"},
		"does not go with":                {plain, "--game=farm", "--data=" + t.TempDir()},
		"--nats-creds: stat":              {plain, "--nats-creds=" + t.TempDir() + "/missing"},
	} {
		var stdout, stderr strings.Builder
		status := run(t.Context(), append([]string{"demo", "--addr=" + taken.Addr().String()}, flags...), &stdout, &stderr)
		if said := stderr.String(); status == 0 || strings.Count(said, "\n") != 1 || !strings.Contains(said, cause) {
			t.Errorf("%q: status %d and %q, want one line about %q", flags, status, said, cause)
		}
	}
}
