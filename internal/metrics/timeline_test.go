package metrics

import (
	"context"
	"errors"
	"testing"
)

func TestTheFailedTaskIsAlwaysKept(t *testing.T) {
	timeline := NewTimeline()
	ctx := WithTimeline(t.Context(), timeline)
	for range maxStages + 5 {
		BeginStage(ctx, "", 1).BeginTask(Task{})(nil)
	}
	last := BeginStage(ctx, "last", 9)
	last.BeginTask(Task{Partition: 7})(errors.New("broken"))
	last.BeginTask(Task{Partition: 8})(context.Canceled)
	stages, tasks := timeline.Records()
	task := tasks[len(tasks)-1]
	if task.Failure != "broken" || task.Partition != 7 || stages[task.Stage-1].Name != "last" {
		t.Errorf("the last task is %+v", task)
	}
}
