package server

import (
	"context"
	"crypto/tls"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/flint/flint"
	"github.com/flint/flint/internal/arrowio"
	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// client speaks the protocol as it is, in one session.
type client struct {
	*testing.T
	server  *Server
	parent  *flint.Session
	conn    *grpc.ClientConn
	session string
}

func open(t testing.TB, options ...flint.Option) *flint.Session {
	s, err := flint.Open(append(options, flint.Warehouse(t.TempDir()), flint.TempDir(t.TempDir()))...)
	check(t, err)
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func connect(t *testing.T, parent *flint.Session, options ...Option) *client {
	s, err := New(parent, options...)
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	served := make(chan error)
	go func() { served <- s.Serve(listener) }()
	conn, err := grpc.NewClient("passthrough:///"+listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(mostMessageBytes)))
	check(t, err)
	t.Cleanup(func() {
		check(t, conn.Close())
		s.Close()
		check(t, <-served)
	})
	return &client{T: t, server: s, parent: parent, conn: conn, session: uuid.NewString()}
}

func (c *client) call(ctx context.Context, method string, request proto.Message) grpc.ClientStream {
	stream, err := c.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, "/"+serviceName+"/"+method)
	check(c, err)
	_ = stream.SendMsg(request) // reading gives the error
	return stream
}

func (c *client) start(ctx context.Context, operation string, plan *wire.Plan) grpc.ClientStream {
	options := []*wire.ExecuteRequest_Option{{Reattach: &wire.ExecuteRequest_Reattach{Reattachable: true}}}
	return c.call(ctx, "ExecutePlan", &wire.ExecuteRequest{Session: c.session, Operation: operation, Plan: plan, Options: options})
}

func sqlPlan(text string) *wire.Plan {
	return &wire.Plan{Root: &wire.Relation{Sql: &wire.SQL{Text: text}}}
}

// drain returns the cells of the first column as text.
func drain(stream grpc.ClientStream) (cells []string, _ error) {
	for {
		response := &wire.ExecuteResponse{}
		if err := stream.RecvMsg(response); err != nil || response.Complete != nil {
			return cells, err
		} else if response.Batch == nil {
			continue
		}
		_, batches, err := arrowio.Decode(response.Batch.Data)
		if err != nil {
			return nil, err
		}
		for row := range batches[0].Len {
			cells = append(cells, string(cast.AppendText(nil, time.UTC, batches[0].Columns[0], row)))
		}
	}
}

func (c *client) run(plan *wire.Plan) ([]string, error) { return drain(c.start(c.Context(), "", plan)) }

func (c *client) want(plan *wire.Plan, cells ...string) {
	c.Helper()
	if got, err := c.run(plan); err != nil || !slices.Equal(got, cells) {
		c.Errorf("got %q, %v; want %q", got, err, cells)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want %q", err, part)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never came that %s", what)
		}
	}
}

func TestClientsSeeTheProgramsFunctionsAndNotEachOthersViews(t *testing.T) {
	parent := open(t)
	check(t, parent.Register("twice", flint.Func1(func(n int64) (int64, error) { return 2 * n, nil })))
	c := connect(t, parent)
	c.want(sqlPlan("CREATE TEMP VIEW v AS SELECT twice(21)"))
	c.want(sqlPlan("FROM v"), "42")
	c.session = uuid.NewString()
	_, err := c.run(sqlPlan("FROM v"))
	wantError(t, err, "[TABLE_OR_VIEW_NOT_FOUND]")
}

func TestEveryCallNeedsTheToken(t *testing.T) {
	c := connect(t, open(t), Token("open sesame"))
	for _, method := range c.server.grpc.GetServiceInfo()[serviceName].Methods {
		for _, header := range []string{"", "Bearer open", "open sesame"} {
			ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", header)
			if err := c.call(ctx, method.Name, &wire.Empty{}).RecvMsg(&wire.Empty{}); status.Code(err) != codes.Unauthenticated {
				t.Errorf("%s with %q gives %v", method.Name, header, err)
			}
		}
	}
	_, err := drain(c.start(metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer open sesame"), "", sqlPlan("SELECT 1")))
	check(t, err)
}

// farListener only claims to be open to other machines.
type farListener struct{ net.Listener }

func (farListener) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero, Port: 15002} }
func (farListener) Close() error   { return nil }

func TestAnOpenAddressNeedsATokenAndTLS(t *testing.T) {
	for _, option := range []Option{Token("t"), TLS(&tls.Config{})} {
		s, err := New(open(t), option)
		check(t, err)
		wantError(t, s.Serve(farListener{}), "needs a token and TLS")
		s.Close()
	}
}

func TestAFenceTurnsPythonOff(t *testing.T) {
	c := connect(t, open(t, flint.AllowPath(t.TempDir())))
	function := &wire.Function{Name: "f", Python: &wire.Python{Kind: 100, Result: wire.ExportType(types.Int)}}
	_, err := c.run(&wire.Plan{Root: &wire.Relation{Project: &wire.Project{Items: []*wire.Expr{{Function: function}}}}})
	wantError(t, err, "Python functions are off")
}

func TestWithoutPythonOnlyItsFunctionsFail(t *testing.T) {
	c := connect(t, open(t), Python(filepath.Join(t.TempDir(), "python")))
	function := &wire.Function{Name: "f", Python: &wire.Python{Kind: 100, Result: wire.ExportType(types.Int)}}
	_, err := c.run(&wire.Plan{Root: &wire.Relation{Project: &wire.Project{Items: []*wire.Expr{{Function: function}}}}})
	wantError(t, err, "PYSPARK_PYTHON")
	c.want(sqlPlan("SELECT 1"), "1")
}

func TestWhatIsUnknownOrTooDeepIsRefused(t *testing.T) {
	c := connect(t, open(t))
	for number, part := range map[protowire.Number]string{34: "streaming", 777: "the field 777"} {
		inner := sqlPlan("SELECT 1").Root
		inner.ProtoReflect().SetUnknown(protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), nil))
		_, err := c.run(&wire.Plan{Root: &wire.Relation{Limit: &wire.Count{Input: inner, Count: 1}}})
		wantError(t, err, part)
	}
	deep := sqlPlan("SELECT 1")
	for range mostNesting/2 + 1 {
		deep.Root = &wire.Relation{Limit: &wire.Count{Input: deep.Root, Count: 1}}
	}
	_, err := c.run(deep)
	wantError(t, err, "nested too deeply")
}

func TestABrokenStreamGoesOnWithoutRunningAgain(t *testing.T) {
	c, id := connect(t, open(t)), uuid.NewString()
	c.want(sqlPlan("CREATE TABLE t (a INT)"))
	ctx, breakStream := context.WithCancel(t.Context())
	first := &wire.ExecuteResponse{}
	check(t, c.start(ctx, id, sqlPlan("INSERT INTO t VALUES (1)")).RecvMsg(first))
	breakStream()
	_, err := drain(c.call(t.Context(), "ReattachExecute", &wire.ReattachRequest{Session: c.session, Operation: id, LastResponse: first.Id}))
	check(t, err)
	check(t, c.call(t.Context(), "ReleaseExecute", &wire.ReleaseExecuteRequest{Session: c.session, Operation: id}).RecvMsg(&wire.Empty{}))
	_, err = drain(c.call(t.Context(), "ReattachExecute", &wire.ReattachRequest{Session: c.session, Operation: id}))
	wantError(t, err, "OPERATION_ABANDONED")
	_, err = drain(c.start(t.Context(), id, sqlPlan("INSERT INTO t VALUES (1)")))
	wantError(t, err, "OPERATION_ALREADY_EXISTS")
	c.want(sqlPlan("FROM t"), "1")
}

const endless = "SELECT id, repeat('x', 100) FROM range(1000000000000)"

func (c *client) operations() []*operation {
	return c.server.find(&wire.ReleaseRequest{Session: c.session}).allOperations()
}

func TestAClientThatVanishesHoldsLittleAndThenNothing(t *testing.T) {
	c := connect(t, open(t), func(c *choices) { c.abandoned = 200 * time.Millisecond })
	ctx, vanish := context.WithCancel(t.Context())
	check(t, c.start(ctx, "", sqlPlan(endless)).RecvMsg(&wire.ExecuteResponse{}))
	o := c.operations()[0]
	check(t, o.await(t.Context(), func() bool { return sizeOf(o.kept[o.sent-o.first:]) >= mostUnsent }))
	vanish()
	check(t, o.await(t.Context(), func() bool { return o.finished }))
	if held := sizeOf(o.kept); held > mostKept+3*mostUnsent {
		t.Errorf("%d bytes were computed for a client that read none", held)
	}
	eventually(t, "the operation is gone", func() bool { return len(c.operations()) == 0 })
}

func TestInterruptCancels(t *testing.T) {
	c := connect(t, open(t))
	stream := c.start(t.Context(), "", sqlPlan("SELECT max(hash(id)) FROM range(1000000000000000)"))
	check(t, stream.RecvMsg(&wire.ExecuteResponse{}))
	response := &wire.InterruptResponse{}
	check(t, c.call(t.Context(), "Interrupt", &wire.InterruptRequest{Session: c.session, Scope: wire.InterruptRequest_ALL}).RecvMsg(response))
	_, err := drain(stream)
	if wantError(t, err, "[OPERATION_CANCELED]"); len(response.Interrupted) != 1 {
		t.Errorf("it interrupted %q", response.Interrupted)
	}
}

func TestAnIdleSessionEnds(t *testing.T) {
	c := connect(t, open(t), IdleTime(500*time.Millisecond))
	c.want(sqlPlan("CACHE TABLE c AS SELECT * FROM range(100000)"))
	eventually(t, "the session ended", func() bool { return c.server.find(&wire.ReleaseRequest{Session: c.session}) == nil })
	_, err := c.run(sqlPlan("SELECT 1"))
	wantError(t, err, "SESSION_CLOSED")
	if used, _ := c.parent.MemoryInUse(); used != 0 {
		t.Errorf("%d bytes are still in use", used)
	}
}

func TestASlowStatementLeavesItsProfile(t *testing.T) {
	dir, id := t.TempDir(), uuid.NewString()
	c := connect(t, open(t), Profiles(dir, 0))
	_, err := drain(c.start(t.Context(), id, sqlPlan("SELECT sum(id) FROM range(10)")))
	check(t, err)
	if page, err := os.ReadFile(filepath.Join(dir, id+".html")); err != nil || !strings.Contains(string(page), "Range") {
		t.Errorf("the page has %d bytes and no Range: %v", len(page), err)
	}
}

func TestUploadsAreCheckedAndAreNeverPaths(t *testing.T) {
	c := connect(t, open(t))
	for name, part := range map[string]string{"cache/../../x": "damaged", "pyfiles/../x.py": "INVALID_ARTIFACT_PATH"} {
		batch := &wire.UploadRequest_Batch{Artifacts: []*wire.UploadRequest_Whole{{Name: name, Chunk: chunkOf("x")}}}
		wantError(t, c.call(t.Context(), "AddArtifacts", &wire.UploadRequest{Session: c.session, Batch: batch}).RecvMsg(&wire.Empty{}), part)
	}
}

func TestEmptyListsAreRefused(t *testing.T) {
	c := connect(t, open(t))
	input := sqlPlan("SELECT 1").Root
	for part, relation := range map[string]*wire.Relation{
		"at least one grouping set": {Aggregate: &wire.Aggregate{Input: input, Kind: wire.Aggregate_GROUPING_SETS}},
		"key to sort by":            {Sort: &wire.Sort{Input: input, Global: true}},
	} {
		_, err := c.run(&wire.Plan{Root: relation})
		wantError(t, err, part)
	}
}

// A folder on a store with so many partitions is listed only as far as a scan needs.
func TestInputFilesAreAllTheFiles(t *testing.T) {
	c := connect(t, open(t, flint.Store(&store.Memory{})))
	_, err := c.parent.Exec(t.Context(), `CREATE TABLE t USING parquet PARTITIONED BY (p) LOCATION 'memory://b/t'
		AS SELECT id, id AS p FROM range(40)`)
	check(t, err)
	subject := &wire.AnalyzeRequest_Subject{Plan: sqlPlan("SELECT * FROM parquet.`memory://b/t`")}
	response := &wire.AnalyzeResponse{}
	check(t, c.call(t.Context(), "AnalyzePlan", &wire.AnalyzeRequest{Session: c.session, InputFiles: subject}).RecvMsg(response))
	if files := response.InputFiles.Names; len(files) != 40 {
		t.Errorf("got %q, want a file for each of 40 partitions", files)
	}
}
