package translate

import (
	"embed"
	"io/fs"
	"regexp"
	"strings"
	"sync"
)

//go:embed runtime/*.ts
var runtimeFiles embed.FS

//go:embed runtime/GO-LICENSE
var goLicence string

var helperStart = regexp.MustCompile(`(?m)^export (?:function|const|class|interface) (\w+)`)

// helpers returns the declarations of the folder runtime.
var helpers = sync.OnceValue(func() []*item {
	var all []*item
	files, _ := fs.Glob(runtimeFiles, "runtime/*.ts")
	for _, file := range files {
		text, _ := runtimeFiles.ReadFile(file)
		for chunk := range strings.SplitSeq(strings.ReplaceAll(string(text), "\r", ""), "\n\n") {
			if start := helperStart.FindStringSubmatch(chunk); start != nil {
				private := strings.Replace(chunk, start[0], strings.TrimPrefix(start[0], "export "), 1)
				all = append(all, &item{name: start[1], section: helperSection, text: strings.TrimSpace(private)})
			}
		}
	}
	return all
})

// An intrinsic stands in for a function of package math or math/bits. Outside package math the checked form is used, if there is one.
type intrinsic struct{ plain, checked string }

var intrinsics = map[string]intrinsic{
	"math.Abs":             {plain: "Math.abs"},
	"math.Ceil":            {plain: "Math.ceil"},
	"math.Floor":           {plain: "Math.floor"},
	"math.Sqrt":            {plain: "Math.sqrt"},
	"math.sqrt":            {plain: "Math.sqrt"},
	"math.Trunc":           {plain: "Math.trunc"},
	"math.IsNaN":           {plain: "Number.isNaN"},
	"math.IsInf":           {plain: "isInfinite"},
	"math.Inf":             {plain: "infinity"},
	"math.NaN":             {plain: "notANumber"},
	"math.Round":           {plain: "roundAway"},
	"math.RoundToEven":     {plain: "roundToEven"},
	"math.trigReduce":      {plain: "reduceAngle"},
	"math/bits.Len64":      {plain: "bitLength"},
	"math/bits.Mul64":      {plain: "multiplyWide"},
	"math/bits.Add64":      {plain: "addWide"},
	"math.Float64frombits": {plain: "float64FromBits"},
	"math.Float32frombits": {plain: "float32FromBits"},
	"math.Float64bits":     {"float64Bits", "checkedFloat64Bits"},
	"math.Float32bits":     {"float32Bits", "checkedFloat32Bits"},
	"math.Signbit":         {"signbit", "checkedSignbit"},
	"math.Copysign":        {"copysign", "checkedCopysign"},
}

// guards names the helper that checks a function's argument, where Go's assembly and its pure Go disagree outright.
var guards = map[string]string{"math.log": "notSubnormal"}
