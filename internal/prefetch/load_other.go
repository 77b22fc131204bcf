//go:build !(gc && (amd64 || arm64))

package prefetch

func load([]uintptr) {}
