package cluster

import (
	"cmp"
	"crypto/rand"
	"strconv"
	"strings"

	"github.com/flint/flint"
	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/rdd/core"
)

var localCluster = lazy.Regexp(`^local-cluster\[ *([1-9]\d{0,2}) *, *([1-9]\d{0,3}) *\]$`)

// Master makes a session the driver of a cluster.
//
// With local-cluster[E,C], Open starts E copies of this program, with C cores each and an equal part of the session's
// memory limit. They are replaced if they die, and end with the session. The program must call [Main].
//
// With flint://HOST:PORT the session listens there for executors, which may come and go: see [Serve].
func Master(url string, choices ...Option) flint.Option {
	return func(o *engine.Choices) error {
		o.StartCluster = func(session engine.Options, settings conf.Settings) (core.Cluster, error) {
			return start(url, chosen(choices), session, settings)
		}
		return nil
	}
}

func start(url string, o *options, session engine.Options, settings conf.Settings) (core.Cluster, error) {
	if address, ok := strings.CutPrefix(url, "flint://"); ok {
		d, err := listen(address, o, settings, session.MemoryLimit)
		if err != nil {
			return nil, err
		}
		return d, nil
	}
	match := localCluster().FindStringSubmatch(url)
	if match == nil {
		return nil, errArgument.Errorf("a master is local-cluster[EXECUTORS,CORES] or flint://HOST:PORT, not %q", url)
	}
	executors, _ := strconv.Atoi(match[1])
	cores, _ := strconv.Atoi(match[2])
	each := childSpec{
		Token: rand.Text(), Cores: cores, TempDir: cmp.Or(o.tempDir, session.TempDir), Secrets: secretsOf(settings),
		Memory: cmp.Or(o.memoryLimit, max(session.MemoryLimit/int64(executors), leastMemory)),
	}
	d, err := listen("127.0.0.1:0", &options{token: each.Token}, settings, each.Memory)
	if err != nil {
		return nil, err
	}
	each.Driver = d.address
	if err := d.children.start(each, executors, d.timeout); err != nil {
		_ = d.Close()
		return nil, err
	}
	return d, nil
}
