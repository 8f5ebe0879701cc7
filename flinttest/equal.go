package flinttest

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/types"
)

// Equal marks the test as failed unless two DataFrames have the same columns, and each row as often, in any order.
func Equal(t testing.TB, got, want *flint.DataFrame) {
	t.Helper()
	if text := difference(t.Context(), got, want, false); text != "" {
		t.Error(text)
	}
}

// EqualInOrder is Equal for rows whose order matters too.
func EqualInOrder(t testing.TB, got, want *flint.DataFrame) {
	t.Helper()
	if text := difference(t.Context(), got, want, true); text != "" {
		t.Error(text)
	}
}

// difference returns "" if there is none.
func difference(ctx context.Context, gotFrame, wantFrame *flint.DataFrame, inOrder bool) string {
	gotSchema, got, err := collect(ctx, gotFrame)
	if err != nil {
		return "the DataFrame under test failed: " + err.Error()
	}
	wantSchema, want, err := collect(ctx, wantFrame)
	if err != nil {
		return "the wanted DataFrame failed: " + err.Error()
	}
	if lines := differentColumns(gotSchema, wantSchema); lines != nil {
		return "the columns differ:" + listed(lines)
	}
	if slices.EqualFunc(got, want, row.matches) {
		return ""
	}
	extra, missing := unmatched(got, want)
	if len(extra) > 0 || len(missing) > 0 {
		return fmt.Sprintf("the rows differ: got %d, want %d, of %s", len(got), len(want), gotSchema) +
			listed(marked("missing:    ", missing)) + listed(marked("unexpected: ", extra))
	}
	if !inOrder {
		return ""
	}
	var lines []string
	for i, r := range got {
		if !r.matches(want[i]) {
			lines = append(lines, fmt.Sprintf("row %d: got %s, want %s", i+1, r, want[i]))
		}
	}
	return "the rows are the same, but in another order:" + listed(lines)
}

func collect(ctx context.Context, df *flint.DataFrame) (schema types.Schema, rows []row, err error) {
	cursor, err := df.Open(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = cursor.Close() }() // it has no error to give
	for {
		values, err := cursor.Next()
		if err == io.EOF { //nolint:errorlint // a source's failure may wrap it
			return cursor.Schema(), rows, nil
		}
		if err != nil {
			return nil, nil, err
		}
		rows = append(rows, newRow(values))
	}
}

func differentColumns(got, want types.Schema) (lines []string) {
	describe := func(schema types.Schema, i int) string {
		if i >= len(schema) {
			return "none"
		}
		return fmt.Sprintf("%q %s", schema[i].Name, schema[i].Type)
	}
	for i := range max(len(got), len(want)) {
		if i >= min(len(got), len(want)) || !sameField(got[i], want[i]) {
			lines = append(lines, fmt.Sprintf("column %d: got %s, want %s", i+1, describe(got, i), describe(want, i)))
		}
	}
	return lines
}

func sameField(a, b types.Field) bool {
	if !strings.EqualFold(a.Name, b.Name) || a.Type.Kind() != b.Type.Kind() {
		return false
	}
	if a.Type.IsNested() {
		return slices.EqualFunc(a.Type.Fields(), b.Type.Fields(), sameField)
	}
	return a.Type.Equal(b.Type)
}

func marked(mark string, rows []row) (lines []string) {
	for _, r := range rows {
		lines = append(lines, mark+r.String())
	}
	return lines
}

// listed returns the first lines, each after a line break.
func listed(lines []string) string {
	const most = 20
	var text strings.Builder
	for _, line := range lines[:min(len(lines), most)] {
		text.WriteString("\n  " + line)
	}
	if len(lines) > most {
		fmt.Fprintf(&text, "\n  and %d more", len(lines)-most)
	}
	return text.String()
}
