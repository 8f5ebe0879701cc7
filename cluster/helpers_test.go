package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/flint/flint"
	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/types"
)

// driverVariable makes the test binary a driver, which prints a line in the middle of a query and then waits.
const driverVariable = "FLINT_TEST_DRIVER"

func TestMain(m *testing.M) {
	MainWith(Store(vault{ownKey: "child"}))
	if dir := os.Getenv(driverVariable); dir != "" {
		beDriver(dir)
	}
	goleak.VerifyTestMain(m)
}

// session is one on a cluster, whose temporary folder must be empty once it is closed.
type session struct {
	*flint.Session
	*testing.T
	driver *driver
	temp   string
}

func openOn(t *testing.T, master flint.Option, settings ...string) *session {
	s := &session{T: t, temp: t.TempDir()}
	options := []flint.Option{master, flint.TempDir(s.temp), flint.Warehouse(t.TempDir()), flint.MemoryLimit(512 << 20)}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		options = append(options, flint.Conf(key, value))
	}
	s.Session = must(flint.Open(options...))(t)
	t.Cleanup(func() {
		equal(t, s.Close(), nil)
		equal(t, len(must(os.ReadDir(s.temp))(t)), 0)
	})
	return s
}

// watched is Master, and also tells the test of the driver.
func watched(into **driver, url string, choices ...Option) flint.Option {
	return func(o *engine.Choices) error {
		o.StartCluster = func(session engine.Options, settings conf.Settings) (core.Cluster, error) {
			started, err := start(url, chosen(choices), session, settings)
			*into, _ = started.(*driver)
			return started, err
		}
		return nil
	}
}

func open(t *testing.T, url string, settings ...string) *session {
	var d *driver
	s := openOn(t, watched(&d, url), settings...)
	s.driver = d
	return s
}

// one returns the only row of a query.
func (s *session) one(query string) string {
	s.Helper()
	rows := must(flint.Collect[flint.Row](s.Context(), s.SQL(query)))(s.T)
	equal(s.T, len(rows), 1)
	return strings.TrimSuffix(fmt.Sprintln(rows[0]...), "\n")
}

func (d *driver) processes() (all []*os.Process) {
	d.children.mu.Lock()
	defer d.children.mu.Unlock()
	for _, child := range d.children.alive {
		all = append(all, child.process)
	}
	slices.SortFunc(all, func(a, b *os.Process) int { return a.Pid - b.Pid })
	return all
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func second[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, got, want T) {
	if t.Helper(); !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, want %v", got, want)
	}
}

func failsWith(t *testing.T, err error, class types.ErrorClass, words string) {
	if t.Helper(); !errors.Is(err, class) || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want %s with %q", err, class, words)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatal("it never happened that " + what)
		}
	}
}

func beDriver(dir string) {
	s, err := flint.Open(Master("local-cluster[2,1]"), flint.TempDir(dir), flint.Conf("flint.spill.threshold", "0"))
	if err != nil {
		panic(err)
	}
	for _, err := range flint.Rows[int64](context.Background(), s.Range(0, 1_000_000)) {
		if err != nil {
			panic(err)
		}
		fmt.Println("reading")
		time.Sleep(time.Minute)
		os.Exit(1)
	}
}
