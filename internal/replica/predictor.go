package replica

import (
	"cmp"
	"reflect"
	"slices"
	"time"
	"unsafe"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/order"
	"github.com/tactus-netcode/tactus/internal/protocol"
	"github.com/tactus-netcode/tactus/internal/state"
	"github.com/tactus-netcode/tactus/internal/wire"
)

const (
	// horizonSeconds bounds how far prediction runs past the server's last word, and so the cost of a replay.
	horizonSeconds = 3
	// smoothing is the time constant with which a correction fades from the screen.
	smoothing = 80 * time.Millisecond
)

// A predictor runs the player's own entities ahead of the server.
type predictor struct {
	w       *mirror
	pacer   *clock.Pacer
	lead    *clock.Lead
	steered bool
	tick    clock.Tick // the pacer's newest
	sampler
	effects

	base       basis
	controlled state.ID
	self       *body
	// The input that the last acknowledged tick ran with, and that the last predicted one did.
	ackedInput, appliedInput state.Record
	inputValue               unsafe.Pointer

	// Bodies are drawn lag behind the pacer. Their offsets fade with the time constant easing.
	lag, easing time.Duration

	step         game.Step
	stepping     stepEffects
	sharedNewest []loaded // by kind
}

// A basis is the server's newest word, from which prediction starts.
type basis struct {
	sample
	stepped clock.Tick // the last tick for which the player was stepped
	acked   clock.InputSequence
	unused  bool
}

// A body is an entity that is simulated on the client.
type body struct {
	kind       *game.Kind
	id         state.ID
	value      unsafe.Pointer
	jumps      uint64
	tick       clock.Tick
	last, now  state.Record // after the tick before, and after tick
	was        state.Record // now, before the newest replay
	pose       state.Record
	offset     []float64 // what is left of corrections, on screen only
	motionless bool      // its entity has despawned, and the render clock has yet to get there
}

func newBody(k *game.Kind, id state.ID, value unsafe.Pointer) *body {
	b := &body{kind: k, id: id, value: value}
	b.last, b.now, b.was, b.pose = k.Exact.NewRecord(), k.Exact.NewRecord(), k.Exact.NewRecord(), k.Exact.NewRecord()
	b.offset = make([]float64, len(b.now.Nums))
	return b
}

// rewind puts a body back to the server's state after a tick.
func (b *body) rewind(record state.Record, tick clock.Tick) {
	b.was.Set(b.now)
	if tick != b.tick || b.kind.Exact.Differs(b.now, record) {
		b.last.Set(record)
	}
	b.now.Set(record)
	b.tick, b.jumps = tick, b.kind.Exact.Mark(record, state.MarkJumps)
	reflect.NewAt(b.kind.Type.GoType(), b.value).Elem().SetZero()
	b.kind.Exact.Load(b.value, record)
}

// capture records a step's result. A field that cannot travel keeps its last value, as it does on the server, which
// is where it gets reported.
func (b *body) capture(tick clock.Tick, scratch *state.Writer) {
	b.last.Set(b.now)
	_ = b.kind.Exact.Capture(b.now, b.value, b.last, scratch)
	b.kind.Exact.SetMark(b.now, state.MarkJumps, b.jumps)
	b.tick = tick
}

func (p *predictor) horizon() int64 { return horizonSeconds * int64(p.w.schedule.RateAt(p.tick)) }

func (p *predictor) rebase(s sample, tick clock.Tick, r *wire.InputReport) {
	if tick < p.base.tick {
		return
	}
	old := p.base.sample
	p.base = basis{sample: s.retain(), stepped: tick.Add(-int64(r.OpenTicks)), acked: r.AcknowledgedSequence, unused: true}
	p.base.tick = tick
	old.release()
}

// reconcile starts again from the server's newest word, and replays the inputs that it had not run.
func (p *predictor) reconcile() {
	if !p.base.unused {
		return
	}
	p.base.unused = false
	id, input, record := p.findControlled()
	p.controlled = id
	if input != nil && input != p.input {
		p.use(input)
	}
	for p.pending.Len() > 0 && p.pending.Items()[0].sequence <= p.base.acked {
		done := p.pending.Pop().Record
		p.ackedInput.Set(done)
		p.spare.Put(done)
	}
	p.reconcileSpawns()
	switch {
	case input != nil && input.Step != nil && !p.w.r.noPrediction:
		p.replay(id, record)
	case p.self == nil:
	case input == nil && !(state.Sight{Frame: p.base.viewed}).Sees(p.self.kind.Index(), p.self.id):
		p.self.motionless = true
	default:
		p.self = nil
	}
}

func (p *predictor) findControlled() (state.ID, *game.Input, state.Record) {
	for kind := range p.base.owned.Tables {
		table := &p.base.owned.Tables[kind]
		for i, id := range table.IDs {
			index := table.Layout.Mark(table.Row(i), state.MarkControl) - 1
			if inputs := p.w.game.Inputs(); index < uint64(len(inputs)) && inputs[index].Target.Index() == kind {
				return id, inputs[index], table.Row(i)
			}
		}
	}
	return 0, nil, state.Record{}
}

// use changes the type of input. Those of the old type that are on their way run as neutral ones.
func (p *predictor) use(input *game.Input) {
	p.input, p.pending, p.spare = input, order.Queue[pending]{}, protocol.RecordPool{}
	p.ackedInput, p.appliedInput = input.Layout.NewRecord(), input.Layout.NewRecord()
	if input.Step != nil {
		p.inputValue = reflect.New(input.Type.GoType()).UnsafePointer()
	}
}

func (p *predictor) replay(id state.ID, record state.Record) {
	k := p.input.Target
	continues := p.self != nil && p.self.id == id && p.self.kind == k
	if !continues {
		p.self = newBody(k, id, reflect.New(k.Type.GoType()).UnsafePointer())
	}
	p.self.motionless = false
	p.self.rewind(record, p.base.stepped)
	p.appliedInput.Set(p.ackedInput)
	p.stepSelf(false)
	// If the server is ahead of the pacer, frames had stopped, and there is no prediction to compare.
	if continues && p.base.stepped <= p.tick {
		p.correct(p.self)
	}
}

func (p *predictor) correct(b *body) {
	if b.kind.Exact.Differs(b.was, b.now) {
		p.w.r.stats.Corrections++
	}
	b.kind.Exact.Absorb(b.offset, b.was, b.now)
}

// predict brings every body up to the pacer's tick. If that tick has a new input, its effects show.
func (p *predictor) predict(fresh bool) {
	if p.self != nil && !p.self.motionless {
		p.stepSelf(fresh)
	}
	for _, s := range p.spawns {
		p.move(s)
	}
}

// stepSelf fills the ticks that have no input exactly as the server will.
func (p *predictor) stepSelf(fresh bool) {
	b, inputs := p.self, p.pending.Items()
	for b.tick < min(p.tick, p.base.stepped.Add(p.horizon())) {
		step := p.begin(b, b.tick+1)
		if i, ok := slices.BinarySearchFunc(inputs, step.Tick(), func(in pending, t clock.Tick) int { return cmp.Compare(in.Tick, t) }); ok {
			p.appliedInput.Set(inputs[i].Record)
			p.stepping.sequence, p.stepping.fresh = inputs[i].sequence, fresh && step.Tick() == p.tick
		} else {
			p.input.Layout.Neutralise(p.appliedInput)
		}
		p.input.Layout.Load(p.inputValue, p.appliedInput)
		p.input.Step(step, b.value, p.inputValue)
		b.capture(step.Tick(), &p.w.r.bits)
	}
}

func (p *predictor) begin(b *body, tick clock.Tick) *game.Step {
	p.stepping = stepEffects{predictor: p, body: b}
	p.step = game.NewStep(p.w.schedule, tick, b.id, &p.stepping)
	return &p.step
}

func (p *predictor) shared(k *game.Kind) unsafe.Pointer {
	return p.sharedNewest[k.IndexIn(p.w.game)].get(k, p.base.viewed)
}

// poseBodies draws each body one tick behind the pacer, between its last two ticks, so that it moves steadily at any
// frame rate. A change of rate changes that lag, and the difference is played out at a tenth of real time.
func (p *predictor) poseBodies() {
	lagWas := cmp.Or(p.lag, p.pacer.Interval())
	p.lag = p.pacer.Interval()
	p.easing = max(p.easing-p.w.frame.Elapsed, 10*(p.lag-lagWas).Abs(), smoothing)
	keep := float64(p.easing) / float64(p.easing+p.w.frame.Elapsed)
	if p.self != nil {
		p.pose(p.self, lagWas, keep)
	}
	for _, s := range p.spawns {
		p.pose(s.body, lagWas, keep)
	}
}

// behind sets dst to a body as it was some time before the pacer's position.
func (p *predictor) behind(dst state.Record, b *body, lag time.Duration) {
	dst.Set(b.now)
	if b.tick == p.tick {
		back := float64(lag) - p.pacer.Alpha()*float64(p.lag)
		b.kind.Exact.Blend(dst, b.last, back/float64(p.w.schedule.IntervalAt(b.tick)))
	}
}

func (p *predictor) pose(b *body, lagWas time.Duration, keep float64) {
	p.behind(b.pose, b, p.lag)
	if lagWas != p.lag {
		p.behind(b.was, b, lagWas)
		b.kind.Exact.Absorb(b.offset, b.was, b.pose)
	}
	b.kind.Exact.Displace(b.pose, b.offset)
	for i := range b.offset {
		// Left to fade, an offset would turn denormal and be slow.
		b.offset[i] *= keep
		if b.offset[i]*b.offset[i] < 1e-24 {
			b.offset[i] = 0
		}
	}
}
