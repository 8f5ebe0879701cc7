package cluster

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"math/big"
	"net"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/flint/flint"
	"github.com/flint/flint/internal/codec"
)

var token = Token("a token of the right length")

// listening returns a session that has no executors yet.
func listening(t *testing.T, choices []Option, settings ...string) *session {
	var d *driver
	s := openOn(t, watched(&d, "flint://127.0.0.1:0", choices...), settings...)
	s.driver = d
	return s
}

// serve runs an executor within the test's process, until stop is called.
func (s *session) serve(choices ...Option) (stop func() error) {
	ctx, cancel := context.WithCancel(s.Context())
	ended := make(chan error, 1)
	go func() { ended <- Serve(ctx, s.driver.address, append(choices, Cores(1), TempDir(s.temp))...) }()
	return func() error { cancel(); return <-ended }
}

func selfSigned(t *testing.T) Option {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	der, roots := must(x509.CreateCertificate(rand.Reader, template, template, public, private))(t), x509.NewCertPool()
	roots.AddCert(must(x509.ParseCertificate(der))(t))
	return TLS(&tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{der}, PrivateKey: private}}, RootCAs: roots})
}

const shuffling = "SELECT count(DISTINCT id % 50000) FROM range(0, 100000, 1, 8)"

func TestExecutorsComeAndGoOverTLS(t *testing.T) {
	secured := []Option{token, selfSigned(t)}
	s := listening(t, secured)
	first, second := s.serve(secured...), s.serve(secured...)
	equal(t, s.one(shuffling), "50000") // it waits for them
	eventually(t, "both joined", func() bool { return s.driver.Slots() == 2 })
	equal(t, s.one(shuffling), "50000")
	equal(t, first(), nil)
	equal(t, s.one(shuffling), "50000")
	failsWith(t, Serve(t.Context(), s.driver.address, token, selfSigned(t)), errCluster, "certificate")
	failsWith(t, Serve(t.Context(), s.driver.address, token), errCluster, "")
	equal(t, second(), nil)
}

func TestAJobWithNoExecutorFails(t *testing.T) {
	s := listening(t, []Option{token}, "spark.network.timeout=100ms")
	failsWith(t, second(s.Exec(t.Context(), shuffling)), "NO_EXECUTORS", "")
}

func TestEveryCallNeedsTheToken(t *testing.T) {
	s, wrong := listening(t, []Option{token}), Token("another token, just as long")
	failsWith(t, Serve(t.Context(), s.driver.address, wrong), errCluster, "token")
	defer func(stop func() error) { equal(t, stop(), nil) }(s.serve(token))
	eventually(t, "it joined", func() bool { return s.driver.Slots() == 1 })
	for p := range s.driver.peers {
		for want, option := range map[codes.Code]Option{codes.Unauthenticated: wrong, codes.DataLoss: token} {
			conn := must(chosen([]Option{option}).dial(p.address))(t)
			request := &flight.Ticket{Ticket: must(codec.Marshal(rules, ticket{attempt: 99}))(t)}
			stream := must(flight.NewFlightServiceClient(conn).DoGet(t.Context(), request))(t)
			equal(t, status.Code(second(stream.Recv())), want)
			equal(t, conn.Close(), nil)
		}
	}
}

func TestAnotherBuildAndALargeMessageAreRefused(t *testing.T) {
	s := listening(t, []Option{token})
	conn := must(chosen([]Option{token}).dial(s.driver.address))(t)
	defer func() { equal(t, conn.Close(), nil) }()
	for build, want := range map[string]codes.Code{"another": codes.FailedPrecondition, must(thisBuild())(t): codes.ResourceExhausted} {
		stream := must(openControl(metadata.AppendToOutgoingContext(t.Context(), buildKey, build), conn))(t)
		_ = stream.SendMsg(wrapperspb.Bytes(make([]byte, maxMessage+1)))
		equal(t, status.Code(second(receive[welcome](stream))), want)
	}
}

// The check opens nothing, so these addresses are only text.
func TestOtherAddressesNeedTLSOrConsent(t *testing.T) {
	for _, address := range []string{":1", "0.0.0.0:1", "192.0.2.1:1", "[::]:1", "driver.invalid:1"} {
		failsWith(t, chosen([]Option{token}).check(address), errArgument, "TLS")
		equal(t, chosen([]Option{token, Insecure()}).check(address), nil)
		equal(t, chosen([]Option{token, TLS(&tls.Config{})}).check(address), nil)
	}
	failsWith(t, second(flint.Open(Master("flint://127.0.0.1:0", Token("short")))), errArgument, tokenVariable)
	for _, url := range []string{"local-cluster[0,1]", "local-cluster[2]", "flint://127.0.0.1"} {
		failsWith(t, second(flint.Open(Master(url, token))), errArgument, "HOST:PORT")
	}
}

func TestAnExecutorCannotStartExecutors(t *testing.T) {
	t.Setenv(childVariable, "1")
	failsWith(t, second(flint.Open(Master("local-cluster[1,1]"))), errCluster, "cluster.Main")
}
