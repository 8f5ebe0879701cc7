package azure

// Option changes how a Store connects. A session's fs.azure.* settings take precedence.
type Option func(*options)

type options struct {
	anonymous        bool
	connectionString string
}

// Anonymous sends no credentials, as public containers allow.
func Anonymous() Option { return func(o *options) { o.anonymous = true } }

// ConnectionString names the default account, in place of the environment. It has AccountName or BlobEndpoint. With
// neither AccountKey nor SharedAccessSignature, the account gets Azure's default credential.
func ConnectionString(text string) Option { return func(o *options) { o.connectionString = text } }
