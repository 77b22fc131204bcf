// Package compat holds recorded sessions of released clients. A server must serve that of its own protocol version, and
// refuse the earlier ones by name. So a released recording is never rewritten: a new protocol version adds one.
package compat
