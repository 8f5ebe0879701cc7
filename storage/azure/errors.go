package azure

import (
	"context"
	"errors"
	"io/fs"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"

	"github.com/flint/flint/storage/internal/transport"
	"github.com/flint/flint/storage/store"
	"github.com/flint/flint/types"
)

const (
	credentialsAdvice = "set AZURE_STORAGE_CONNECTION_STRING, or AZURE_STORAGE_ACCOUNT_NAME with " +
		"AZURE_STORAGE_ACCOUNT_KEY or AZURE_STORAGE_SAS_TOKEN, or run az login; to read a public container, set " +
		authTypeKey + " to None"
	deniedAdvice = "check that the key or signature is right and has not expired, or that the identity has a " +
		"Storage Blob Data role"
	anonymousAdvice = "the request was anonymous, so give credentials"
	endpointAdvice  = "check the network, and the name of the account"
)

var (
	// errCondition means one thing for a read, and another for a write.
	errCondition  = store.ErrFailed.Errorf("a condition of the request does not hold")
	errBlocksLost = store.ErrFailed.Errorf("another write to this file dropped the parts of this one")
)

// explain names the error of a request. The SDK's own errors quote the URL, with its signature.
func (c *client) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if named, ok := errors.AsType[*types.Error](err); ok && ctx.Err() == nil {
		return named
	}
	reply, ok := errors.AsType[*azcore.ResponseError](err)
	if !ok || ctx.Err() != nil {
		return transport.Failure(ctx, err, endpointAdvice)
	}
	refusal := transport.Refusal{Status: reply.StatusCode, Code: reply.ErrorCode}
	advice := deniedAdvice
	if c.anonymous {
		advice = anonymousAdvice
	}
	switch code := bloberror.Code(reply.ErrorCode); {
	case code == bloberror.ContainerNotFound:
		return store.ErrNoBucket.Errorf("there is no container named %s; check its spelling, and the account", c.name)
	case code == bloberror.BlobAlreadyExists:
		return fs.ErrExist
	case code == bloberror.ConditionNotMet, reply.StatusCode == http.StatusRequestedRangeNotSatisfiable:
		return errCondition
	case code == bloberror.InvalidBlockList:
		return errBlocksLost
	case code == "PublicAccessNotPermitted", code == bloberror.ResourceNotFound && c.anonymous:
		return refusal.Denied(advice)
	case reply.StatusCode == http.StatusNotFound:
		return fs.ErrNotExist
	}
	return refusal.Err(advice)
}
