package replica

// stepsVersion is how the client's steps compare with its server's.
type stepsVersion struct {
	// outdated holds while they differ. Prediction would then fight the server, so it is off.
	outdated bool
	// told says that the callbacks have run for it.
	told bool
}

// compareSteps takes the hash of a welcome. If either end's is not known, the steps count as the same.
func (r *Replica) compareSteps(serverHash string) {
	if r.options.Game == nil {
		// A client that takes its schema from the server has no steps.
		return
	}
	own := r.game.StepsHash()
	outdated := own != "" && serverHash != "" && own != serverHash
	if outdated == r.steps.outdated {
		return
	}
	r.steps.outdated = outdated
	r.callbacks.later(func() {
		r.steps.told = outdated
		if outdated {
			callAll(&r.callbacks.onOutdated)
		}
	})
}

// OnOutdated adds a callback for when the server has other steps than the client. If the others have been told
// already, this one is at the next Dispatch.
func (r *Replica) OnOutdated(f func()) (remove func()) {
	removeListed := r.callbacks.onOutdated.add(f)
	if !r.steps.told {
		return removeListed
	}
	late := new(listeners[func()])
	removeLate := late.add(f)
	r.callbacks.later(func() { callAll(late) })
	return func() {
		removeListed()
		removeLate()
	}
}

func callAll(l *listeners[func()]) {
	for f := range l.all {
		f()
	}
}
