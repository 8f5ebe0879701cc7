// Package s3 is the store for s3://, s3a:// and s3n:// paths, on Amazon S3 and on servers that speak its protocol.
//
// Credentials, the region and the endpoint come from a session's fs.s3a.* settings, else from the options of New, else
// from where the AWS command line finds them. Start at store.go.
package s3
