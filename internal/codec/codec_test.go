package codec

import (
	"errors"
	"flag"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

type record struct {
	small   int8
	Wide    uint64
	Name    string
	Tags    []string
	Bytes   []byte
	Grid    [2][]float32
	Counts  map[string][]int16
	Next    *record
	Nothing []struct{}
}

func roundTrip[T any](t interface{ Fatalf(string, ...any) }, value T) {
	data, err := Marshal(NewRules(), value)
	if err != nil {
		t.Fatalf("%v", err)
	}
	if got, err := Unmarshal[T](NewRules(), data); err != nil || !reflect.DeepEqual(got, value) {
		t.Fatalf("%#v came back as %#v, %v", value, got, err)
	}
}

func TestValuesComeBackExactly(t *testing.T) {
	type random struct {
		A int8
		B map[string][]uint32
		C *[]string
		D [2]float64
	}
	rapid.Check(t, func(t *rapid.T) { roundTrip(t, rapid.Make[random]().Draw(t, "value")) })
	roundTrip(t, record{small: -3, Wide: math.MaxUint64, Tags: []string{}, Nothing: make([]struct{}, 900), Next: &record{Name: "é"}})
	roundTrip(t, []any{nil, 1, "a", []any{2.5}, map[string]any{"k": true}})
	roundTrip(t, netip.MustParseAddr("10.0.0.1"))
	roundTrip(t, new(big.Int).Lsh(big.NewInt(-1), 200))
	type stamped struct {
		time.Time
		N int
	}
	roundTrip(t, []stamped{{}, {time.Unix(5, 7).UTC(), 3}, {time.Unix(5, 7).In(time.FixedZone("odd", 61)), 4}})
}

func TestRefusals(t *testing.T) {
	loop := &record{}
	loop.Next = loop
	_, cycle := Marshal(NewRules(), loop)
	_, function := Marshal(NewRules(), struct{ F func() }{func() {}})
	_, unlisted := Marshal[any](NewRules(), record{})
	_, pointerKey := Hasher[struct{ P *int }]()
	for _, err := range []error{cycle, function, unlisted, pointerKey} {
		if !errors.Is(err, ErrUnsupported) {
			t.Errorf("got %v", err)
		}
	}
	if size := NewSizer[*record]().Size([]*record{loop}); size <= 0 || size > 1<<12 {
		t.Errorf("a cycle measures %d", size)
	}
}

func TestSizeCountsWhatIsReferredTo(t *testing.T) {
	long := strings.Repeat("x", 1000)
	value := record{Name: long, Tags: []string{long}, Counts: map[string][]int16{long: make([]int16, 500)}, Next: &record{Name: long}}
	if size := NewSizer[record]().Size([]record{value}); size < 5000 || size > 6000 {
		t.Errorf("five parts of 1000 bytes measure %d", size)
	}
}

func TestEqualKeysHashAlike(t *testing.T) {
	type key struct {
		A int8
		F float64
		S string
	}
	hash, _ := Hasher[key]()
	if hash(key{1, 0, "ab"}) != hash(key{1, math.Copysign(0, -1), strings.Clone("ab")}) || hash(key{1, 0, "ab"}) == hash(key{2, 0, "ab"}) {
		t.Error("the hash does not follow ==")
	}
}

func FuzzUnmarshal(f *testing.F) {
	seed, _ := Marshal(NewRules(), record{Name: "a", Tags: []string{"b"}, Counts: map[string][]int16{"c": {1}}, Next: &record{}})
	for n := range seed {
		f.Add(seed[:n])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if value, err := Unmarshal[record](NewRules(), data); err == nil {
			if _, err := Marshal(NewRules(), value); err != nil {
				t.Fatal(err)
			}
		} else if !errors.Is(err, errMalformed) {
			t.Fatal(err)
		}
	})
}

// The seed is fixed, unless -rapid.seed gives another.
func init() { _ = flag.Set("rapid.seed", "1") }
