package remote_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/e2e/frametest"
	"github.com/flint/flint/remote"
	"github.com/flint/flint/server"
	"github.com/flint/flint/types"
)

func open(t *testing.T, options ...flint.Option) *flint.Session {
	t.Helper()
	s, err := flint.Open(append([]flint.Option{flint.Warehouse(t.TempDir()), flint.Conf("spark.sql.session.timeZone", "UTC")}, options...)...)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

// onSpark opens a session on the Spark that FLINT_TEST_SPARK names, which must see this machine's files, or else on
// Flint's own server.
func onSpark(t *testing.T, options ...flint.Option) *flint.Session {
	t.Helper()
	address := os.Getenv("FLINT_TEST_SPARK")
	if address == "" {
		address = serve(t)
	}
	return open(t, append(options, remote.Connect(address))...)
}

// byServer returns the first of two expectations on Spark, and the second on Flint's server.
func byServer[T any](spark, own T) T {
	if os.Getenv("FLINT_TEST_SPARK") != "" {
		return spark
	}
	return own
}

func serve(t *testing.T) (address string) {
	s, err := server.New(open(t))
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	served := make(chan error)
	go func() { served <- s.Serve(listener) }()
	t.Cleanup(func() {
		s.Close()
		check(t, <-served)
	})
	return "sc://" + listener.Addr().String()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func exec(t *testing.T, s *flint.Session, text string, args ...any) flint.Result {
	t.Helper()
	result, err := s.Exec(t.Context(), text, args...)
	check(t, err)
	return result
}

func wantRows(t *testing.T, df *flint.DataFrame, want string) {
	t.Helper()
	if rows, err := flint.Collect[flint.Row](t.Context(), df); err != nil || fmt.Sprint(rows) != want {
		t.Errorf("got %v, %v; want %s", rows, err, want)
	}
}

func wantClass(t *testing.T, err error, class types.ErrorClass, part string) {
	t.Helper()
	if !errors.Is(err, class) || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want %s with %q", err, class, part)
	}
}

func failure(t *testing.T, df *flint.DataFrame) error {
	_, err := flint.Collect[flint.Row](t.Context(), df)
	return err
}

// answer returns the names, the types and the sorted rows of a result, or the class of its error.
func answer(t *testing.T, df *flint.DataFrame) (string, error) {
	var text strings.Builder
	err := df.Print(t.Context(), &text, flint.PrintOptions{Format: "json-strings"})
	if named, ok := errors.AsType[*types.Error](err); ok {
		class, _, _ := strings.Cut(string(named.Class), ".")
		return class, err
	}
	var result struct {
		Columns json.RawMessage
		Rows    []json.RawMessage
	}
	check(t, errors.Join(err, json.Unmarshal([]byte(text.String()), &result)))
	slices.SortFunc(result.Rows, func(a, b json.RawMessage) int { return bytes.Compare(a, b) })
	return fmt.Sprintf("%s\n%s", result.Columns, result.Rows), nil
}

// compare wants the same answer from both engines, which is the error with a class if that is not empty.
func compare(t *testing.T, local, spark *flint.DataFrame, class string) {
	t.Helper()
	got, localErr := answer(t, local)
	want, sparkErr := answer(t, spark)
	if got != want || class == "" && sparkErr != nil || class != "" && want != class {
		t.Errorf("Flint gives\n%s %v\nand Spark gives\n%s %.600v", got, localErr, want, sparkErr)
	}
}

func TestDataFrameCases(t *testing.T) {
	cases, localCases := frametest.Cases(t, onSpark(t)), frametest.Cases(t, open(t))
	for i, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			c.Check(t)
			compare(t, localCases[i].Frame, c.Frame, "")
		})
	}
}

func TestVariantsOnSpark(t *testing.T) {
	s := onSpark(t)
	df := s.SQL(`SELECT v, array(v:a) AS parts FROM (SELECT parse_json('{"a": [1.5, "x"]}') AS v UNION ALL SELECT NULL)`)
	const want = `[[{"a":[1.5,"x"]} [[1.5,"x"]]] [<nil> [<nil>]]]`
	wantRows(t, df, want)
	records, err := flint.Collect[struct {
		V     *flint.Variant
		Parts []*flint.Variant
	}](t.Context(), df)
	check(t, err)
	wantRows(t, flint.FromSlice(s, records), want)
}
