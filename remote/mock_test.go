package remote_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/flint/flint"
	"github.com/flint/flint/engine"
	fn "github.com/flint/flint/functions"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/rdd"
	"github.com/flint/flint/remote"
	"github.com/flint/flint/sql"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// mock is a server on loopback that records its calls.
type mock struct {
	address string
	// token, unless it is empty, is needed for every call.
	token string
	// execute answers a plan. If it is nil, the answer is empty.
	execute func(grpc.ServerStream) error
	// reattach answers a request for the responses after one.
	reattach func(stream grpc.ServerStream, last string) error
	// release, unless it is nil, gets each ReleaseExecute.
	release func(*wire.ReleaseExecuteRequest)

	mu         sync.Mutex
	methods    []string
	headers    metadata.MD
	plans      []*wire.ExecuteRequest
	interrupts []string
}

func (m *mock) start(t *testing.T, options ...grpc.ServerOption) *grpc.Server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	server := grpc.NewServer(append(options, grpc.UnknownServiceHandler(m.handle), grpc.WaitForHandlers(true))...)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	m.address = "sc://" + listener.Addr().String()
	return server
}

func (m *mock) record(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

func (m *mock) calls() (list string) {
	m.record(func() { list = strings.Join(m.methods, " ") })
	return list
}

func (m *mock) operations() (ids []string) {
	m.record(func() {
		for _, plan := range m.plans {
			ids = append(ids, plan.Operation)
		}
	})
	return ids
}

var complete = &wire.ExecuteResponse{Id: "last", Complete: &wire.Empty{}}

func (m *mock) handle(_ any, stream grpc.ServerStream) error {
	method, _ := grpc.MethodFromServerStream(stream)
	headers, _ := metadata.FromIncomingContext(stream.Context())
	m.record(func() { m.methods, m.headers = append(m.methods, path.Base(method)), headers })
	if m.token != "" && !slices.Equal(headers["authorization"], []string{"Bearer " + m.token}) {
		return status.Error(codes.Unauthenticated, "who is that?")
	}
	switch path.Base(method) {
	case "ExecutePlan":
		request := &wire.ExecuteRequest{}
		err := stream.RecvMsg(request)
		if m.record(func() { m.plans = append(m.plans, request) }); err != nil {
			return err
		} else if m.execute == nil {
			return stream.SendMsg(complete)
		}
		return m.execute(stream)
	case "ReattachExecute":
		request := &wire.ReattachRequest{}
		if err := stream.RecvMsg(request); err != nil {
			return err
		} else if request.ServerSession != "one" || request.Operation != m.operations()[0] {
			return status.Errorf(codes.InvalidArgument, "%v names another operation", request)
		}
		return m.reattach(stream, request.LastResponse)
	case "ReleaseExecute":
		request := &wire.ReleaseExecuteRequest{}
		if err := stream.RecvMsg(request); err == nil && m.release != nil {
			m.release(request)
		}
	case "Interrupt":
		request := &wire.InterruptRequest{}
		err := stream.RecvMsg(request)
		m.record(func() { m.interrupts = append(m.interrupts, request.Operation) })
		return errors.Join(err, stream.SendMsg(&wire.InterruptResponse{Interrupted: []string{request.Operation}}))
	case "Config":
		return stream.SendMsg(&wire.ConfigResponse{ServerSession: "one", Pairs: []*wire.Pair{{Value: new("UTC")}}})
	}
	return stream.SendMsg(&wire.Empty{})
}

func tryOnce(t *testing.T, address string, options ...remote.Option) error {
	_, err := open(t, remote.Connect(address, options...)).Exec(t.Context(), "SELECT 1")
	return err
}

func TestTLSAndTokens(t *testing.T) {
	// This lends its certificate, which is for 127.0.0.1.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	trusting := remote.TLS(&tls.Config{RootCAs: roots})
	secure, plain := &mock{token: "a=b;c"}, &mock{token: "secret"}
	secure.start(t, grpc.Creds(credentials.NewServerTLSFromCert(&lender.TLS.Certificates[0])))
	plain.start(t)

	wantClass(t, tryOnce(t, secure.address+"/;use_ssl=true"), "REMOTE_ERROR.UNAVAILABLE", "certificate")
	wantClass(t, tryOnce(t, plain.address+"/;token=secret"), "REMOTE_ERROR.UNAVAILABLE", "TLS")
	wantClass(t, tryOnce(t, plain.address+"/;use_ssl=true"), "REMOTE_ERROR.UNAVAILABLE", "TLS")
	if calls := secure.calls() + plain.calls(); calls != "" {
		t.Errorf("a server that is not trusted got %s", calls)
	}
	wantClass(t, tryOnce(t, secure.address, trusting, remote.Token("wrong")), "REMOTE_ERROR.ACCESS_DENIED", "token")
	check(t, tryOnce(t, secure.address, trusting, remote.Token("a=b;c")))
	check(t, tryOnce(t, plain.address+"/;token=secret;use_ssl=false"))
	check(t, tryOnce(t, secure.address+"/;token=a=b%3Bc;user_id=ann;X-Cluster=7", trusting))
	if user, cluster := secure.plans[1].User.Id, secure.headers["x-cluster"]; user != "ann" || !slices.Equal(cluster, []string{"7"}) {
		t.Errorf("the server saw the user %q and the header %q", user, cluster)
	}
}

// Open makes no connection, so none of these addresses is contacted.
func TestBadAddresses(t *testing.T) {
	for _, address := range []string{
		"", "127.0.0.1:1", "http://127.0.0.1", "sc://", "sc://127.0.0.1:0", "sc://127.0.0.1:70000", "sc://secret@127.0.0.1",
		"sc://127.0.0.1/secret", "sc://127.0.0.1?token=secret", "sc://127.0.0.1/;secret", "sc://127.0.0.1/;token=secret%", "sc://127.0.0.1/;use_ssl=yes",
		"sc://127.0.0.1/;session_id=1", "sc://spark.invalid/;token=secret;use_ssl=false", "sc://spark.invalid/;authorization=secret",
	} {
		if _, err := flint.Open(remote.Connect(address)); !errors.Is(err, types.ErrorClass("INVALID_ARGUMENT")) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s gives %v", address, err)
		}
	}
}

func TestRefusalsComeBeforeAnyCall(t *testing.T) {
	m := &mock{}
	m.start(t)
	s, ctx := open(t, remote.Connect(m.address)), t.Context()
	ids, id := s.Range(0, 3), fn.Col("id")
	same := func(n int64) (int64, error) { return n, nil }
	numbers := rdd.Parallelize(s.RDDs(), []int64{1}, 1)
	endless := flint.FromSeq(s, func(yield func(string, error) bool) {
		for text := strings.Repeat("x", 1000); yield(text, nil); {
		}
	})
	const class = "UNSUPPORTED_FEATURE.REMOTE"
	for df, reason := range map[*flint.DataFrame]string{
		ids.Cache().Select(flint.Func1(same).Call(id)):             "written in Go",
		ids.Select(fn.Sum(flint.Func1(same).Call(id)).Filter(id)):  "written in Go",
		flint.Map(flint.As[int64](ids), same).DataFrame().Limit(1): "MapElements",
		flint.FromRDD(s, numbers).DataFrame():                      "RDD",
		s.Read().FS(fstest.MapFS{}).CSV("a"):                       "fs.FS",
		s.Read().Format("csv").From(strings.NewReader("1")):        "io.Reader",
		s.Read().Detect("a.csv"):                                   "format",
		s.Table("${x}"):                                            "variable",
		ids.Select(fn.Sum(ids.Col("id")).Filter(id.Gt(0))):         "DataFrame.Col",
		s.SQL("SELECT ?", "\xff"):                                  "UTF-8",
		endless:                                                    "64 MiB",
	} {
		wantClass(t, failure(t, df), class, reason)
	}
	wantClass(t, s.Register("same", flint.Func1(same)), class, "Go code")
	_, err := numbers.Collect(ctx)
	wantClass(t, err, class, "RDD")
	_, err = flint.As[int64](ids).RDD().Collect(ctx)
	wantClass(t, err, class, "RDD")
	_, err = ids.Explain(ctx, flint.ExplainRules)
	wantClass(t, err, class, "ExplainRules")
	_, err = ids.Explain(ctx, flint.ExplainAnalyze|flint.ExplainJSON)
	wantClass(t, err, class, "ExplainJSON")
	wantClass(t, failure(t, ids.Sample(2, 0).Limit(1)), "INVALID_ARGUMENT", "remote/mock_test.go:")
	_, err = ids.Write().File(ctx, "a.csv")
	wantClass(t, err, class, "single file")
	_, err = flint.Open(remote.Connect(m.address), func(o *engine.Choices) error { o.Dialect = sql.Parse; return nil })
	wantClass(t, err, class, "dialect")
	if check(t, s.Close()); m.calls() != "" {
		t.Errorf("the server got %s", m.calls())
	}
}

func TestTextArrivesAsWritten(t *testing.T) {
	m := &mock{}
	m.start(t)
	const text = " /* ? */ no SQL ? at ALL;\n"
	exec(t, open(t, remote.Connect(m.address)), text, "'; --")
	if sent := m.plans[0].Plan.Root.Sql; sent.Text != text || sent.Positional[0].Literal.GetText() != "'; --" {
		t.Errorf("the server got %v", sent)
	}
}

func TestURLsGoToSparkWhateverTheStores(t *testing.T) {
	m := &mock{}
	m.start(t)
	const text = "INSERT OVERWRITE DIRECTORY 'memory://b//t/' USING csv FROM csv.`https://me:pw@host/a.csv?sig=x`"
	exec(t, open(t, remote.Connect(m.address), flint.Store(&store.Memory{})), text)
	if sent := m.plans[0].Plan.Root.Sql; sent.Text != text {
		t.Errorf("the server got %v", sent)
	}
}

func TestStoppingInterruptsAndReleases(t *testing.T) {
	running := make(chan struct{})
	m := &mock{execute: func(stream grpc.ServerStream) error {
		running <- struct{}{}
		<-stream.Context().Done()
		return stream.Context().Err()
	}}
	m.start(t)
	s := open(t, remote.Connect(m.address))
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-running; cancel() }()
	if _, err := s.Exec(ctx, "SELECT 1"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	ended := make(chan error)
	go func() { ended <- failure(t, s.NewSession().Range(0, 1)) }()
	<-running
	check(t, s.Close())
	wantClass(t, <-ended, "SESSION_CLOSED", "")
	if want := "Config ExecutePlan Interrupt ReleaseExecute Config ExecutePlan Interrupt ReleaseExecute ReleaseSession ReleaseSession"; m.calls() != want {
		t.Errorf("the calls are %s", m.calls())
	}
	if !slices.Equal(m.interrupts, []string{m.plans[0].Operation, m.plans[1].Operation}) || m.plans[0].Session == m.plans[1].Session {
		t.Errorf("%v were interrupted, of %v", m.interrupts, m.plans)
	}
}

func TestFaultyServers(t *testing.T) {
	m := &mock{execute: func(stream grpc.ServerStream) error {
		return stream.SendMsg(&wire.ExecuteResponse{Schema: &wire.Type{}, Batch: &wire.ExecuteResponse_Batch{Data: []byte("\x04\x00\x00\x00junk")}})
	}}
	server := m.start(t)
	s := open(t, remote.Connect(m.address))
	wantClass(t, failure(t, s.Range(0, 1)), "REMOTE_ERROR.INVALID_RESPONSE", "Arrow")
	server.Stop()
	wantClass(t, failure(t, s.Range(0, 1)), "REMOTE_ERROR.UNAVAILABLE", strings.TrimPrefix(m.address, "sc://"))
}
