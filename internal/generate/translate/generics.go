package translate

import (
	"go/types"
	"slices"
)

// A substitution gives the type parameters of one instance of a function their arguments.
type substitution struct {
	arguments map[*types.TypeParam]types.Type
	context   *types.Context
}

func (s substitution) apply(t types.Type) types.Type {
	if len(s.arguments) == 0 {
		return t
	}
	switch u := types.Unalias(t).(type) {
	case *types.TypeParam:
		return s.arguments[u]
	case *types.Pointer:
		return types.NewPointer(s.apply(u.Elem()))
	case *types.Slice:
		return types.NewSlice(s.apply(u.Elem()))
	case *types.Array:
		return types.NewArray(s.apply(u.Elem()), u.Len())
	case *types.Map:
		return types.NewMap(s.apply(u.Key()), s.apply(u.Elem()))
	case *types.Tuple:
		return s.tuple(u)
	case *types.Signature:
		return s.signature(u)
	case *types.Struct:
		return s.structure(u)
	case *types.Interface:
		var methods []*types.Func
		for method := range u.Methods() {
			methods = append(methods, types.NewFunc(method.Pos(), method.Pkg(), method.Name(), s.signature(method.Signature())))
		}
		return types.NewInterfaceType(methods, nil).Complete()
	case *types.Named:
		if u.TypeArgs().Len() > 0 {
			// Without validation, Instantiate returns no error.
			instance, _ := types.Instantiate(s.context, u.Origin(), s.list(u.TypeArgs()), false)
			return instance
		}
	}
	return t
}

func (s substitution) list(arguments *types.TypeList) []types.Type {
	all := slices.Collect(arguments.Types())
	for i, t := range all {
		all[i] = s.apply(t)
	}
	return all
}

func (s substitution) tuple(t *types.Tuple) *types.Tuple {
	var variables []*types.Var
	for v := range t.Variables() {
		variables = append(variables, types.NewParam(v.Pos(), v.Pkg(), v.Name(), s.apply(v.Type())))
	}
	return types.NewTuple(variables...)
}

func (s substitution) signature(t *types.Signature) *types.Signature {
	return types.NewSignatureType(nil, nil, nil, s.tuple(t.Params()), s.tuple(t.Results()), t.Variadic())
}

func (s substitution) structure(t *types.Struct) *types.Struct {
	var fields []*types.Var
	var tags []string
	for i := range t.NumFields() {
		v := t.Field(i)
		fields = append(fields, types.NewField(v.Pos(), v.Pkg(), v.Name(), s.apply(v.Type()), v.Embedded()))
		tags = append(tags, t.Tag(i))
	}
	return types.NewStruct(fields, tags)
}
