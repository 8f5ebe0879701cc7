package dag

import (
	"context"
	"errors"
	"sync"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/types"
)

const errIndeterminate types.ErrorClass = "INDETERMINATE_RESULT"

// Result is the outputs of a stage, for the job's owner to read. It is safe for concurrent use.
type Result struct {
	// Final makes the loss of an output an error. It suits a reader that holds the cores which a new attempt would need.
	Final bool
	Stage *Stage

	mu      sync.Mutex
	outputs []*Output
	// used holds, for each task, the output that records have been passed on from.
	used []*Output
}

// Run computes the outputs that are missing, after those of earlier stages that it needs for that.
func (s *Stage) Run(ctx context.Context) (*Result, error) {
	r := &Result{Stage: s, used: make([]*Output, s.Tasks)}
	return r, r.refresh(ctx)
}

// Outputs returns the outputs, by task.
func (r *Result) Outputs() []*Output {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.outputs
}

// Recover has an output that could not be read computed again. The reader counts its tries, from 1.
func (r *Result) Recover(ctx context.Context, fetch *FetchError, tries int) error {
	if r.Final || tries >= conf.StageMaxAttempts.Get(r.Stage.Settings) {
		return ErrFetch.Errorf("%s", fetch)
	}
	r.Stage.driver.Post(Unreadable{fetch})
	return r.refresh(ctx)
}

func sameRecords(a, b *Output) bool { return a == b || a.Digest != 0 && a.Digest == b.Digest }

// Use must be called before a record of an output is passed on.
func (r *Result) Use(output *Output) error {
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
	outputs, err := r.Stage.driver.run(ctx, r.Stage)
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
