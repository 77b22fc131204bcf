// Package compat holds recorded sessions of released clients. Every later server must still serve them, so a recording
// is never rewritten: a new protocol version adds one.
package compat
