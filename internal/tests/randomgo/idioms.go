package randomgo

import (
	"fmt"
	"regexp"
	"strings"
)

// idioms are what the rules of the other statements leave out: nil, empty and growing slices, recursion, local types,
// and generic types with methods. In them $T is any type, <T> an expression of it, and "see x" reports a $T. Their own
// names start with a z, which no other variable's does.
var idioms = []string{
	`var zs []$T
	o.Bool(#, zs == nil)
	for range <uint8> % 6 {
		zs = append(zs, <T>)
	}
	zs = append(zs, <[]T>...)
	zs = append(zs[:0], zs[1:]...)
	o.Bool(#, zs == nil)
	for _, z := range zs {
		see z
	}`,
	`zs := make([]$T, 0, 4)
	za := append(zs, <T>, <T>)
	zb := append(za[:1], <T>, <T>)
	o.Number(#, float64(cap(zb[1:2:3])))
	see za[1]
	see zs[:3][2]`,
	`zs := slices.Clone(<[]T>)
	zs = append(zs, <T>, <T>)
	zs = slices.Delete(zs, 1, 2)
	zs = slices.DeleteFunc(zs, func($T) bool { return lib.Tap(o, #, o.Calls%2 == 0) })
	for _, z := range zs {
		see z
	}`,
	`var zs []lib.Pair[int8, $T]
	for zi := range <uint8> % 20 {
		zs = append(zs, lib.PairOf(int8(zi*77) % 4, <T>))
	}
	slices.SortFunc(zs, func(za, zb lib.Pair[int8, $T]) int { return cmp.Compare(za.First, zb.First) })
	for zi := range zs {
		see zs[zi].Second
	}`,
	`var zp *$T
	if (<bool>) {
		zp = new(<T>)
	}
	if zp != nil {
		see *zp
	}`,
	`var zm map[string]$T
	_, zok := zm[<string>]
	delete(zm, "a")
	o.Bool(#, zok || zm != nil || len(zm) > 0)`,
	`var zs lib.Stack[$T]
	zs.Push(<T>)
	zpush := zs.Push
	zpush(<T>)
	for z, zok := zs.Pop(); zok; z, zok = zs.Pop() {
		see z
	}`,
	`var zl *lib.List[$T]
	for range 3 {
		zl = zl.With(<T>)
	}
	for z := range zl.Reversed().All {
		see z
		if (<bool>) {
			break
		}
	}`,
	`var zf func(int, $T) $T
	zf = func(zn int, z $T) $T {
		if zn == 0 {
			return <T>
		}
		zr := zf(zn-1, z)
		see z
		return zr
	}
	see zf(2, <T>)`,
	`var zfs []func() $T
	var zps []*$T
	for zi, z := 0, (<T>); zi < 3; zi++ {
		zfs = append(zfs, func() $T { return z })
		zps = append(zps, &z)
		if zi == 1 {
			continue
		}
		z = <T>
	}
	*zps[1] = <T>
	for _, zf := range zfs {
		see zf()
	}`,
	`type zlocal struct{ zv $T }
	type zother struct{ zv $T }
	za := zlocal{<T>}
	zb := zother(za)
	zc := struct{ zv $T }(zb)
	zp := (*zother)(&za)
	zp.zv = <T>
	see za.zv
	see zb.zv
	see zc.zv
	_, zok := any(za).(zother)
	o.Bool(#, zok)`,
	`zrows := [][2]$T{{<T>, <T>}, {<T>, <T>}}
	zp := &zrows[0][1]
	zrows[0], zrows[1] = zrows[1], zrows[0]
	see *zp
	for zi, z := range zrows[1] {
		zrows[1][1-zi] = z
	}
	see zrows[1][0]`,
	`zn := <uint8> % 4
	for zn > 0 {
		zn--
		see <T>
	}
	for {
		zn++
		if zn > 2 {
			break
		}
	}
	o.Number(#, float64(zn))`,
}

// panics are statements that may panic. The translation must then throw, after the same reports.
var panics = []string{
	`zs := <[]T>
	zi := <int8> % 6
	see zs[zi]`,
	`za := [2]$T{<T>, <T>}
	zi := <uint64> % 3
	za[zi] = za[0]`,
	`zs := []$T{<T>, <T>}
	zi := <int8> % 4
	o.Number(#, float64(len(zs[zi:])))`,
	`zn := <int32> % 2
	o.Number(#, float64(7 / zn))`,
	`zn := <uint64> % 2
	o.Unsigned(#, 7 % zn)`,
	`zn := <int8>
	o.Number(#, float64(int32(1) << zn))`,
	`zp := lib.Either(<bool>, nil, new(<T>))
	z := *zp
	see z`,
	`z := <T>
	zm := lib.Either(<bool>, nil, map[int8]$T{})
	zm[1] = z`,
	`z := lib.Either[any](<bool>, <int16>, <int32>)
	o.Number(#, float64(z.(int16)))`,
	`if (<bool>) {
		panic("stop")
	}`,
}

var seeLine = regexp.MustCompile(`(?m)^\s*see (.*)$`)

func (g *generator) idiom() string { return g.instantiate(pick(g, idioms)) }

func (g *generator) mayPanic() string { return g.instantiate(pick(g, panics)) }

func (g *generator) instantiate(pattern string) string {
	defer g.enter()()
	g.depth = 1
	g.nesting = 0
	t := g.someType(anyType)
	pattern = strings.ReplaceAll(pattern, "$T", t.name)
	for strings.Contains(pattern, "#") {
		pattern = strings.Replace(pattern, "#", fmt.Sprint(g.next()), 1)
	}
	pattern = seeLine.ReplaceAllStringFunc(pattern, func(line string) string {
		return g.report(seeLine.FindStringSubmatch(line)[1], t)
	})
	return "{\n" + g.fill(pattern, t) + "\n}"
}
