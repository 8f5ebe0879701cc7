package core

import (
	"context"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/parallel"
	"github.com/flint/flint/rdd/core/dag"
)

// Scheduler runs the stages of all jobs. It is safe for concurrent use, and keeps no goroutine between jobs.
type Scheduler struct {
	// Local is this process, as an executor.
	Local *Executor
	// Cluster, which may be set before the first job, runs all stages but those that have to stay in this process.
	Cluster Cluster

	driver dag.Driver
}

// NewScheduler returns a scheduler whose one executor is the process itself.
func NewScheduler(local *Executor) *Scheduler {
	s := &Scheduler{Local: local}
	s.driver.Add(dag.InProcess, local.Cores(), inProcess{local})
	return s
}

// Slots returns how many tasks can run at once.
func (s *Scheduler) Slots() int {
	if s.Cluster != nil {
		return s.Cluster.Slots()
	}
	return s.Local.Cores()
}

// Fetch returns how this process reads the outputs of stages that may run on the cluster.
func (s *Scheduler) Fetch() Fetch {
	if s.Cluster != nil {
		return s.Cluster.Fetch
	}
	return s.Local.Fetch
}

// StageOptions says how a stage runs.
type StageOptions struct {
	Name     string
	Settings conf.Settings
	// InProcess keeps the stage from the cluster. It then cannot depend on a stage that runs there.
	InProcess bool
	dag.Traits
}

// Stage is an RDD whose outputs are kept, for jobs and later stages to read, until it is released.
type Stage struct {
	*dag.Stage
	driver *dag.Driver
}

// NewStage returns the stage of an RDD. It runs nothing.
func (s *Scheduler) NewStage(rdd RDD, o StageOptions) (*Stage, error) {
	const failuresInProcess, failuresOnCluster = 1, 4
	parents, err := rdd.Dependencies()
	if err != nil {
		return nil, err
	}
	stage := dag.Stage{Name: o.Name, Tasks: rdd.Tasks(), Traits: o.Traits, Accept: rdd.Accept}
	for _, parent := range parents {
		stage.Parents = append(stage.Parents, parent.Stage)
	}
	if s.Cluster == nil || o.InProcess {
		stage.Policy = dag.PolicyOf(o.Settings, failuresInProcess)
		stage.Start = func(ctx context.Context, a *dag.Attempt) { s.start(ctx, rdd, a) }
		return &Stage{s.driver.NewStage(stage), &s.driver}, nil
	}
	stage.Policy = dag.PolicyOf(o.Settings, failuresOnCluster)
	stage.Preferred = rdd.PreferredLocations
	stage.Loader, stage.Code, err = rdd.Ship()
	if err != nil {
		return nil, err
	}
	return &Stage{s.Cluster.Driver().NewStage(stage), s.Cluster.Driver()}, nil
}

// Run computes the outputs that are missing, after those of earlier stages that it needs for that.
func (s *Stage) Run(ctx context.Context) (*dag.Result, error) { return s.driver.Compute(ctx, s.Stage) }

// Drop frees the outputs, and keeps the lineage that computes them again if need be.
func (s *Stage) Drop() { s.driver.Post(dag.Dropped{Stage: s.Stage}) }

// Release frees the stage for good. No job may need it any more.
func (s *Stage) Release() { s.driver.Post(dag.Released{Stage: s.Stage}) }

func (s *Scheduler) start(ctx context.Context, rdd RDD, a *dag.Attempt) {
	attempt := Attempt{ID: a.ID, Stage: a.Stage.ID, Round: a.Inputs.Round, Task: a.Task, Number: a.Number, Record: a.Record}
	load := func(ctx context.Context) (program Program, _ error) {
		// Loading may call a user's source, which the other attempts must not call again after it has failed.
		err := parallel.Protect(func() (err error) {
			program, err = rdd.Load(ctx, a.Inputs)
			return err
		})
		if err != nil {
			return failedProgram{err}, nil
		}
		return program, nil
	}
	s.Local.Start(ctx, attempt, load, func(output *dag.Output, err error) {
		s.driver.Post(dag.Ended{Attempt: a.ID, Output: output, Err: err})
	})
}

type failedProgram struct{ err error }

func (p failedProgram) Run(context.Context, Attempt) (*dag.Output, error) { return nil, p.err }
func (failedProgram) Close()                                              {}

// inProcess is the process's own executor as its driver sees it: a dag.Executor.
type inProcess struct{ executor *Executor }

func (inProcess) Launch(ctx context.Context, a *dag.Attempt) { a.Stage.Start(ctx, a) }
func (p inProcess) Kill(a *dag.Attempt)                      { p.executor.Kill(a.ID) }
func (p inProcess) Rest(s *dag.Stage)                        { p.executor.Rest(s.ID) }
func (inProcess) Forget(*dag.Stage)                          {}

func (inProcess) Discard(output *dag.Output) {
	if output.Local != nil {
		output.Local.Release()
	}
}
