package core

import (
	"context"

	"github.com/flint/flint/rdd/core/blocks"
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
	local.Ended = func(e dag.Ended) { s.driver.Post(e) }
	local.FetchOthers = func(ctx context.Context, output *dag.Output, selection blocks.Selection) blocks.Reader {
		return s.Cluster.Fetch(ctx, output, selection)
	}
	s.driver.Add(dag.InProcess, local.Cores(), local)
	return s
}

// Slots returns how many tasks can run at once.
func (s *Scheduler) Slots() int {
	if s.Cluster != nil {
		return s.Cluster.Slots()
	}
	return s.Local.Cores()
}

// NewStage completes a stage, which has its name, settings and traits, as that of an RDD. It runs nothing. A stage that
// has to stay in process cannot depend on one that runs on the cluster.
func (s *Scheduler) NewStage(rdd RDD, stage dag.Stage, inProcess bool) (_ *dag.Stage, err error) {
	const failuresInProcess, failuresOnCluster = 1, 4
	stage.Parents, err = rdd.Dependencies()
	if err != nil {
		return nil, err
	}
	stage.Tasks = rdd.Tasks()
	if s.Cluster == nil || inProcess {
		stage.Failures = failuresInProcess
		stage.Load = rdd.Load
		return s.driver.NewStage(stage), nil
	}
	stage.Failures = failuresOnCluster
	stage.Preferred = rdd.PreferredLocations
	stage.Loader, stage.Code, err = rdd.Ship()
	return s.Cluster.Driver().NewStage(stage), err
}
