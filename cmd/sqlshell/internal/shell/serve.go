package shell

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/flint/flint"
	"github.com/flint/flint/server"
)

// serving is the flags of sqlshell serve. The token is in the environment, since anyone can read a command line.
type serving struct {
	flags
	host, cert, key, profiles string
	port                      int
	slow, idle                time.Duration
}

func serveCommand() *cobra.Command {
	s := serving{flags: flags{format: "table", dialect: "spark"}}
	command := &cobra.Command{
		Use: "serve", Short: "Run PySpark programs, as a Spark Connect server",
		Long: "Serves Spark Connect until it is stopped. In PySpark: SparkSession.builder.remote(\"sc://localhost\").\n" +
			"Whoever can connect can run any Python as you. SPARK_CONNECT_AUTHENTICATE_TOKEN sets a token that clients must have.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return s.serve(command.Context()) },
	}
	set := command.Flags()
	set.IntVar(&s.port, "port", 15002, "listen on this `PORT`")
	set.StringVar(&s.host, "host", "127.0.0.1", "listen on this `ADDRESS`; any but loopback needs a token and TLS")
	set.StringVar(&s.cert, "cert", "", "use TLS, with the certificate in this `FILE`")
	set.StringVar(&s.key, "key", "", "the `FILE` with that certificate's key")
	command.MarkFlagsRequiredTogether("cert", "key")
	set.StringVar(&s.profiles, "profiles", "", "write an HTML page on each slow statement into this `DIR`")
	set.DurationVar(&s.slow, "slow", 10*time.Second, "the `TIME` from which a statement is slow")
	set.DurationVar(&s.idle, "idle", time.Hour, "end a session that has had no request for this `TIME`")
	s.addSessionFlags(command)
	return command
}

func (s *serving) serverOptions() ([]server.Option, error) {
	options := []server.Option{
		server.Token(os.Getenv("SPARK_CONNECT_AUTHENTICATE_TOKEN")), server.Profiles(s.profiles, s.slow), server.IdleTime(s.idle),
	}
	if s.cert == "" {
		return options, nil
	}
	certificate, err := tls.LoadX509KeyPair(s.cert, s.key)
	return append(options, server.TLS(&tls.Config{Certificates: []tls.Certificate{certificate}})), err
}

func (s *serving) serve(ctx context.Context) (err error) {
	logger := slog.New(slog.NewTextHandler(os.Stderr, nil))
	sessionOptions, sessionErr := s.options()
	options, err := s.serverOptions()
	if err := cmp.Or(sessionErr, err); err != nil {
		return err
	}
	session, err := flint.Open(append(sessionOptions, flint.Logger(logger))...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	service, err := server.New(session, options...)
	if err != nil {
		return err
	}
	defer service.Close()
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, service.Close)
	listener, err := net.Listen("tcp", net.JoinHostPort(s.host, strconv.Itoa(s.port)))
	if err != nil {
		return err
	}
	logger.Info("serving Spark Connect", "address", "sc://"+listener.Addr().String())
	return service.Serve(listener)
}
