package zone

import "testing"

func TestEachPhaseGoesOnlyWhereTheDiagramSays(t *testing.T) {
	why := clientLeft()
	steps := map[string]func(*life){
		"connect": func(l *life) { l.connect() },
		"lose":    (*life).loseConnection,
		"end":     func(l *life) { l.end(why) },
		"kick":    func(l *life) { l.endInstead(why) },
		"move":    func(l *life) { l.move(Route{Zone: "cave"}) },
	}
	for from, want := range map[phase]map[string]phase{
		joining:   {"connect": connected, "end": leaving, "kick": leaving, "move": leaving},
		connected: {"lose": dropped, "end": leaving, "kick": leaving, "move": leaving},
		dropped:   {"connect": connected, "end": leaving, "kick": leaving, "move": leaving},
		away:      {"connect": connected, "end": leaving, "kick": leaving, "move": leaving},
		leaving:   {},
		inLeave:   {},
		gone:      {},
	} {
		for name, step := range steps {
			l := life{phase: from}
			step(&l)
			to, changes := want[name]
			if !changes {
				to = from
			}
			if l.phase != to {
				t.Errorf("%s takes phase %d to %d, want %d", name, from, l.phase, to)
			}
		}
	}
}

func TestAKickOutranksAMoveUntilLeaveBegins(t *testing.T) {
	var l life
	l.move(Route{Zone: "cave"})
	l.move(Route{Zone: "attic"})
	l.end(clientLeft())
	if l.route.Zone != "attic" {
		t.Errorf("it is moving to %q, and should to the last zone asked for", l.route.Zone)
	}
	l.endInstead(wasEmpty())
	l.move(Route{Zone: "cave"})
	if l.route != nil || l.goodbye.Reason != wasEmpty().Reason {
		t.Errorf("after a kick it is %+v", l)
	}
}
