package dag

import (
	"context"
	"errors"
	"sync"

	"github.com/flint/flint/types"
)

const errIndeterminate types.ErrorClass = "INDETERMINATE_RESULT"

// Result is the outputs of a stage, for the job's owner to read. It is safe for concurrent use.
type Result struct {
	// Final makes the loss of an output an error. It suits a reader that holds the cores which a new attempt would need.
	Final bool

	driver *Driver
	stage  *Stage

	mu      sync.Mutex
	outputs []*Output
	// used holds, for each task, the output that records have been passed on from.
	used []*Output
}

// Compute runs a stage, for its outputs to be read.
func (d *Driver) Compute(ctx context.Context, s *Stage) (*Result, error) {
	outputs, err := d.Run(ctx, s)
	return &Result{driver: d, stage: s, outputs: outputs, used: make([]*Output, len(outputs))}, err
}

// Outputs returns the outputs, by task.
func (r *Result) Outputs() []*Output {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.outputs
}

// Read calls read with the output of a task, and if that returns a FetchError, again with one that was computed in its
// place. Before it passes on any record, read must call use; and then on a later call, skip what it has passed on.
func (r *Result) Read(ctx context.Context, task int, read func(output *Output, use func() error) error) error {
	for round := 1; ; round++ {
		output := r.Outputs()[task]
		err := read(output, func() error { return r.use(output) })
		fetch, ok := errors.AsType[*FetchError](err)
		if !ok {
			return err
		} else if r.Final || round >= r.stage.Policy.MaxRounds {
			return errFetch.Errorf("%s", fetch)
		}
		r.driver.Post(Unreadable{fetch})
		if err := r.refresh(ctx); err != nil {
			return err
		}
	}
}

func sameRecords(a, b *Output) bool { return a == b || a.Digest != 0 && a.Digest == b.Digest }

func (r *Result) use(output *Output) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !sameRecords(output, r.outputs[output.Task]) {
		return output.Lost(errors.New("it was replaced"))
	}
	r.used[output.Task] = output
	return nil
}

func (r *Result) refresh(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	outputs, err := r.driver.Run(ctx, r.stage)
	if err != nil {
		return err
	}
	for task, used := range r.used {
		if used != nil && !sameRecords(used, outputs[task]) {
			return errIndeterminate.Errorf("a part of the result was lost while it was being read, and came out differently " +
				"when it was computed again; run the job again")
		}
	}
	r.outputs = outputs
	return nil
}
