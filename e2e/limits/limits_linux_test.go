package limits

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
)

var (
	seeds     = flag.Int("seeds", 8, "how many trials to draw")
	firstSeed = flag.Int("first", 0, "the seed of the first trial")
)

// childVariable makes the test binary run the trial on its standard input.
const childVariable = "FLINT_TEST_TRIAL"

// allowance is what docs/memory.md lets the process take beyond the limit.
func (tr trial) allowance() int64 {
	const wide, perColumn = 1000, 32 << 10
	if tr.Columns > wide {
		return 100*mib + perColumn*int64(tr.Columns)
	}
	return 100 * mib
}

type answer struct {
	Rows int64
	// Digest does not depend on the order of the rows.
	Digest uint64
}

type outcome struct {
	answer
	Error    string
	Peak     int64
	resident int64
}

func TestMain(m *testing.M) {
	if os.Getenv(childVariable) == "" {
		os.Exit(m.Run())
	}
	var tr trial
	err := json.NewDecoder(os.Stdin).Decode(&tr)
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(tr.run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (tr trial) run() (o outcome) {
	session := engine.New(engine.Options{MemoryLimit: tr.Limit, Cores: tr.Cores}).NewSession(conf.Settings{})
	defer func() {
		session.Stop()
		session.Close()
		o.Peak = session.Budget.Peak()
		if err := session.Release(); err != nil {
			o.Error += err.Error()
		}
	}()
	for _, text := range tr.Statements {
		o.answer = answer{}
		statement, err := session.Parse(text)
		if err == nil {
			_, err = session.Execute(context.Background(), engine.Request{Statement: statement, Yield: o.add})
		}
		if err != nil {
			o.Error = fmt.Sprintf("%.40s: %v", text, err)
			break
		}
	}
	return o
}

func (a *answer) add(batch *vector.Batch) bool {
	hashes := make([]uint64, batch.Len)
	for _, column := range batch.Columns {
		vector.Hash(column, hashes)
	}
	for _, hash := range hashes {
		a.Digest += hash
	}
	a.Rows += batch.Rows()
	return true
}

func runInChild(t *testing.T, tr trial) (o outcome) {
	input, err := json.Marshal(tr)
	if err != nil {
		t.Fatal(err)
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	child := exec.CommandContext(t.Context(), self)
	child.Env = append(os.Environ(), childVariable+"=1", fmt.Sprint("GOMAXPROCS=", tr.Cores))
	child.Dir = t.TempDir()
	child.Stdin = bytes.NewReader(input)
	child.Stderr = os.Stderr
	output, err := child.Output()
	if err == nil {
		err = json.Unmarshal(output, &o)
	}
	if err != nil {
		t.Fatal(err)
	}
	o.resident = child.ProcessState.SysUsage().(*syscall.Rusage).Maxrss << 10
	return o
}

func TestAnyShapeStaysWithinTheLimit(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tr := draw(seed, ".")
			about := fmt.Sprintf("%d MiB, %d cores, %s: %s", tr.Limit/mib, tr.Cores, tr.Shape, tr.Statements[len(tr.Statements)-1])
			limit := tr.Limit
			got := runInChild(t, tr)
			if got.Error != "" {
				t.Fatalf("%s\n%s", about, got.Error)
			}
			t.Logf("the process took %d of the %d MiB that it may", got.resident/mib, (limit+tr.allowance())/mib)
			if got.Peak > limit || got.resident > limit+tr.allowance() {
				t.Errorf("%s\nthe budget reached %d MiB, and the process %d MiB", about, got.Peak/mib, got.resident/mib)
			}
			tr.Limit, tr.Cores = 8<<30, 2
			if want := runInChild(t, tr); want.Error != "" || got.answer != want.answer {
				t.Errorf("%s\ngot %+v, and with no limit %+v %s", about, got.answer, want.answer, want.Error)
			}
		})
	}
}
