package netsim_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus/netsim"
)

func ExampleNamed() {
	mobile, _ := netsim.Named("Mobile")
	fmt.Println(mobile.RTT, mobile.Jitter, mobile.Loss)
	_, err := netsim.Named("dialup")
	fmt.Println(err)
	// Output:
	// 90ms 12ms 0.02
	// no link is named "dialup": choose from lan, broadband, wifi, mobile, thin, satellite, awful
}

func TestNamedLinksAreValid(t *testing.T) {
	for _, name := range netsim.Names() {
		if l, err := netsim.Named(" " + strings.ToUpper(name)); err != nil || l.RTT == 0 || l.Validate() != nil {
			t.Errorf("%s: %+v, %v, %v", name, l, err, l.Validate())
		}
	}
}

func TestThinIsMobileAtHalfAMegabit(t *testing.T) {
	want, _ := netsim.Named("mobile")
	want.Bandwidth = 62_500
	if got, err := netsim.Named("thin"); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestValidateNamesTheField(t *testing.T) {
	for want, l := range map[string]netsim.Link{
		"RTT is -1s":        {RTT: -time.Second},
		"Down is 25h":       {Down: 25 * time.Hour},
		"Loss is 5":         {Loss: 5},
		"UpLoss is NaN":     {UpLoss: math.NaN()},
		"Duplicate is -0.1": {Duplicate: -0.1},
		"Burst is 0.5":      {Burst: 0.5},
		"Burst is NaN":      {Burst: math.NaN()},
		"StallEvery is 0s":  {Stall: time.Second},
		"OutageEvery is 1s": {Outage: time.Second, OutageEvery: time.Second},
		"Bandwidth is -1":   {Bandwidth: -1},
		"Trace has no rows": {Trace: &netsim.Trace{}},
	} {
		if err := l.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := (netsim.Link{}).Validate(); err != nil {
		t.Errorf("the perfect link: %v", err)
	}
}
