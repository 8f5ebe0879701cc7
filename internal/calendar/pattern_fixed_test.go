package calendar

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestFixedFormsAgreeWithTheirPatterns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	location, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	zone := NewZone(location)
	pieces := strings.Split("yyyy,yy,MM,dd,HH,mm,ss,S,SSS,.SSSSSS,.SS,-, ,'T','1',é", ",")
	for range 20000 {
		var text string
		for range 1 + random.IntN(7) {
			text += pieces[random.IntN(len(pieces))]
		}
		fixed, err := CompileParser(text)
		if err != nil || fixed.fixed == nil {
			continue
		}
		general := &Pattern{items: fixed.items}
		instant := int64(random.Uint64()) >> (4 + random.IntN(10))
		got, _ := fixed.Append(nil, instant, zone)
		written, _ := general.Append(nil, instant, zone)
		if string(got) != string(written) {
			t.Fatalf("%s writes %s, not %s", text, got, written)
		}
		if random.IntN(2) == 0 {
			written[random.IntN(len(written))] = "0369-t"[random.IntN(6)]
		}
		wall, read, ok := fixed.Parse(written, zone)
		wantWall, want, wantOK := general.Parse(written, zone)
		if ok != wantOK || ok && (wall != wantWall || read != want) {
			t.Fatalf("%s reads %s as %d, %v, not %d, %v", text, written, read, ok, want, wantOK)
		}
	}
}
