//go:build gc && (amd64 || arm64)

package prefetch

// load starts to load the lines of the cache that have these addresses. It never faults.
//
//go:noescape
func load(lines []uintptr)
