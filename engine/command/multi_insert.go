package command

import (
	"context"
	"fmt"

	"github.com/flint/flint/catalog/folder/write"
	"github.com/flint/flint/logical/unresolved"
)

// multiInsert checks all inserts before it runs any. Then, as in Spark, each is a commit of its own, and sees what the
// ones before it wrote.
func (s *Statement) multiInsert(ctx context.Context, n *unresolved.MultiInsert) error {
	for _, insert := range n.Inserts {
		if err := s.checkInsert(ctx, insert); err != nil {
			return err
		}
	}
	var total write.Result
	for i, insert := range n.Inserts {
		s.read = nil
		clear(s.listed)
		clear(s.deltas)
		clear(s.icebergs)
		s.written = &write.Result{}
		if err := s.change(ctx, insert); err != nil && i > 0 {
			return fmt.Errorf("%w (in INSERT number %d; those before it are committed)", err, i+1)
		} else if err != nil {
			return err
		}
		total.Rows += s.written.Rows
		total.Files += s.written.Files
		total.Bytes += s.written.Bytes
	}
	s.written = &total
	s.answer = Result{}
	return nil
}

func (s *Statement) checkInsert(ctx context.Context, insert unresolved.Statement) (err error) {
	switch n := insert.(type) {
	case *unresolved.Insert:
		if view := s.jdbcView(n.Table); view != nil {
			_, _, err = s.planInsertJDBC(ctx, n, view)
		} else {
			_, _, err = s.planInsert(ctx, n)
		}
	case *unresolved.InsertDirectory:
		_, err = s.analyze(ctx, n.Query)
	}
	return err
}
