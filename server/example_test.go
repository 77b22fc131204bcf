package server_test

import (
	"context"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/tactus-netcode/tactus/server"
)

func Example() {
	ctx, stop := context.WithCancel(context.Background())
	srv, err := server.New(rules, server.Options{Handler: http.FileServer(http.Dir("public"))})
	if err != nil {
		log.Fatal(err)
	}
	err = srv.ListenAndServe(ctx, server.ListenOptions{Addr: "127.0.0.1:0", OnListen: func(string) {
		fmt.Println("listening")
		stop()
	}})
	fmt.Println(err)
	// Output:
	// listening
	// <nil>
}

func ExampleJWT() {
	verify, err := server.JWT(server.JWTOptions{Algorithm: "HS256", Key: []byte(os.Getenv("JWT_KEY")), Audience: "arena"})
	if err != nil {
		log.Fatal(err)
	}
	srv, err := server.New(rules, server.Options{Authenticate: verify})
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(srv.ListenAndServe(context.Background(), server.ListenOptions{}))
}

func ExampleServer_StartUDP() {
	srv, err := server.New(rules, server.Options{})
	if err != nil {
		log.Fatal(err)
	}
	http.Handle("/arena/", srv)
	udp, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	if err := srv.StartUDP(udp, server.UDPOptions{}); err != nil {
		log.Fatal(err)
	}

	// Run your HTTP server. Before it stops:
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	fmt.Println(srv.Shutdown(ctx))
}
