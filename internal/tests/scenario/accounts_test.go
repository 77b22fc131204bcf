package scenario

import (
	"fmt"
	"testing"
	"time"

	"github.com/tactus-netcode/tactus"
)

func TestAReconnectNeverEvictsTheDeviceInUse(t *testing.T) {
	for _, asleep := range []time.Duration{5 * sec, 20 * sec, 100 * sec} {
		t.Run(fmt.Sprint(asleep), func(t *testing.T) {
			s := newStage(t)
			laptop := s.Join("ada", usual)
			s.Run(sec)
			laptop.Sleep(asleep)
			phone := s.Join("ada", usual)
			s.Run(asleep + time.Minute)
			wantClosed(t, laptop, "replaced", "")
			if phone.Replica().Status() != tactus.Playing {
				t.Errorf("the phone ended with %v", phone.Replica().Err())
			}
		})
	}
}
