package sketch

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"time"

	"github.com/apache/datasketches-go/kll"

	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/vector"
)

// kllHeader is what the library does not tell of a sketch.
type kllHeader struct {
	leastK, levels, freeItems int
	isSorted                  bool
}

func kllHeaderOf[T item](sketch *kll.ItemsSketch[T], encoded []byte) kllHeader {
	const (
		flagsAt      = 3
		leastKAt     = 16
		levelsAt     = 18
		firstLevelAt = 20
		sortedFlag   = 2
	)
	k := int(sketch.GetK())
	h := kllHeader{leastK: k, levels: 1, freeItems: k - int(sketch.GetN()), isSorted: encoded[flagsAt]&sortedFlag != 0}
	if sketch.GetN() > 1 { // or else it has the short form
		h.leastK = int(binary.LittleEndian.Uint16(encoded[leastKAt:]))
		h.levels = int(encoded[levelsAt])
		h.freeItems = int(binary.LittleEndian.Uint32(encoded[firstLevelAt:]))
	}
	return h
}

// appendSummary appends the lines that Spark gives.
func (kind kllKind[T]) appendSummary(dst, encoded []byte) ([]byte, error) {
	sketch, err := decodeKLL[T](encoded)
	if err != nil {
		return nil, err
	}
	h := kllHeaderOf(sketch, encoded)
	retained := int(sketch.GetNumRetained())
	capacity := retained + h.freeItems
	percent := func(isOfMass bool) string { return fmt.Sprintf("%.3f%%", 100*sketch.GetNormalizedRankError(isOfMass)) }
	dst = fmt.Appendf(dst, "\n### KllKll%sSketch Summary:\n", kind.plural)
	for _, line := range [][2]string{
		{"K", strconv.Itoa(int(sketch.GetK()))},
		{"Dynamic min K", strconv.Itoa(h.leastK)},
		{"M", strconv.Itoa(leastLevel)},
		{"N", strconv.FormatUint(sketch.GetN(), 10)},
		{"Epsilon", percent(false)},
		{"Epsilon PMF", percent(true)},
		{"Empty", strconv.FormatBool(sketch.IsEmpty())},
		{"Estimation Mode", strconv.FormatBool(sketch.IsEstimationMode())},
		{"Levels", strconv.Itoa(h.levels)},
		{"Level 0 Sorted", strconv.FormatBool(h.isSorted)},
		{"Capacity Items", strconv.Itoa(capacity)},
		{"Retained Items", strconv.Itoa(retained)},
		{"Free Space", strconv.Itoa(h.freeItems)},
		{"ReadOnly", "false"},
		{"Updatable Storage Bytes", strconv.Itoa(20 + 4*(h.levels+1) + (capacity+2)*items[T]{}.SizeOf(0))},
		{"Compact Storage Bytes", strconv.Itoa(len(encoded))},
		{"Min Item", kind.spell(sketch.GetMinItem())},
		{"Max Item", kind.spell(sketch.GetMaxItem())},
	} {
		dst = fmt.Appendf(dst, "   %-23s: %s\n", line[0], line[1])
	}
	return append(dst, "### End sketch summary\n"...), nil
}

// spell returns an item as text. An empty sketch has an error in its place.
func (kind kllKind[T]) spell(value T, absent error) string {
	if absent != nil {
		return "NaN"
	}
	v := vector.New(kind.itemType)
	vector.AppendValue(v, value)
	return string(cast.AppendText(nil, time.UTC, v, 0))
}
