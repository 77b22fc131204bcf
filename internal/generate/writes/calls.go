package writes

import (
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/tactus-netcode/tactus/internal/generate/source"
)

// readers matches the functions of the standard library that write through none of their arguments. Any other is taken
// to write through them all.
var readers = regexp.MustCompile(`^(\(?\*?(log|log/slog|strings|strconv|errors|math|cmp|time)\.|fmt\.[A-Z]?[pP]rint|fmt\.Errorf|` +
	`reflect\.DeepEqual|encoding/json\.Marshal|\(\*encoding/json\.Encoder\)|maps\.(All|Clone|Equal|Keys|Values)|sort\.Search|` +
	`slices\.(All|Backward|BinarySearch|Chunk|Clone|Collect|Compare|Concat|Contains|Equal|Index|IsSorted|Max|Min|Repeat|Sorted|Values))`)

// fillers matches the exceptions among those, which fill an argument.
var fillers = regexp.MustCompile(`\.(Append\w*|Read|ReadAt|As)$`)

// copiers matches those whose result shares nothing with an argument but its elements.
var copiers = regexp.MustCompile(`^(slices\.(Clone|Concat|Repeat)|maps\.Clone)$`)

func (g *Graph) call(n *ast.CallExpr) {
	if g.info.Types[n.Fun].IsType() {
		g.flow(g.sources(n.Args[0]), n)
		return
	}
	switch callee := typeutil.Callee(g.info, n).(type) {
	case *types.Builtin:
		g.builtin(callee.Name(), n)
	case *types.Func:
		g.direct(callee.Origin(), n)
	default:
		g.indirect(n)
	}
}

func (g *Graph) builtin(name string, n *ast.CallExpr) {
	switch name {
	case "append", "copy":
		// A slice with no spare capacity, such as s[:0:0], is not written by append.
		if cut, ok := n.Args[0].(*ast.SliceExpr); !ok || !cut.Slice3 || name == "copy" {
			g.write(g.sources(n.Args[0]), n)
		}
		if t := element(g.info.TypeOf(n.Args[0])); hasReferences(t) {
			for _, argument := range n.Args {
				g.flow(g.sources(argument), g.stored(cells, t))
			}
		}
	case "clear", "delete":
		g.write(g.sources(n.Args[0]), n)
	case "new":
		if !g.info.Types[n.Args[0]].IsType() {
			g.flow(g.sources(n.Args[0]), g.stored(cells, g.info.TypeOf(n.Args[0])))
		}
	case "Add", "Slice", "SliceData":
		g.flow(g.sources(n.Args[0]), n)
	}
}

// pass hands each argument's sources to a parameter.
func (g *Graph) pass(n *ast.CallExpr, to func(index int, t types.Type) node) {
	signature, ok := core(g.info.TypeOf(n.Fun)).(*types.Signature)
	if !ok {
		return
	}
	last := signature.Params().Len() - 1
	for i := range max(len(n.Args), last+1) {
		if len(n.Args) == 0 {
			break
		}
		// One call can give all the arguments.
		from := g.sources(n.Args[min(i, len(n.Args)-1)])
		t := signature.Params().At(min(i, last)).Type()
		if i >= last && signature.Variadic() && !n.Ellipsis.IsValid() {
			g.flow(from, g.stored(cells, element(t)))
		} else if hasReferences(t) {
			g.flow(from, to(i, t))
		}
	}
}

func (g *Graph) indirect(n *ast.CallExpr) {
	g.pass(n, func(_ int, t types.Type) node { return g.stored(arguments, t) })
	if signature, ok := core(g.info.TypeOf(n.Fun)).(*types.Signature); ok {
		for v := range signature.Results().Variables() {
			g.flow([]node{g.loaded(results, v.Type())}, n)
		}
	}
}

func (g *Graph) direct(f *types.Func, n *ast.CallExpr) {
	selector, _ := ast.Unparen(n.Fun).(*ast.SelectorExpr)
	selection := g.info.Selections[selector]
	switch {
	case selection != nil && selection.Kind() == types.MethodExpr:
		g.indirect(n)
	case isAbstract(f):
		g.pass(n, func(i int, _ types.Type) node { return slot{f.Name(), i} })
		g.flow([]node{slot{f.Name(), resultSlot}}, n)
	case g.isRead(f):
		g.pass(n, func(i int, _ types.Type) node { return f.Signature().Params().At(i) })
		g.flow([]node{result{g.program.Function(f)}}, n)
	default:
		g.library(f, n)
	}
}

func isAbstract(f *types.Func) bool {
	return f.Signature().Recv() != nil && types.IsInterface(f.Signature().Recv().Type())
}

// isRead reports whether a function's body is part of the graph.
func (g *Graph) isRead(f *types.Func) bool {
	pkg := g.program.Package(f.Pkg())
	return pkg != nil && !pkg.Library && g.program.Function(f).Body != nil
}

func isReader(f *types.Func) bool {
	name := f.FullName()
	return readers.MatchString(name) && !fillers.MatchString(name) || strings.HasPrefix(f.Pkg().Path(), source.Tactus)
}

// library reads a call of a function whose body is not part of the graph.
func (g *Graph) library(f *types.Func, n *ast.CallExpr) {
	for _, argument := range n.Args {
		from := g.sources(argument)
		t := g.info.TypeOf(argument)
		if !isReader(f) {
			g.write(from, n)
		}
		if !copiers.MatchString(f.FullName()) || n.Ellipsis.IsValid() {
			g.flow(from, n)
		}
		if f.FullName() == "slices.Chunk" {
			// Its iterator yields parts of the slice itself.
			g.flow(from, g.stored(arguments, t))
		}
		if f.Pkg().Path() == source.Tactus {
			// A zone keeps what is spawned, and hands out pointers to it.
			g.flow(from, g.stored(cells, t))
		} else if hasReferences(element(t)) {
			// Elements may be copied to the result, or given to a callback.
			g.flow(from, g.stored(cells, element(t)))
			g.flow(from, g.stored(arguments, element(t)))
		}
	}
}

// receiver hands a method its receiver, whether the method is called or kept as a value.
func (g *Graph) receiver(e *ast.SelectorExpr) {
	selection := g.info.Selections[e]
	if selection == nil || selection.Kind() != types.MethodVal {
		return
	}
	method := selection.Obj().(*types.Func).Origin()
	receiver := method.Signature().Recv()
	if !hasReferences(receiver.Type()) {
		return
	}
	from := g.selected(e)
	held := is[*types.Pointer](selection.Recv()) || slices.ContainsFunc(g.path(e), isPointerField)
	if is[*types.Pointer](receiver.Type()) && !held {
		from = g.address(e.X)
		g.expose(e.X)
	}
	switch {
	case isAbstract(method):
		g.flow(from, slot{method.Name(), receiverSlot})
	case g.isRead(method):
		g.flow(from, receiver)
	case !isReader(method):
		g.write(from, e)
	}
}
