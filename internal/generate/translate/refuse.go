package translate

import (
	"go/token"
	"go/types"
	"strings"

	"github.com/tactus-netcode/tactus/internal/generate/source"
)

// A link is one step on the way from a starting point to the code that is being translated.
type link struct {
	name string
	from token.Pos
}

// onServer is the way out of most that a page cannot do.
const onServer = "emit an event from the step, and do this in the match's Tick"

// follow runs translate as reached from the present position, under a name.
func (m *module) follow(name string, translate func()) {
	from := m.at
	m.chain = append(m.chain, link{name, from})
	translate()
	m.chain = m.chain[:len(m.chain)-1]
	m.at = from
}

// refuse ends the translation. It names the last line of the game's own that led here.
func (m *module) refuse(what, wayOut string) {
	r := &source.Refusal{Where: m.program.Where(m.at), What: what, WayOut: wayOut}
	for _, l := range m.chain {
		r.Chain = append(r.Chain, l.name+", reached from "+m.program.Where(l.from))
		if m.isLibrary(m.at) && !m.isLibrary(l.from) {
			r.Where = m.program.Where(l.from)
			r.What = l.name + " cannot be translated: at " + m.program.Where(m.at) + ", " + what
			r.WayOut = "write what you need of " + l.name + " in the game's own code"
		}
	}
	panic(r)
}

func (m *module) isLibrary(pos token.Pos) bool {
	pkg := m.program.PackageAt(pos)
	return pkg == nil || pkg.Library
}

func catchRefusal(err *error) {
	switch r := recover().(type) {
	case nil:
	case *source.Refusal:
		*err = r
	default:
		panic(r)
	}
}

// waysOut says what to use in place of a package.
var waysOut = map[string]string{
	"fmt":          onServer,
	"time":         "use step.Now, step.DT and time.Duration",
	"math/rand":    randomWayOut,
	"math/rand/v2": randomWayOut,
	"crypto/rand":  randomWayOut,
	"reflect":      "use generics or a type switch",
	"unsafe":       "use plain fields, or math.Float64bits",
	"sort":         "use package slices",
	"maps":         "range over slices.Sorted(maps.Keys(m)), or keep the keys in a slice",
}

const randomWayOut = "compute the number from step.Tick and a uint32 seed in the entity, or draw it in the match's Tick"

// admit refuses a function or variable that a page does not have.
func (m *module) admit(object types.Object) {
	path := object.Pkg().Path()
	receiver := ""
	if f, ok := object.(*types.Func); ok && f.Signature().Recv() != nil {
		receiver = source.QualifiedName(pointee(f.Signature().Recv().Type()))
	}
	switch {
	case m.program.Package(object.Pkg()) == nil:
	case path == "time" && !m.isLibraryOf(path) && receiver != "time.Duration":
	case path == "math/rand/v2" && !m.isLibraryOf(path) && receiver == "" && !strings.HasPrefix(object.Name(), "New"):
	default:
		return
	}
	m.refuseForeign(object)
}

func (m *module) isLibraryOf(path string) bool {
	pkg := m.program.PackageAt(m.at)
	return pkg != nil && pkg.Types.Path() == path
}

func (m *module) refuseForeign(object types.Object) {
	wayOut, ok := waysOut[object.Pkg().Path()]
	if !ok {
		wayOut = "write what you need of it in the game's own code; or " + onServer
	}
	m.refuse(displayName(object)+" cannot run in a page", wayOut)
}

func (m *module) refuseChannel() { m.refuse("a channel cannot be translated", "use a slice") }

func (m *module) refuseComplex() {
	m.refuse("a complex number cannot be translated", "use a struct of two floats")
}

// displayName returns a name such as math.Sin or arena.Level.blocks.
func displayName(object types.Object) string {
	name := object.Name()
	if f, ok := object.(*types.Func); ok && f.Signature().Recv() != nil {
		if receiver, ok := types.Unalias(pointee(f.Signature().Recv().Type())).(*types.Named); ok {
			name = receiver.Obj().Name() + "." + name
		}
	}
	if object.Pkg() == nil {
		return name
	}
	return object.Pkg().Name() + "." + name
}
