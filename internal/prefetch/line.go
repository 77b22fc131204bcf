//go:build gc && (amd64 || arm64)

package prefetch

// line starts to load the line of the cache that has an address. It never faults.
func line(address uintptr)
