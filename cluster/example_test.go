package cluster_test

import (
	"context"
	"log"
	"os"

	"github.com/nats-io/nats.go"

	"github.com/tactus-netcode/tactus/cluster"
	"github.com/tactus-netcode/tactus/examples/farm"
	"github.com/tactus-netcode/tactus/server"
)

func Example() {
	if err := serve(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func serve(ctx context.Context) error {
	node, err := cluster.Join(ctx, cluster.Options{
		NATS:        "tls://nats1.example.com,tls://nats2.example.com,tls://nats3.example.com",
		NATSOptions: []nats.Option{nats.UserInfo("game", os.Getenv("NATS_PASSWORD")), nats.RootCAs("ca.pem")},
		URL:         os.Getenv("NODE_URL"), // such as https://node7.example.com
	})
	if err != nil {
		return err
	}
	defer node.Close()
	s, err := server.New(farm.Rules(), server.Options{
		Cluster: node, Authenticate: farm.Authenticate, Origins: []string{"https://play.example.com"},
	})
	if err != nil {
		return err
	}
	return s.ListenAndServe(ctx, server.ListenOptions{Addr: ":443", CertFile: "cert.pem", KeyFile: "key.pem"})
}
