package s3

import (
	"context"
	"errors"
	"io/fs"
	"net/http"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/storage/internal/transport"
	"github.com/flint/flint/storage/store"
)

const (
	credentialsAdvice = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, " +
		"or fs.s3a.access.key and fs.s3a.secret.key, " +
		"or sign in to the profile in AWS_PROFILE; to read a public bucket, set fs.s3a.aws.credentials.provider to " +
		"org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider"
	deniedAdvice = "check that the credentials are right, have not expired, and have this permission; " +
		"a missing file is denied too, without the right to list the bucket"
	anonymousAdvice = "the request was anonymous, so give credentials"
	endpointAdvice  = "check the network, AWS_ENDPOINT_URL and fs.s3a.endpoint"
)

var (
	regionName     = lazy.Regexp(`^[A-Za-z0-9][A-Za-z0-9-]{0,62}$`)
	expectedRegion = lazy.Regexp(`region .* is wrong; expecting '([^']*)'`)
)

// refusalOf returns what the server answered, if it reported an error.
func refusalOf(err error) (transport.Refusal, bool) {
	var refusal transport.Refusal
	if reply, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		refusal.Status = reply.HTTPStatusCode()
	}
	if named, ok := errors.AsType[smithy.APIError](err); ok {
		refusal.Code = named.ErrorCode()
	}
	return refusal, refusal.Status >= http.StatusMultipleChoices || refusal.Code != ""
}

// regionOf returns the region that a refusal sends the client to, if any.
func regionOf(err error) string {
	reply, ok := errors.AsType[*smithyhttp.ResponseError](err)
	if !ok || reply.HTTPStatusCode() < http.StatusMultipleChoices || reply.HTTPStatusCode() > http.StatusBadRequest {
		return ""
	}
	region := reply.Response.Header.Get("X-Amz-Bucket-Region")
	if match := expectedRegion().FindStringSubmatch(err.Error()); region == "" && match != nil {
		region = match[1]
	}
	if !regionName().MatchString(region) {
		return ""
	}
	return region
}

// explain names the error of a request that was signed for a region.
func (b *bucket) explain(ctx context.Context, err error, region string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	refusal, isRefusal := refusalOf(err)
	if _, wasSent := errors.AsType[*smithyhttp.ResponseError](err); !wasSent && !isRefusal {
		return store.ErrFailed.Errorf("cannot make the request: %v", err)
	}
	if !isRefusal {
		return transport.Failure(ctx, err, endpointAdvice)
	}
	right := regionOf(err)
	if right != "" && right != region {
		return store.ErrWrongRegion.Errorf("the bucket is in %s, not in %s; "+
			"set AWS_REGION or fs.s3a.endpoint.region to %s", right, region, right)
	}
	if refusal.Status == http.StatusMovedPermanently {
		return store.ErrWrongRegion.Errorf("this endpoint does not serve the region of the bucket; %s", endpointAdvice)
	}
	return b.explainRefusal(refusal)
}

func (b *bucket) explainRefusal(refusal transport.Refusal) error {
	advice := deniedAdvice
	if b.client.credentials == nil {
		advice = anonymousAdvice
	}
	switch refusal.Code {
	case "NoSuchBucket":
		return b.missing()
	case "AccessDenied", "ExpiredToken", "InvalidToken", "TokenRefreshRequired":
		return refusal.Denied(advice)
	case "RequestTimeTooSkewed":
		return refusal.Denied("set this machine's clock")
	case "BadRequest": // The reply to a HEAD has no body that could say more.
		return store.ErrFailed.Errorf("the server answered %s; check the region, and that no session token has expired",
			refusal)
	case "InternalError", "SlowDown", "ServiceUnavailable", "RequestTimeout", "IncompleteBody", "OperationAborted",
		"ConditionalRequestConflict":
		return store.Transient(store.ErrFailed.Errorf("the server answered %s", refusal))
	}
	switch refusal.Status {
	case http.StatusNotFound:
		return fs.ErrNotExist
	case http.StatusPreconditionFailed, http.StatusRequestedRangeNotSatisfiable:
		return errCondition
	}
	return refusal.Err(advice)
}

// errCondition means one thing for a read, and another for a write.
var errCondition = store.ErrFailed.Errorf("a condition of the request does not hold")

func (b *bucket) missing() error {
	return store.ErrNoBucket.Errorf("there is no bucket named %s; check its spelling, and the endpoint", b.name)
}
