package cluster_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/tactus-netcode/tactus/cluster"
)

// A test needs no NATS of its own: the server runs as a library too.
func ExampleJoin() {
	dir, err := os.MkdirTemp("", "nats")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	embedded, err := natsserver.NewServer(&natsserver.Options{JetStream: true, StoreDir: dir, DontListen: true, NoSigs: true})
	if err != nil {
		log.Fatal(err)
	}
	embedded.Start()
	defer embedded.Shutdown()
	embedded.ReadyForConnections(time.Minute)

	node, err := cluster.Join(context.Background(), cluster.Options{
		NATSOptions: []nats.Option{nats.InProcessServer(embedded)}, URL: "http://127.0.0.1:8080",
		AllowLossy: true, // a test's saves need not outlast a loss of power
	})
	if err != nil {
		log.Fatal(err)
	}
	defer node.Close()
	fmt.Println("nodes:", node.Stats().Nodes)
	// Output: nodes: 1
}
