package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/types"
)

const someVariants = `SELECT v, array(v:a) AS parts
	FROM (SELECT parse_json(j) AS v FROM VALUES ('{"a": [1.5, "a text that is not short"]}'), ('"x"'), (NULL) AS t(j))`

func TestVariantsInGoAndArrow(t *testing.T) {
	type record struct {
		V     *flint.Variant
		Parts []*flint.Variant
	}
	s, ctx := open(t), t.Context()
	df := s.SQL(someVariants)
	reader := must(df.Arrow(ctx))(t)
	defer reader.Release()
	const want = `[{"V":{"a":[1.5,"a text that is not short"]},"Parts":[[1.5,"a text that is not short"]]},` +
		`{"V":"x","Parts":[null]},{"V":null,"Parts":[null]}]`
	for way, frame := range map[string]*flint.DataFrame{
		"at once":       df,
		"through Go":    flint.FromSlice(s, must(flint.Collect[record](ctx, df))(t)),
		"through Arrow": must(flint.FromArrow(s, reader))(t),
	} {
		records := must(flint.Collect[record](ctx, frame))(t)
		raw := must(flint.Collect[struct {
			V     json.RawMessage
			Parts []json.RawMessage
		}](ctx, frame))(t)
		for _, got := range [][]byte{must(json.Marshal(records))(t), must(json.Marshal(raw))(t)} {
			if string(got) != want {
				t.Errorf("%s: got %s", way, got)
			}
		}
	}
	number := flint.Variant{Metadata: []byte{1, 0, 0}, Value: []byte{0x0C, 42}}
	rows := must(flint.Collect[flint.Row](ctx, s.SQL("SELECT ?, ?::int + 1", number, number)))(t)
	if fmt.Sprint(rows) != "[[42 43]]" {
		t.Errorf("got %v", rows)
	}
	number.Value = number.Value[:1]
	if _, err := s.Exec(ctx, "SELECT ?", number); !errors.Is(err, types.ErrorClass("MALFORMED_VARIANT")) {
		t.Errorf("damaged bytes give %v", err)
	}
}

func TestVariantsArePrintedAsJSON(t *testing.T) {
	df := open(t).SQL(`SELECT parse_json('{"a": "x"}') AS v, parse_json('null') AS n`)
	for format, want := range map[string]string{
		"jsonl": `{"v":{"a":"x"},"n":null}`, "csv": `"{""a"":""x""}",null`, "table": `{"a":"x"}`,
	} {
		var out strings.Builder
		err := df.Print(t.Context(), &out, flint.PrintOptions{Format: format})
		if err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s: got %s and %v", format, &out, err)
		}
	}
}

// BenchmarkVariantPath reports how many times as fast a query is over variants as over the same JSON as text, scan and
// all.
func BenchmarkVariantPath(b *testing.B) {
	for _, items := range []int{2, 30} {
		s, err := flint.Open(flint.Warehouse(b.TempDir()), flint.Conf("spark.sql.session.timeZone", "UTC"))
		if err != nil {
			b.Fatal(err)
		}
		b.Cleanup(func() { s.Close() })
		run := func(b *testing.B, text string) time.Duration {
			start := time.Now()
			if _, err := flint.Collect[flint.Row](b.Context(), s.SQL(text)); err != nil {
				b.Fatal(err)
			}
			return time.Since(start)
		}
		folder := filepath.ToSlash(b.TempDir())
		run(b, fmt.Sprintf(`INSERT OVERWRITE DIRECTORY '%s' USING parquet SELECT j, parse_json(j) AS v FROM (
			SELECT to_json(named_struct('id', id, 'kind', concat('kind', id %% 7), 'at', timestamp_seconds(id),
				'user', named_struct('name', concat('user', id %% 5000), 'age', id %% 90, 'active', id %% 2 = 0),
				'items', transform(sequence(1, %d), i -> named_struct('sku', id %% 1000 + i, 'price', id %% 997 / 4)),
				'tags', array('new', 'mobile'))) AS j
			FROM range(%d))`, folder, items, 2_000_000/(items+4)))
		run(b, "CREATE TEMP VIEW parquet AS SELECT * FROM parquet.`"+folder+"`")
		run(b, "CACHE TABLE cached AS SELECT * FROM parquet")
		for _, table := range []string{"cached", "parquet"} {
			b.Run(fmt.Sprintf("items=%d/%s", items, table), func(b *testing.B) {
				overText, overVariants := time.Hour, time.Hour
				for b.Loop() {
					overText = min(overText, run(b, "SELECT sum(get_json_object(j, '$.user.age')::int) FROM "+table))
					overVariants = min(overVariants, run(b, "SELECT sum(v:user.age::int) FROM "+table))
				}
				b.ReportMetric(float64(overText)/float64(overVariants), "times-as-fast")
			})
		}
	}
}
