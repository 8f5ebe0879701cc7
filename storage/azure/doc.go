// Package azure is the store for Azure Blob Storage and Data Lake Storage. A path is az://container/path in the default
// account, or abfss://container@account.dfs.core.windows.net/path, for which abfs and wasbs may stand.
//
// An account's key or signature comes from a session's fs.azure.* settings, else from the options of New, else from the
// AZURE_STORAGE_* variables, and is used for that account alone. Other accounts get Azure's default credential.
// Start at store.go.
package azure
