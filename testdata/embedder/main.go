// Command embedder is a program of another module. It embeds Hookline, prints where it serves, and runs until its input ends.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"os"

	"github.com/hookline/hookline"
)

func main() {
	ctx := context.Background()
	url, key, secret := os.Args[1], os.Args[2], os.Args[3]
	networks := []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}
	engine, err := hookline.Start(ctx, hookline.Config{DatabaseURL: url, APIKey: key, EncryptionKey: secret, AllowNetworks: networks})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close(ctx)
	mux := http.NewServeMux()
	mux.Handle("/", engine.Handler())

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go http.Serve(listener, mux)
	fmt.Println(listener.Addr())
	io.Copy(io.Discard, os.Stdin)
}
