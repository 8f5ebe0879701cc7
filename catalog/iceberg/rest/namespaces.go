package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/flint/flint/catalog/warehouse"
	"github.com/flint/flint/types"
)

// separator joins the parts of a namespace in a URL.
const separator = "\x1f"

// pathOf returns that of a namespace, or of something in it.
func pathOf(namespace []string, inside ...string) (string, error) {
	if len(namespace) == 0 {
		return "", warehouse.ErrNoDatabase.Errorf("a table of a catalog lies in a namespace; name one, or choose it with USE")
	}
	for _, part := range slices.Concat(namespace, inside) {
		if strings.Trim(part, ".") == "" || strings.Contains(part, separator) {
			return "", types.ErrorClass("INVALID_SCHEMA_OR_RELATION_NAME").Errorf("%q cannot name a namespace or a table", part)
		}
	}
	path := "namespaces"
	for _, part := range append([]string{strings.Join(namespace, separator)}, inside...) {
		path += "/" + strings.ReplaceAll(url.QueryEscape(part), "+", "%20")
	}
	return path, nil
}

type page struct {
	Namespaces  [][]string
	Identifiers []struct{ Name string }
	Next        string `json:"next-page-token"`
}

// list returns all the pages of a listing as one.
func (c *Client) list(ctx context.Context, path string, query url.Values) (all page, _ error) {
	if size := c.settings["rest-page-size"]; size != "" {
		query.Set("pageSize", size)
	}
	isSeen := map[string]bool{}
	for !isSeen[all.Next] {
		isSeen[all.Next] = true
		query.Set("pageToken", all.Next) // which, if it is empty, allows the catalog to page
		next, err := call[page](ctx, c, request{method: http.MethodGet, path: path, query: query})
		all = page{append(all.Namespaces, next.Namespaces...), append(all.Identifiers, next.Identifiers...), next.Next}
		if next.Next == "" || err != nil {
			return all, err
		}
	}
	return all, ErrNoAnswer.Errorf("the catalog %s gives the same page of a listing again and again", c.name)
}

// Namespaces returns the whole names of those that lie directly in one, or at the top.
func (c *Client) Namespaces(ctx context.Context, parent []string) ([][]string, error) {
	query := url.Values{}
	if len(parent) > 0 {
		query.Set("parent", strings.Join(parent, separator))
	}
	all, err := c.list(ctx, "namespaces", query)
	return all.Namespaces, err
}

// Tables returns the names of those in a namespace.
func (c *Client) Tables(ctx context.Context, namespace []string) (names []string, _ error) {
	path, err := pathOf(namespace, "tables")
	if err != nil {
		return nil, err
	}
	all, err := c.list(ctx, path, url.Values{})
	for _, table := range all.Identifiers {
		names = append(names, table.Name)
	}
	return names, err
}

type namespace struct {
	Namespace  []string          `json:"namespace"`
	Properties map[string]string `json:"properties,omitempty"`
}

// Properties returns those of a namespace.
func (c *Client) Properties(ctx context.Context, name []string) (map[string]string, error) {
	path, err := pathOf(name)
	if err != nil {
		return nil, err
	}
	found, err := call[namespace](ctx, c, request{method: http.MethodGet, path: path})
	return found.Properties, err
}

// CreateNamespace makes one.
func (c *Client) CreateNamespace(ctx context.Context, name []string, properties map[string]string) error {
	_, pathErr := pathOf(name)
	body, err := json.Marshal(namespace{name, properties})
	if err := cmp.Or(pathErr, err); err != nil {
		return err
	}
	_, err = call[nothing](ctx, c, request{method: http.MethodPost, path: "namespaces", body: body})
	return renamed(err, ErrConflict, warehouse.ErrDatabaseExists)
}

// DropNamespace removes one that is empty.
func (c *Client) DropNamespace(ctx context.Context, name []string) error {
	path, err := pathOf(name)
	if err != nil {
		return err
	}
	_, err = call[nothing](ctx, c, request{method: http.MethodDelete, path: path})
	return renamed(err, ErrConflict, "SCHEMA_NOT_EMPTY")
}
