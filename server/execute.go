package server

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
)

func (s *Server) execute(request *wire.ExecuteRequest, stream grpc.ServerStream) error {
	own, err := s.enter(request)
	if err != nil {
		return err
	}
	canReattach := slices.ContainsFunc(request.Options, func(o *wire.ExecuteRequest_Option) bool { return o.GetReattach().GetReattachable() })
	o, err := own.start(request, func(o *operation) error {
		start := time.Now()
		metrics, err := own.run(engine.Observe(o.ctx, o.reporter()), request.Plan, o.emit)
		own.log(o, request.Plan, time.Since(start), err)
		if err != nil {
			return err
		}
		// The metrics share the last response, as a client makes a call for each.
		last := &wire.ExecuteResponse{Metrics: metrics}
		if canReattach || request.Plan.GetCommand().GetRemoveCheckpoint() != nil {
			last.Complete = &wire.Empty{}
		} else if metrics == nil {
			return nil
		}
		return o.emit(last)
	})
	own.leave()
	if err != nil {
		return err
	}
	if !canReattach {
		defer o.drop()
	}
	return o.attach(stream, 0)
}

// progressInterval is how often a client is told how far a statement has come.
const progressInterval = time.Second

// reporter returns the observer that does so, unless the client has yet to read what was emitted before.
func (o *operation) reporter() func(engine.Progress) {
	last := time.Now()
	return func(p engine.Progress) {
		if p.Done || p.Tasks == 0 || time.Since(last) < progressInterval {
			return
		}
		last = time.Now()
		stage := &wire.Stage{Tasks: int64(p.Tasks), TasksDone: int64(p.TasksDone)}
		o.change(func() {
			if o.sent == o.first+len(o.kept) {
				o.add(&wire.ExecuteResponse{Progress: &wire.ExecuteResponse_Progress{Stages: []*wire.Stage{stage}}})
			}
		})
	}
}

// emitter passes on a response.
type emitter func(*wire.ExecuteResponse) error

// run returns the metrics of the plan's operators, if it had any.
func (s *session) run(ctx context.Context, plan *wire.Plan, emit emitter) (_ *wire.ExecuteResponse_Metrics, err error) {
	if err := checkKnown(plan); err != nil {
		return nil, err
	}
	t := s.newTranslator(ctx)
	t.emit = emit
	defer t.close()
	if plan.GetCommand() != nil {
		err = t.command(plan.Command)
	} else {
		err = t.stream(&unresolved.Query{Plan: t.relation(plan.GetRoot())})
	}
	if err != nil {
		return nil, err
	}
	metrics := t.metrics() // before the observations run plans of their own
	return metrics, t.observe(false)
}

// log tells of an operation, and keeps its profile if it was slow. SQL is left out, as it may hold people's data.
func (s *session) log(o *operation, plan *wire.Plan, took time.Duration, failure error) {
	logger := s.server.logger.With("session", s.key.id, "operation", o.id, "plan", summaryOf(plan), "took", took)
	if failure != nil {
		logger.Warn("an operation failed", "error", redact.Error(failure))
	} else {
		logger.Info("an operation finished")
	}
	if choices := s.server.choices; choices.profiles != "" && took >= choices.slow {
		if err := s.writeProfile(filepath.Join(choices.profiles, uuid.MustParse(o.id).String()+".html")); err != nil {
			logger.Warn("its profile was not written", "error", err)
		}
	}
}

func (s *session) writeProfile(path string) error {
	page, err := s.engine.Profile()
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := cmp.Or(page.Write(&text), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o600)
}

// summaryOf names the command, or the last step of the query.
func summaryOf(plan *wire.Plan) (name string) {
	message := plan.GetRoot().ProtoReflect()
	if plan.GetCommand() != nil {
		message = plan.Command.ProtoReflect()
	}
	message.Range(func(field protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
		name = string(field.Name())
		return name == "common"
	})
	return name
}
