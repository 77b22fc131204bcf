package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/tactus-netcode/tactus/netsim"
)

const maxTypedRTT = 4 * time.Second

// readLink reads the name of a link, or a bare round trip.
func readLink(name string) (netsim.Link, error) {
	if rtt, err := readDuration(name); err == nil {
		if rtt < 0 || rtt > maxTypedRTT {
			return netsim.Link{}, fmt.Errorf("a round trip of %v is not in 0 to %v", rtt, maxTypedRTT)
		}
		return netsim.Link{RTT: rtt}, nil
	}
	link, err := netsim.Named(name)
	if err != nil {
		return link, fmt.Errorf("%w, or give a round trip such as 150ms", err)
	}
	return link, nil
}

func readDuration(typed string) (time.Duration, error) {
	return time.ParseDuration(strings.ToLower(strings.ReplaceAll(typed, " ", "")))
}
