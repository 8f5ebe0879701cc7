package cluster

import (
	"cmp"
	"context"
	"net"
	"strconv"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/rdd/core"
	"github.com/flint/flint/rdd/core/dag"
)

// tick is how often the scheduler looks at waiting and slow tasks.
const tick = 100 * time.Millisecond

// driver is a core.Cluster.
type driver struct {
	*fetcher
	jobs     dag.Driver
	address  string
	server   *grpc.Server
	settings conf.Settings
	memory   int64
	// There are no children unless the driver starts its executors.
	children *children

	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu         sync.Mutex
	peers      map[*peer]bool
	joined     int
	shared     map[core.SharedID][]byte
	lastShared core.SharedID
}

// listen returns a driver that waits for executors. The memory is what it supposes them to have.
func listen(address string, o *options, settings conf.Settings, memory int64) (*driver, error) {
	if err := o.check(address); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, errCluster.Errorf("the driver cannot listen: %w", err)
	}
	timeout := max(conf.NetworkTimeout.Get(settings), tick)
	d := &driver{
		fetcher: &fetcher{options: o, timeout: timeout}, address: listener.Addr().String(), server: o.newServer(timeout),
		settings: settings, memory: memory, peers: map[*peer]bool{}, shared: map[core.SharedID][]byte{},
	}
	d.life, d.end = context.WithCancel(context.Background())
	d.children = &children{life: d.life, alive: map[int]*child{}}
	join := control
	join.Handler = func(_ any, stream grpc.ServerStream) error { return d.join(stream) }
	d.server.RegisterService(&grpc.ServiceDesc{ServiceName: controlService, Streams: []grpc.StreamDesc{join}}, nil)
	d.running.Go(func() { _ = d.server.Serve(listener) }) // jobs then find that they have no executors
	d.running.Go(d.keepTime)
	return d, nil
}

func (d *driver) keepTime() {
	for ticks := time.Tick(tick); ; {
		select {
		case <-ticks:
			d.jobs.Post(dag.Tick{})
		case <-d.life.Done():
			return
		}
	}
}

// Close ends each executor's stream, which is its signal to clean up and stop.
func (d *driver) Close() error {
	d.end()
	d.disconnectAll()
	force := time.AfterFunc(time.Second, d.server.Stop)
	d.server.GracefulStop()
	force.Stop()
	d.running.Wait()
	d.children.keepers.Wait()
	return nil
}

// Driver implements core.Cluster.
func (d *driver) Driver() *dag.Driver { return &d.jobs }

// Slots implements core.Cluster.
func (d *driver) Slots() (slots int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for p := range d.peers {
		slots += p.slots
	}
	// A job that is planned before executors have joined should still be able to use a few.
	const supposed = 4
	return cmp.Or(slots, supposed)
}

// Memory implements core.Cluster.
func (d *driver) Memory() (least int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for p := range d.peers {
		least = min(cmp.Or(least, p.memory), p.memory)
	}
	return cmp.Or(least, d.memory)
}

// Share implements core.Cluster.
func (d *driver) Share(data []byte) (core.SharedID, func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lastShared++
	id := d.lastShared
	d.shared[id] = data
	for p := range d.peers {
		p.post(order{kind: share, shared: id, bytes: data})
	}
	return id, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.shared, id)
		for p := range d.peers {
			p.post(order{kind: unshare, shared: id})
		}
	}
}

// join serves one executor for as long as it is there.
func (d *driver) join(stream grpc.ServerStream) error {
	build, err := thisBuild()
	if theirs := metadata.ValueFromIncomingContext(stream.Context(), buildKey); err != nil {
		return status.Errorf(codes.Internal, "the driver cannot read its own program: %v", err)
	} else if len(theirs) != 1 || theirs[0] != build {
		return status.Error(codes.FailedPrecondition, "the executor is another build than the driver; copy the driver's binary, and run that")
	}
	h, err := receive[hello](stream)
	if err != nil {
		return err
	} else if err := d.options.check(h.address); err != nil {
		return status.Error(codes.FailedPrecondition, err.Error())
	}
	p := &peer{hello: h, driver: d, stream: stream, wake: make(chan struct{}, 1), described: map[dag.StageID]*dag.Inputs{}}
	d.mu.Lock()
	d.joined++
	place := dag.Place{Executor: strconv.Itoa(d.joined), Host: h.host, Address: h.address}
	d.peers[p] = true
	for id, data := range d.shared {
		p.post(order{kind: share, shared: id, bytes: data})
	}
	d.mu.Unlock()
	defer func() {
		d.mu.Lock()
		delete(d.peers, p)
		d.mu.Unlock()
		d.jobs.Post(dag.Left{Executor: place.Executor})
		d.disconnect(place.Address)
		d.children.lost(h.process)
	}()
	if err := send(stream, welcome{place, d.timeout, conf.SpillQuota.Get(d.settings)}); err != nil {
		return err
	}
	d.jobs.Add(place, h.slots, p)
	d.children.joined(h.process)
	return p.serve()
}
