// Package cluster runs zones across machines.
package cluster
