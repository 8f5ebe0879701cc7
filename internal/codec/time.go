package codec

import (
	"sync"
	"time"
	"unsafe"
)

type instant struct {
	seconds       int64
	nanos, offset int32
}

type zone struct {
	name   string
	offset int32
}

// timeCoder keeps the zone by name, which time's own encoding does not.
func timeCoder() coder {
	numbers := plainCoder(int(unsafe.Sizeof(instant{})))
	var zones sync.Map
	return coder{func(w *writer, p unsafe.Pointer) {
		t := *(*time.Time)(p)
		_, offset := t.Zone()
		numbers.write(w, unsafe.Pointer(&instant{t.Unix(), int32(t.Nanosecond()), int32(offset)}))
		w.text(t.Location().String())
	}, func(r *reader, p unsafe.Pointer) {
		var at instant
		numbers.read(r, unsafe.Pointer(&at))
		t, z := time.Unix(at.seconds, int64(at.nanos)), zone{r.text(), at.offset}
		location, known := zones.Load(z)
		if !known {
			location, _ = zones.LoadOrStore(z, z.locate(t))
		}
		*(*time.Time)(p) = t.In(location.(*time.Location))
	}}
}

func (z zone) locate(t time.Time) *time.Location {
	if named, err := time.LoadLocation(z.name); err == nil && z.name != "" {
		if _, offset := t.In(named).Zone(); offset == int(z.offset) {
			return named
		}
	}
	return time.FixedZone(z.name, int(z.offset))
}
