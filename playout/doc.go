// Package playout decides which moment of the server's past a client draws in each frame.
package playout
