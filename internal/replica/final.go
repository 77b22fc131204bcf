package replica

import (
	"math"

	"github.com/tactus-netcode/tactus/internal/order"
)

// showFinal takes the view to the newest state that has arrived, for a client that will draw no further. The game hears
// of all that lay between, in order. Predictions give way to the server's last word.
func (w *mirror) showFinal() {
	w.dropPredictions()
	w.reach(order.NoClock)
	if w.at.viewed != nil {
		w.viewed.draw(nil, w.at.viewed, nil, &placement{})
		w.owned.draw(nil, w.at.owned, nil, &placement{})
	}
	if w.at.tick != 0 {
		w.frame.Time = max(w.frame.Time, w.at.time)
		w.framed = true
	}
	w.playPassed()
	w.playLog(order.NoClock)
	w.withdrawEvents(math.MaxUint32)
	w.retireSpawns()
}

// dropPredictions stops predicting the player's entity, and readies every predicted spawn to be handed to the view.
func (p *predictor) dropPredictions() {
	if p.base.owned == nil {
		return
	}
	p.controlled, _, _ = p.findControlled()
	p.self = nil
	for _, s := range p.spawns {
		if !s.confirmed {
			p.match(s, &p.base.owned.Tables[s.kind.Index()])
		}
		if !s.confirmed {
			p.hide(s, Withdrawn)
		}
		s.retireAt = 1
	}
}
