package twin

import (
	"time"

	"github.com/tactus-netcode/tactus"
)

// onInput has each frame set an input, until stop is called.
func (s *stage) onInput(input Stick) (stop func()) {
	r := s.replica()
	var remove func()
	s.call(func() {
		remove = r.OnInput(func() {
			s.note("onInput")
			_ = stick.Set(r, input)
		})
	}, "onInput", plain(input))
	return func() { s.call(remove, "offInput") }
}

func setsInputsInOnInput(s *stage) {
	stop := s.onInput(Stick{})
	s.run(dialTime)
	if s.seen["onInput"] > 0 {
		s.Error("OnInput ran before there was a session")
	}
	s.run(2 * time.Second)
	stop()

	// Each of the stage's frames has a tick, so the very next one must predict the input.
	stop = s.onInput(Stick{DX: 1, Fire: true})
	s.run(100 * ms)
	if s.seen["shot"] != 1 {
		s.Errorf("the frame that set the input predicted %d shots", s.seen["shot"])
	}
	s.drop()
	s.run(time.Second)
	stop()
	calls := s.seen["onInput"]
	s.run(500 * ms)
	if s.seen["onInput"] != calls {
		s.Error("OnInput ran after it was removed")
	}
}

func closesInOnInput(s *stage) {
	s.run(time.Second)
	s.onInput(Stick{DX: 1, Fire: true})
	s.call(func() { s.replica().OnInput(s.core.Close) }, "closeOnInput")
	s.run(500 * ms)
	if status := s.replica().Status(); status != tactus.Closed || s.seen["onInput"] != 1 || s.seen["shot"] > 0 {
		s.Errorf("the client is %s, and the game was told %v", status, s.seen)
	}
}
