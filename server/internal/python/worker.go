package python

import (
	"bufio"
	"cmp"
	"context"
	_ "embed" // for worker.py
	"encoding/binary"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"github.com/flint/flint/types"
)

//go:embed worker.py
var script string

const (
	// ErrRaised is the class of an exception in a user's function. Its message is the traceback.
	ErrRaised types.ErrorClass = "PYTHON_EXCEPTION"
	errWorker types.ErrorClass = "PYTHON_WORKER_FAILED"
)

// A frame is one of these letters, a length of four bytes, and that many bytes.
const (
	// These go to a worker. A definition is followed by a frame with the pickle, and one with the result's schema.
	frameDefine, frameForget, frameCall = 'F', 'X', 'C'
	// These go both ways.
	frameBatch, frameDone = 'B', 'D'
	// These come from a worker.
	frameNext, frameError = 'N', 'E'
)

// mostDefined bounds the functions that a worker holds.
const mostDefined = 32

// worker is a child process. It serves one call at a time.
type worker struct {
	process *exec.Cmd
	input   *bufio.Writer
	output  *bufio.Reader
	defined map[uint64]bool
}

// Pool keeps workers between calls, as one takes a second to start. It is safe for concurrent use.
type Pool struct {
	program  string
	mostIdle int
	// folder has the files of the one session that the workers serve, or is empty if they are shared.
	folder string

	mu     sync.Mutex
	idle   []*worker
	closed bool
}

// NewPool starts no process. Only tasks call functions, so about as many workers are busy as there are cores.
func NewPool(program string, cores int) *Pool { return &Pool{program: program, mostIdle: cores} }

// Close ends the idle workers, and the others as they come back. The pool may be nil.
func (p *Pool) Close() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range p.idle {
		w.end()
	}
	p.idle, p.closed = nil, true
}

// use lends a worker, which is killed if the context ends. It is kept only if work reports that it is between calls.
func (p *Pool) use(ctx context.Context, work func(*worker) (isSound bool, err error)) error {
	w, err := p.take()
	if err != nil {
		return err
	}
	isSound := false
	stop := context.AfterFunc(ctx, w.kill)
	defer func() {
		if !stop() || !isSound || !p.keep(w) {
			w.end()
		}
	}()
	isSound, err = work(w)
	return cmp.Or(context.Cause(ctx), err)
}

func (p *Pool) take() (*worker, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		w := p.idle[last]
		p.idle = p.idle[:last]
		return w, nil
	}
	return start(p.program, p.folder)
}

func (p *Pool) keep(w *worker) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || len(p.idle) >= p.mostIdle {
		return false
	}
	p.idle = append(p.idle, w)
	return true
}

func start(program, folder string) (*worker, error) {
	process := exec.Command(program, "-c", script, folder)
	process.Stderr = os.Stderr // what functions print goes there too
	process.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "SPARK_CONNECT_AUTHENTICATE_TOKEN=") || strings.HasPrefix(entry, "FLINT_CLUSTER_TOKEN=")
	})
	input, inputErr := process.StdinPipe()
	output, outputErr := process.StdoutPipe()
	if err := cmp.Or(inputErr, outputErr, process.Start()); err != nil {
		return nil, errWorker.Errorf("Python functions need a Python with PySpark, which PYSPARK_PYTHON names: %w", err)
	}
	const buffer = 64 << 10
	return &worker{process, bufio.NewWriterSize(input, buffer), bufio.NewReaderSize(output, buffer), map[uint64]bool{}}, nil
}

func (w *worker) kill() { _ = w.process.Process.Kill() } // it fails only for one that has ended

func (w *worker) end() {
	w.kill()
	_ = w.process.Wait() // it was killed
}

// send leaves any error for the next receive.
func (w *worker) send(kind byte, payload []byte) {
	_, _ = w.input.Write(binary.BigEndian.AppendUint32([]byte{kind}, uint32(len(payload))))
	_, _ = w.input.Write(payload)
}

// receive returns an exception as its frame's kind and an error.
func (w *worker) receive() (kind byte, payload []byte, _ error) {
	var head [5]byte
	_ = w.input.Flush() // a worker that is gone may have said why, and otherwise the read fails
	_, err := io.ReadFull(w.output, head[:])
	if err == nil {
		payload = make([]byte, binary.BigEndian.Uint32(head[1:]))
		_, err = io.ReadFull(w.output, payload)
	}
	if err != nil {
		w.end()
		return 0, nil, errWorker.Errorf("the Python process ended in a function, with %v", w.process.ProcessState)
	}
	if head[0] == frameError {
		return frameError, nil, ErrRaised.Errorf("\n%s", payload)
	}
	return head[0], payload, nil
}
