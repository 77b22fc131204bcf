package storetest_test

import (
	"testing"

	"github.com/tactus-netcode/tactus/store"
	"github.com/tactus-netcode/tactus/store/storetest"
)

func TestMemory(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return new(store.Memory) })
}

// Make this a test function, and put your own store in the place of [store.Memory].
func ExampleRun() {
	_ = func(t *testing.T) {
		storetest.Run(t, func(*testing.T) store.Store { return new(store.Memory) })
	}
}
