package declared

import (
	"errors"
	"fmt"
	"go/ast"
	"go/constant"
	"go/types"
	"reflect"
	"time"

	"github.com/tactus-netcode/tactus/clock"
	"github.com/tactus-netcode/tactus/internal/game"
	"github.com/tactus-netcode/tactus/internal/generate/source"
	"github.com/tactus-netcode/tactus/internal/state"
)

// schema declares a game anew, from copies of its types. So the code that makes the server's schema makes this one.
func (s *scanner) schema(g *Game) (string, error) {
	copied := game.New(g.Name)
	kinds := map[*Declaration]*game.Kind{}
	// An input refers to a kind, so the inputs come last.
	for _, inputs := range []bool{false, true} {
		for _, d := range g.Declarations {
			if (d.Sort == Input) != inputs {
				continue
			}
			if err := s.declare(copied, d, kinds); err != nil {
				return "", fmt.Errorf("%s: %q: %w", s.program.Where(d.Call.Pos()), d.Name, err)
			}
		}
	}
	var members []*game.Kind
	for _, d := range g.Declarations {
		if d.Member {
			members = append(members, kinds[d])
		}
	}
	if g.World != nil {
		if err := copied.DeclareWorldStep(nil, members); err != nil {
			return "", fmt.Errorf("%s: the world step: %w", s.program.Where(g.World.Call.Pos()), err)
		}
	}
	return copied.Schema(), nil
}

func (s *scanner) declare(g *game.Game, d *Declaration, kinds map[*Declaration]*game.Kind) error {
	if d.Sort == Queue {
		_, err := g.DeclareQueue(d.Name)
		return err
	}
	t, err := mirror(d.Type, 0)
	if err != nil {
		return err
	}
	switch d.Sort {
	case Kind, MovingKind:
		kinds[d], err = g.DeclareKind(d.Name, "", t)
		if err == nil && d.Sort == MovingKind {
			kinds[d].SetMotion(nil)
		}
	case Shared:
		kinds[d], err = g.DeclareKind(d.Name, state.Shared, t)
	case Input:
		kind := kinds[d.Target]
		if kind == nil {
			return errors.New("its kind must be a package variable of this game that is set once")
		}
		if d.Step == nil && !d.Target.Member {
			return fmt.Errorf("it has no step function, and its kind %q is not in the world step", kind.Name)
		}
		_, err = g.DeclareInput(d.Name, t, kind, nil)
	case Event:
		_, err = g.DeclareEvent(d.Name, t)
	case JoinData, Params, Listing:
		_, err = g.DeclareData(d.Name, t)
	case Message:
		return s.declareMessage(g, d, t)
	case Request:
		var reply reflect.Type
		reply, err = mirror(d.Reply, 0)
		if err == nil {
			_, err = g.DeclareMessage(d.Name, state.Request, false, t, reply)
		}
	}
	return err
}

// deliveries are the modes of messages, by tactus.Delivery.
var deliveries = []string{state.Reliable, state.Unreliable, state.Intent}

func (s *scanner) declareMessage(g *game.Game, d *Declaration, t reflect.Type) error {
	unknown := errors.New("its MessageOptions must be a literal of constants")
	literal, ok := s.resolve(d.Call.Args[2]).(*ast.CompositeLit)
	if !ok {
		return unknown
	}
	var delivery uint64
	var stamped bool
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			element = pair.Value
		}
		// The two options differ in type, so the value says which it is.
		switch value := s.constant(element); {
		case value == nil:
			return unknown
		case value.Kind() == constant.Bool:
			stamped = constant.BoolVal(value)
		default:
			delivery, _ = constant.Uint64Val(value)
		}
	}
	if delivery >= uint64(len(deliveries)) {
		return errors.New("there is no such Delivery")
	}
	_, err := g.DeclareMessage(d.Name, deliveries[delivery], stamped, t, nil)
	return err
}

// known holds the types that package state tells by their name, or by their kind.
var known = map[string]any{
	"tactus/internal/state.ID": state.ID(0), "tactus/clock.Tick": clock.Tick(0), "tactus/clock.Instant": clock.Instant(0),
	"tactus/clock.WallMillis": clock.WallMillis(0), "tactus/clock.NetworkTime": clock.NetworkTime(0),
	"time.Duration": time.Duration(0), "time.Time": time.Time{},

	"bool": false, "string": "", "float32": float32(0), "float64": 0.0,
	"int": 0, "int8": int8(0), "int16": int16(0), "int32": int32(0), "int64": int64(0),
	"uint": uint(0), "uint8": uint8(0), "uint16": uint16(0), "uint32": uint32(0), "uint64": uint64(0),
}

// mirror returns a type that travels exactly as t does.
func mirror(t types.Type, depth int) (reflect.Type, error) {
	if depth > state.MaxDepth {
		return nil, fmt.Errorf("nested more than %d deep, or contains itself", state.MaxDepth)
	}
	if sample, ok := known[source.QualifiedName(t)]; ok {
		return reflect.TypeOf(sample), nil
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if sample, ok := known[types.Typ[u.Kind()].Name()]; ok {
			return reflect.TypeOf(sample), nil
		}
	case *types.Struct:
		return mirrorStruct(u, depth)
	case *types.Array:
		elem, err := mirror(u.Elem(), depth+1)
		if err != nil {
			return nil, err
		}
		return reflect.ArrayOf(int(u.Len()), elem), nil
	case *types.Slice:
		elem, err := mirror(u.Elem(), depth+1)
		if err != nil {
			return nil, err
		}
		return reflect.SliceOf(elem), nil
	case *types.Map:
		key, keyErr := mirror(u.Key(), depth+1)
		elem, err := mirror(u.Elem(), depth+1)
		if keyErr != nil || err != nil {
			return nil, errors.Join(keyErr, err)
		}
		return reflect.MapOf(key, elem), nil
	}
	return nil, fmt.Errorf("%v is not supported", t)
}

func mirrorStruct(s *types.Struct, depth int) (reflect.Type, error) {
	var fields []reflect.StructField
	for i := range s.NumFields() {
		name, travels := WireName(s, i)
		if !travels {
			continue
		}
		t, err := mirror(s.Field(i).Type(), depth+1)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", s.Field(i).Name(), err)
		}
		field := reflect.StructField{Name: s.Field(i).Name(), Type: t, Tag: reflect.StructTag(s.Tag(i))}
		if !s.Field(i).Exported() {
			// An embedded struct travels whatever its name, but reflect makes only exported fields.
			field.Name = "Embedded_" + field.Name
			field.Tag = reflect.StructTag(fmt.Sprintf("tactus:%q", "name="+name+","+field.Tag.Get("tactus")))
		}
		fields = append(fields, field)
	}
	return reflect.StructOf(fields), nil
}

// WireName returns the name that a page knows a struct's field by. It is not ok if the field does not travel.
func WireName(s *types.Struct, i int) (name string, ok bool) {
	v := s.Field(i)
	field := reflect.StructField{Name: v.Name(), Tag: reflect.StructTag(s.Tag(i))}
	if !v.Exported() {
		field.PkgPath = v.Pkg().Path()
	}
	if _, isStruct := v.Type().Underlying().(*types.Struct); isStruct && v.Embedded() {
		field.Anonymous = true
		field.Type = reflect.TypeFor[struct{}]()
	}
	return state.WireName(field)
}
