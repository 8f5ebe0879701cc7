package server

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/flint/flint/internal/parallel"
)

const serviceName = "spark.connect.SparkConnectService"

func (s *Server) newService() *grpc.Server {
	options := []grpc.ServerOption{
		grpc.MaxRecvMsgSize(mostMessageBytes), grpc.WaitForHandlers(true),
		// Pings find a client whose machine is gone.
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
	}
	if s.choices.tls != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(s.choices.tls)))
	}
	service := grpc.NewServer(options...)
	service.RegisterService(&grpc.ServiceDesc{ServiceName: serviceName, Streams: []grpc.StreamDesc{
		s.method("ExecutePlan", streaming(s.execute)), s.method("ReattachExecute", streaming(s.reattach)),
		s.method("AnalyzePlan", unary(inSession(s, (*session).analyze))), s.method("Config", unary(inSession(s, (*session).configure))),
		s.method("Interrupt", unary(inSession(s, (*session).interrupt))),
		s.method("ArtifactStatus", unary(inSession(s, (*session).uploaded))), s.method("AddArtifacts", s.upload),
		s.method("ReleaseExecute", unary(s.releaseOperation)), s.method("ReleaseSession", unary(s.releaseSession)),
	}}, nil)
	return service
}

type handler func(grpc.ServerStream) error

// method checks the token before it reads a message. On the wire, a call with one request and response is a stream too.
func (s *Server) method(name string, handle handler) grpc.StreamDesc {
	return grpc.StreamDesc{StreamName: name, ClientStreams: true, ServerStreams: true, Handler: func(_ any, stream grpc.ServerStream) error {
		if !s.admits(stream.Context()) {
			return status.Error(codes.Unauthenticated, "the token is missing or wrong")
		}
		return statusOf(parallel.Protect(func() error { return handle(stream) }))
	}}
}

func (s *Server) admits(ctx context.Context) bool {
	if s.choices.token == "" {
		return true
	}
	wanted := sha256.Sum256([]byte("Bearer " + s.choices.token))
	return slices.ContainsFunc(metadata.ValueFromIncomingContext(ctx, "authorization"), func(given string) bool {
		digest := sha256.Sum256([]byte(given))
		return subtle.ConstantTimeCompare(digest[:], wanted[:]) == 1
	})
}

func streaming[Request any](handle func(*Request, grpc.ServerStream) error) handler {
	return func(stream grpc.ServerStream) error {
		request := new(Request)
		if err := stream.RecvMsg(request); err != nil {
			return err
		}
		return handle(request, stream)
	}
}

func unary[Request, Response any](handle func(context.Context, *Request) (*Response, error)) handler {
	return streaming(func(request *Request, stream grpc.ServerStream) error {
		response, err := handle(stream.Context(), request)
		if err != nil {
			return err
		}
		return stream.SendMsg(response)
	})
}

// inSession has the session that a request names answer it, and opens that if it is new.
func inSession[Request addressed, Response any](
	s *Server, handle func(*session, context.Context, Request) (*Response, error),
) func(context.Context, Request) (*Response, error) {
	return func(ctx context.Context, request Request) (*Response, error) {
		session, err := s.enter(request)
		if err != nil {
			return nil, err
		}
		defer session.leave()
		ctx, cancel := session.within(ctx)
		defer cancel()
		return handle(session, ctx, request)
	}
}
