package server

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/flint/flint/internal/arrowio"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/frames"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// local returns the rows of some Arrow streams. The schema, if there is one, has the last word on names and types.
func (t *translator) local(schemaText string, streams ...[]byte) plan {
	var declared []*wire.Type_Field
	var schema types.Schema
	var all []*vector.Batch
	if schemaText != "" {
		var err error
		declared, schema, err = t.parseSchema(schemaText)
		if err != nil {
			return failed(err)
		}
	}
	for _, stream := range streams {
		if stream == nil {
			continue
		}
		own, batches, err := arrowio.Decode(stream)
		if err != nil {
			return failed(err)
		}
		if schema == nil {
			schema = own
		}
		if err := t.convert(batches, own, schema); err != nil {
			return failed(err)
		}
		all = append(all, batches...)
	}
	node := frames.Local(schema, all...)
	if !slices.ContainsFunc(all, func(batch *vector.Batch) bool { return breaks(batch.Columns, declared) }) {
		t.declared[node.Input.(*unresolved.Source).Source] = declared
	}
	return node
}

// convert gives the columns of some batches the types of another schema, by position.
func (t *translator) convert(batches []*vector.Batch, from, to types.Schema) error {
	if len(from) != len(to) {
		return errArgument.Errorf("local data has %d columns, and its schema %d", len(from), len(to))
	}
	env := kernel.NewEnv(t.session.engine.Settings())
	for i := range to {
		if from[i].Type.Equal(to[i].Type) {
			continue
		}
		if err := cast.Check(env.ANSI, from[i].Type, to[i].Type, cast.Default); err != nil {
			return err
		}
		for _, batch := range batches {
			convert, err := cast.Compile(env, from[i].Type, to[i].Type, cast.Default)
			converted := vector.New(to[i].Type)
			if err == nil {
				err = convert(batch.Columns[i:i+1], batch.Len, converted)
			}
			if err != nil {
				return err
			}
			batch.Columns[i] = converted.Flat(vector.New(to[i].Type))
		}
	}
	return nil
}

// breaks reports whether a column has a NULL though its field says that it has none.
func breaks(columns []*vector.Vector, fields []*wire.Type_Field) bool {
	for i, f := range fields {
		if !f.Nullable && slices.Contains(columns[i].Nulls, true) {
			return true
		}
	}
	return false
}

func (t *translator) uploaded(u *wire.Uploaded) plan {
	hashes := u.Data
	if u.Schema != "" {
		hashes = append(slices.Clip(hashes), u.Schema)
	}
	var pieces [][]byte
	size := 0
	for _, hash := range hashes {
		piece, err := t.session.uploads.read(hash)
		if size += len(piece); err != nil || size > mostUploadBytes {
			return failed(cmp.Or(err, errLimit.Errorf("local data may have %d MiB", mostUploadBytes>>20)))
		}
		pieces = append(pieces, piece)
	}
	return t.local(string(bytes.Join(pieces[len(u.Data):], nil)), pieces[:len(u.Data)]...)
}
