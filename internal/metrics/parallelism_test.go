package metrics

import (
	"testing"
	"time"
)

func TestModel(t *testing.T) {
	var scan, build, last phase
	for i := range time.Duration(160) { // two cores take turns
		scan.add(10+i/2*10, 20+i/2*10, false)
	}
	build.add(10, 90, false)
	last.add(820, 850, false)
	last.add(850, 855, true)
	// 10 + 10 + 5 run alone. The scan and the build take 1680 / 16 = 105, or 80 on any number; the last stage takes 35.
	want := Parallelism{Work: 25 + 1680 + 35, Chain: 25 + 80 + 35, SpeedUp: 1740.0 / (25 + 105 + 35)}
	if got := model([]phase{last, scan, build}, 860); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
