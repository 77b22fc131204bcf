package sim

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestTheSummaryGivesWhatWasDeferredAndTheBytesByKind(t *testing.T) {
	r := run(t, Options{Link: named(t, "lan"), Duration: 10 * sec})
	longer := run(t, Options{Link: named(t, "lan"), Duration: 20 * sec})
	if rate := r.KindRates["player"]; rate < defaultRate/8 || math.Abs(longer.KindRates["player"]-rate) > rate/10 {
		t.Errorf("bytes a second: %v in 10 s, and %v in 20 s", r.KindRates, longer.KindRates)
	}

	r.Deferred = 12.5
	r.DeferredAge = 80 * ms
	var text, object strings.Builder
	if err := r.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	want := fmt.Sprintf("12.5 entities deferred, 80.0 ms old; bytes a second: drone %.0f, player %.0f", r.KindRates["drone"], r.KindRates["player"])
	if !strings.Contains(text.String(), want) {
		t.Errorf("no %q in\n%s", want, &text)
	}
	if err := r.WriteJSON(&object); err != nil {
		t.Fatal(err)
	}
	var got struct {
		Deferred float64            `json:"deferred"`
		Age      float64            `json:"deferred_age_ms"`
		Rates    map[string]float64 `json:"bytes_per_second_by_kind"`
	}
	err := json.Unmarshal([]byte(object.String()), &got)
	if err != nil || got.Deferred != 12.5 || got.Age != 80 || got.Rates["player"] != r.KindRates["player"] {
		t.Errorf("%v: %s", err, &object)
	}
}
