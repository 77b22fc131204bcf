// Package handle converts between the engine's types and the root package's, such as zone.Zone and tactus.Zone.
//
// Each public handle is a struct whose only field is the engine's value. So the two have one address, a handle can key
// a map, and the public documentation names no internal type.
package handle

import "unsafe"

// Cast converts a pointer to a handle to a pointer to its value, or the reverse.
func Cast[To, From any](p *From) *To {
	if unsafe.Sizeof(*new(To)) != unsafe.Sizeof(*p) {
		panic("tactus: a handle must be a struct that holds only its value")
	}
	return (*To)(unsafe.Pointer(p))
}
