package transport

import (
	"testing"
	"time"
)

func TestAStampIsTakenAsAnAgeAndDiscardedAcrossAStepOfTheClock(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct{ age, wallElapsed, want time.Duration }{
		"a steady clock":        {age: 12 * ms, wallElapsed: 33 * ms, want: 12 * ms},
		"a step ahead":          {age: 22 * ms, wallElapsed: 43 * ms},
		"a step back":           {age: 2 * ms, wallElapsed: 23 * ms},
		"a stamp in the future": {age: -ms, wallElapsed: 33 * ms},
		"before the last read":  {age: time.Hour, wallElapsed: 33 * ms, want: 33 * ms},
	} {
		if got := ageOf(c.age, c.wallElapsed, 33*ms); got != c.want {
			t.Errorf("%s: the age is %v, want %v", name, got, c.want)
		}
	}
}
