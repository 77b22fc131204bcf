//go:build ignore

// This program writes the page's types from the game's declarations.
package main

import (
	"log"
	"os"

	"github.com/tactus-netcode/tactus/examples/farm"
)

func main() {
	if err := os.WriteFile("web/types.ts", []byte(farm.Game.TypeScript()), 0o644); err != nil {
		log.Fatal(err)
	}
}
