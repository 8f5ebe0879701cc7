package flint

import (
	"cmp"
	"context"
	"io"
	"os"
	"time"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/engine/render"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// PrintOptions say how Print writes a result. The zero value gives a whole table with no colour.
type PrintOptions struct {
	// Format is table, csv, tsv, json, jsonl, markdown, spreadsheet or json-strings.
	Format string
	// Width, unless it is 0, is how many characters a table may be wide.
	Width int
	// MaxRows, unless it is 0, makes a longer table show only its first and last rows.
	MaxRows int
	// Color lets a table use a terminal's escape sequences.
	Color bool
}

// Print runs the query, and writes its rows as text while they come.
func (df *DataFrame) Print(ctx context.Context, w io.Writer, o PrintOptions) error {
	_, isPlan := engine.Parsed(df.statement).(*unresolved.Explain)
	style := render.Style{Format: cmp.Or(o.Format, "table"), Width: max(o.Width, 0), MaxRows: max(o.MaxRows, 0), Color: o.Color, IsPlan: isPlan}
	var writer render.Writer
	failure := render.Check(style.Format)
	if failure != nil {
		return failure
	}
	_, err := df.run(ctx, engine.Request{
		Begin: func(schema types.Schema, zone *time.Location) bool {
			settings := df.session.local.Settings()
			if df.session.local.IsRemote() { // the formats of files take their zone from the settings
				settings, failure = settings.With("spark.sql.session.timeZone", zone.String())
			}
			if failure == nil {
				writer, failure = render.New(w, style, schema, zone, settings)
			}
			return failure == nil
		},
		Yield: func(batch *vector.Batch) bool {
			failure = writer.Write(batch)
			return failure == nil
		},
	})
	if err = cmp.Or(failure, err); err != nil {
		return err
	}
	return writer.Finish()
}

// Show prints the first n rows as a table, on standard output.
func (df *DataFrame) Show(ctx context.Context, n int) error {
	if _, isQuery := df.statement.(*unresolved.Query); isQuery {
		df = df.Limit(n)
	}
	return df.Print(ctx, os.Stdout, PrintOptions{})
}
