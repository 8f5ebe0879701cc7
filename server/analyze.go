package server

import (
	"cmp"
	"context"
	"hash/crc32"
	"reflect"
	"slices"
	"strings"

	"github.com/flint/flint/builtin/document"
	"github.com/flint/flint/catalog"
	"github.com/flint/flint/catalog/folder"
	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// sparkVersion is that of the Spark whose answers Flint gives. Programs test it to know what they may use.
const sparkVersion = "4.1.2"

func (s *session) analyze(ctx context.Context, request *wire.AnalyzeRequest) (*wire.AnalyzeResponse, error) {
	t := s.newTranslator(ctx)
	defer t.close()
	// The request itself has fields about the client, which do not matter.
	request.ProtoReflect().SetUnknown(nil)
	request.User = nil
	if err := checkKnown(request); err != nil {
		return nil, err
	}
	response := &wire.AnalyzeResponse{Session: s.key.id, ServerSession: s.ownID}
	if subject := cmp.Or(request.Schema, request.Tree, request.IsLocal, request.IsStreaming, request.InputFiles, request.Hash); subject != nil {
		return response, t.answerOnPlan(subject.Plan.GetRoot(), request, response)
	}
	return response, t.answer(request, response)
}

func (t *translator) answerOnPlan(r *wire.Relation, request *wire.AnalyzeRequest, response *wire.AnalyzeResponse) error {
	schema, analyzed, err := t.describe(t.relation(r))
	switch {
	case err != nil:
		return err
	case request.Schema != nil:
		response.Schema = &wire.AnalyzeResponse_Schema{Type: schema}
	case request.Tree != nil:
		response.Tree = &wire.Text{Text: treeOf(schema, int(request.Tree.Mode))}
	case request.IsLocal != nil:
		response.IsLocal = &wire.Flag{Value: r.Local != nil}
	case request.IsStreaming != nil:
		response.IsStreaming = &wire.Flag{}
	case request.InputFiles != nil:
		files, err := filesOf(t.ctx, analyzed)
		response.InputFiles = &wire.Names{Names: files}
		return err
	default:
		response.Hash = &wire.AnalyzeResponse_Hash{Hash: int32(crc32.ChecksumIEEE([]byte(types.Struct(unnamedColumns(analyzed)...).String())))}
	}
	return nil
}

// unnamedColumns is what plans that give the same rows surely have in common.
func unnamedColumns(p logical.Plan) types.Schema {
	return mapped(p.Output(), func(c logical.Column) types.Field { return types.Field{Type: c.Type} })
}

// identity stands for a source in a comparison.
type identity struct {
	catalog.Source
	text string
}

// essenceOf returns a plan, for comparison only, without the names and numbers of its columns.
func essenceOf(p logical.Plan) logical.Plan {
	ids := map[logical.ColumnID]logical.ColumnID{}
	p = logical.MapColumns(p, func(c logical.Column) logical.Column {
		ids[c.ID] = cmp.Or(ids[c.ID], logical.ColumnID(len(ids)+1))
		return logical.Column{ID: ids[c.ID], Type: c.Type}
	})
	return logical.TransformAll(p, func(p logical.Plan) logical.Plan {
		if scan, isScan := p.(*logical.Scan); isScan {
			return &logical.Scan{Source: identity{text: scan.Source.Identity()}, Columns: scan.Columns}
		}
		return p
	})
}

// filesOf returns the paths that a plan reads, with those that are listed only when a scan wants them.
func filesOf(ctx context.Context, p logical.Plan) ([]string, error) {
	var sources []*folder.Source
	logical.Walk(p, func(p logical.Plan) bool {
		if scan, isScan := p.(*logical.Scan); isScan {
			if source, hasFiles := scan.Source.(*folder.Source); hasFiles {
				sources = append(sources, source)
			}
		}
		return true
	})
	var paths []string
	for _, source := range sources {
		whole, err := source.Listed(ctx, &format.Scan{})
		if err != nil {
			return nil, err
		}
		for _, file := range whole.Files {
			paths = append(paths, redact.URLs(file.Path))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// explainModes is by the number that a client sends.
var explainModes = map[int32]unresolved.ExplainMode{2: unresolved.ExplainExtended, 4: unresolved.ExplainCost, 5: unresolved.ExplainFormatted}

func (t *translator) answer(request *wire.AnalyzeRequest, response *wire.AnalyzeResponse) error {
	switch {
	case request.Version != nil:
		response.Version = &wire.Text{Text: sparkVersion}
	case request.Ddl != nil:
		parsed, err := t.parseType(request.Ddl.Text)
		response.Ddl = &wire.AnalyzeResponse_Schema{Type: parsed}
		return err
	case request.JsonToDdl != nil:
		fields, schema, err := t.parseSchema(request.JsonToDdl.Text)
		response.JsonToDdl = &wire.Text{Text: ddlOf(fields, schema)}
		return err
	case request.Explain != nil:
		query := &unresolved.Query{Plan: t.relation(request.Explain.Plan.GetRoot())}
		result, err := t.rowsOf(&unresolved.Explain{Mode: explainModes[request.Explain.Mode], Statement: query})
		if err != nil {
			return err
		}
		response.Explain = &wire.Text{Text: strings.ToValidUTF8(string(result.rows.Columns[0].Bytes(0)), "?")}
	case request.Same != nil:
		first, second := request.Same.First.GetRoot(), request.Same.Second.GetRoot()
		_, one, firstErr := t.describe(t.relation(first))
		_, other, err := t.describe(t.relation(second))
		response.Same = &wire.Flag{Value: firstErr == nil && err == nil && reflect.DeepEqual(essenceOf(one), essenceOf(other))}
		return cmp.Or(firstErr, err)
	case request.Persist != nil:
		response.Persist = &wire.Empty{}
		return t.persist(request.Persist.Relation, request.Persist.Level)
	case request.Unpersist != nil:
		response.Unpersist = &wire.Empty{}
		meant := t.session.cachedAs(request.Unpersist.Relation)
		t.session.uncache(func(cached *cachedRelation) bool { return cached == meant })
	case request.Level != nil:
		response.Level = &wire.AnalyzeResponse_Level{Level: &wire.StorageLevel{Replication: 1}}
		if cached := t.session.cachedAs(request.Level.Input); cached != nil {
			response.Level.Level = cached.level
		}
	default:
		return refuse("this kind of analysis")
	}
	return nil
}

func ddlOf(fields []*wire.Type_Field, schema types.Schema) string {
	columns := make([]string, len(schema))
	for i, f := range schema {
		columns[i] = document.SpellName(f.Name) + " " + document.SpellType(f.Type)
		if !fields[i].Nullable {
			columns[i] += " NOT NULL"
		}
	}
	return strings.Join(columns, ",")
}
