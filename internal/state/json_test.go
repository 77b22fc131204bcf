package state

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
	"time"
	"unsafe"
)

type wish struct {
	Name   string  `tactus:"len=4"`
	Seats  uint8   `tactus:"min=2,max=8"`
	Speed  float32 `tactus:"max=0.1"`
	Size   float64 `tactus:"step=0.5"`
	Open   bool
	Length time.Duration
	Tint   [2]int8
	Maps   []string    `tactus:"len=2"`
	Bans   map[int]int `tactus:"len=2"`
	Home   struct{ X int }
}

func wishCodec(t testing.TB) *Codec {
	described, err := Describe(reflect.TypeFor[wish](), AsPayload)
	if err != nil {
		t.Fatal(err)
	}
	return NewCodec(described)
}

func TestAValueIsTheSameFromJSONAsFromGo(t *testing.T) {
	c := wishCodec(t)
	want := wish{
		Name: "<é>", Seats: 3, Speed: 0.1, Size: 1.5, Open: true, Length: 1500 * time.Microsecond, Tint: [2]int8{-1, 0},
		Maps: []string{"a"}, Bans: map[int]int{-5: 1, 10: 2},
	}
	fromGo, err := c.ValueOf(unsafe.Pointer(&want))
	if err != nil {
		t.Fatal(err)
	}
	typed := ` {"bans": {"10": 2, "-5": 1}, "name": "<\u00e9>", "seats": 3.0, "speed": 0.1, "size": 1.4, "open": true, "length": 1.5, "tint": [-1], "maps": ["a"]}`
	for _, text := range []string{typed, fromGo.JSON} {
		v, err := c.ParseJSON(text)
		if err != nil {
			t.Fatal(err)
		}
		var got wish
		if err := c.Unmarshal(v.Packed, unsafe.Pointer(&got)); err != nil || !reflect.DeepEqual(got, want) || v.JSON != fromGo.JSON {
			t.Errorf("%s is %+v and %s, %v", text, got, v.JSON, err)
		}
	}
}

func TestJSONOutsideItsBoundsIsRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		`[1]`:                    "not a JSON object",
		`{"name": "a"} x`:        "not a JSON object",
		`{"nick": "a"}`:          `field "nick" is not declared`,
		`{"name": "abcde"}`:      "field name has 5 bytes",
		`{"name": 5}`:            "field name must be a string",
		`{"seats": 9}`:           "field seats is 9, outside its range of 2 to 8",
		`{"seats": 2.5}`:         "field seats is 2.5, and must be a whole number",
		`{"seats": "3"}`:         "field seats must be a number",
		`{"size": 1e300}`:        "field size is 1e+300",
		`{"speed": -1e300}`:      "field speed is NaN or infinite",
		`{"open": 1}`:            "field open must be true or false",
		`{"tint": [1, 2, 3]}`:    "field tint has 3 elements",
		`{"tint": [128]}`:        "field tint is 128",
		`{"bans": {"x": 1}}`:     `field bans has the key "x"`,
		`{"home": {"y": 1}}`:     `field home field "y" is not declared`,
		`{"maps": ["", "", ""]}`: "field maps has 3 elements",
	} {
		if _, err := wishCodec(t).ParseJSON(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %s", text, err, want)
		}
	}
}

func TestAFilterHasOnlyTheFieldsThatItWasGiven(t *testing.T) {
	c := wishCodec(t)
	room, _ := c.ParseJSON(`{"name": "tag", "size": 1.5}`)
	for text, want := range map[string]bool{
		``: true, `{"name": "tag", "open": false}`: true, `{"size": 1.4, "seats": 2}`: true, `{"name": null}`: true,
		`{"name": ""}`: false, `{"name": "tag", "open": true}`: false,
	} {
		if filter, err := c.ParseFilter(text); err != nil || room.Has(filter) != want {
			t.Errorf("%s: %v, %v", text, filter, err)
		}
	}
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"bans": {"10": 2, "-5": 1}, "name": "\ud800", "seats": 3, "speed": -0, "size": 1.4, "length": 1.5, "tint": [-1], "maps": ["a", null]}`)
	f.Add(`{"bans": {"1": 2, "+1": 1}, "home": {"x": 1e15}}`)
	c := wishCodec(f)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := c.ParseJSON(text)
		if err != nil {
			return
		}
		var got wish
		if err := c.Unmarshal(v.Packed, unsafe.Pointer(&got)); err != nil {
			t.Fatalf("%s was accepted, and does not unpack: %v", text, err)
		}
		again, err := c.ParseJSON(v.JSON)
		if err != nil || !bytes.Equal(again.Packed, v.Packed) {
			t.Fatalf("%s became %s, which is another value: %v", text, v.JSON, err)
		}
	})
}
