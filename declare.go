package flint

import (
	"sync"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/exec"
	"github.com/flint/flint/internal/codec"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
)

// Declare names a job that builds Datasets with Go functions in them, so that they can run on executors. Call it for
// a variable at package level, and call the result in place of build. Each executor calls build too, with a copy of the
// argument and an empty session, so build must only build, and do the same each time.
func Declare[A, R any](name string, build func(*Session, A) R) func(*Session, A) R {
	exec.Jobs.Add(name, func(encoded []byte) ([]logical.BindTransform, error) {
		args, err := codec.Unmarshal[A](codec.NewRules(), encoded)
		if err != nil {
			return nil, err
		}
		s, err := Open()
		if err != nil {
			return nil, err
		}
		s.job = &job{open: true}
		build(s, args)
		return s.job.binds, s.Close()
	})
	return func(s *Session, args A) R {
		if s.local.Scheduler.Cluster == nil || s.job.isOpen() {
			return build(s, args)
		}
		j := &job{name: name, open: true}
		j.args, j.err = codec.Marshal(codec.NewRules(), args)
		defer func() {
			j.mu.Lock()
			defer j.mu.Unlock()
			j.open, j.binds = false, nil
		}()
		return build(&Session{local: s.local, logger: s.logger, rdds: s.rdds, job: j, isChild: s.isChild}, args)
	}
}

// job is one call of a declared job. While it is open, it numbers the functions that are passed to Datasets.
type job struct {
	name string
	args []byte
	err  error

	mu    sync.Mutex
	open  bool
	binds []logical.BindTransform
}

func (j *job) isOpen() bool {
	if j == nil {
		return false
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.open
}

func (df *DataFrame) transformed(n *unresolved.Transform) *DataFrame {
	if j := df.session.job; j.isOpen() {
		if j.err != nil {
			return df.session.failed(j.err)
		}
		j.mu.Lock()
		defer j.mu.Unlock()
		n.Origin, j.binds = &logical.Origin{Job: j.name, Args: j.args, Index: len(j.binds)}, append(j.binds, n.Bind)
	}
	return df.with(n)
}

// Declare names the function, so that it can run on executors. Call it for a variable at package level.
func (f Function) Declare(name string) Function {
	f = f.changed(func(d *builtin.Function) { d.Declared = name })
	if f.declared != nil {
		exec.Functions.Add(name, f.declared)
	}
	return f
}
