package iceberg

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	ice "github.com/apache/iceberg-go"
	"github.com/google/uuid"
)

// object is JSON, whose numbers keep their digits.
type object = map[string]any

// mockCatalog is a REST catalog that checks requirements, and gives listings one entry at a time. Its tables are kept as
// JSON, so that it shares no code with the client.
type mockCatalog struct {
	*httptest.Server
	root string

	mu         sync.Mutex
	namespaces map[string]any
	tables     map[string]object
	// config goes with every table. intercept, if set, takes the place of serve, and may call it.
	config    object
	intercept func(w http.ResponseWriter, r *http.Request, serve http.Handler)
}

func newCatalog(t *testing.T) *mockCatalog {
	c := &mockCatalog{root: filepath.ToSlash(t.TempDir()), namespaces: map[string]any{}, tables: map[string]object{}}
	routes := http.NewServeMux()
	const space, one = "/v1/ours/namespaces/{space}", "/v1/ours/namespaces/{space}/tables/{table}"
	for pattern, handle := range map[string]func(*http.Request, object) (int, any){
		"GET /v1/config":          func(*http.Request, object) (int, any) { return 200, object{"overrides": object{"prefix": "ours"}} },
		"GET /v1/ours/namespaces": c.listNamespaces, "POST /v1/ours/namespaces": c.createNamespace,
		"GET " + space: c.getNamespace, "DELETE " + space: c.dropNamespace,
		"GET " + space + "/tables": c.listTables, "POST " + space + "/tables": c.createTable,
		"GET " + one: c.loadTable, "POST " + one: c.commit, "DELETE " + one: c.dropTable,
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			body := decode(r.Body)
			c.mu.Lock()
			defer c.mu.Unlock()
			status, answer := handle(r, body)
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(answer)
		})
	}
	c.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		intercept := c.intercept
		c.mu.Unlock()
		if intercept == nil {
			routes.ServeHTTP(w, r)
		} else {
			intercept(w, r, routes)
		}
	}))
	t.Cleanup(c.Close)
	return c
}

func (c *mockCatalog) interceptWith(intercept func(http.ResponseWriter, *http.Request, http.Handler)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.intercept = intercept
}

func decode(text io.Reader) (o object) {
	decoder := json.NewDecoder(text)
	decoder.UseNumber()
	_ = decoder.Decode(&o) // most requests have no body
	return o
}

func failure(status int, kind string) (int, any) {
	return status, object{"error": object{"type": kind + "Exception", "message": kind, "code": status}}
}

func keyOf(r *http.Request) string { return r.PathValue("space") + "/" + r.PathValue("table") }

func page(r *http.Request, name string, all []any) (int, any) {
	at, _ := strconv.Atoi(r.FormValue("pageToken"))
	answer := object{name: all[at:min(at+1, len(all))]}
	if at+1 < len(all) {
		answer["next-page-token"] = strconv.Itoa(at + 1)
	}
	return 200, answer
}

func (c *mockCatalog) listNamespaces(r *http.Request, _ object) (int, any) {
	var found []any
	for _, name := range slices.Sorted(maps.Keys(c.namespaces)) {
		if parts := strings.Split(name, "\x1f"); strings.Join(parts[:len(parts)-1], "\x1f") == r.FormValue("parent") {
			found = append(found, parts)
		}
	}
	return page(r, "namespaces", found)
}

func (c *mockCatalog) createNamespace(_ *http.Request, body object) (int, any) {
	var parts []string
	for _, part := range body["namespace"].([]any) {
		parts = append(parts, part.(string))
	}
	if c.namespaces[strings.Join(parts, "\x1f")] != nil {
		return failure(409, "AlreadyExists")
	}
	c.namespaces[strings.Join(parts, "\x1f")] = body
	return 200, body
}

func (c *mockCatalog) getNamespace(r *http.Request, _ object) (int, any) {
	if found := c.namespaces[r.PathValue("space")]; found != nil {
		return 200, found
	}
	return failure(404, "NoSuchNamespace")
}

func (c *mockCatalog) tablesIn(r *http.Request) (found []any) {
	for _, key := range slices.Sorted(maps.Keys(c.tables)) {
		if name, ok := strings.CutPrefix(key, r.PathValue("space")+"/"); ok {
			found = append(found, object{"name": name})
		}
	}
	return found
}

func (c *mockCatalog) dropNamespace(r *http.Request, _ object) (int, any) {
	if c.tablesIn(r) != nil {
		return failure(409, "NamespaceNotEmpty")
	}
	defer delete(c.namespaces, r.PathValue("space"))
	return c.getNamespace(r, nil)
}

func (c *mockCatalog) listTables(r *http.Request, _ object) (int, any) {
	if c.namespaces[r.PathValue("space")] == nil {
		return failure(404, "NoSuchNamespace")
	}
	return page(r, "identifiers", c.tablesIn(r))
}

func (c *mockCatalog) loadTable(r *http.Request, _ object) (int, any) {
	if found := c.tables[keyOf(r)]; found != nil {
		return 200, object{"metadata": found, "config": c.config}
	}
	return failure(404, "NotFound")
}

func (c *mockCatalog) dropTable(r *http.Request, _ object) (int, any) {
	defer delete(c.tables, keyOf(r))
	return c.loadTable(r, nil)
}

func (c *mockCatalog) createTable(r *http.Request, body object) (int, any) {
	key := r.PathValue("space") + "/" + body["name"].(string)
	if c.namespaces[r.PathValue("space")] == nil {
		return failure(404, "NoSuchNamespace")
	}
	if c.tables[key] != nil {
		return failure(409, "AlreadyExists")
	}
	properties := body["properties"].(object)
	version, _ := properties["format-version"].(string)
	location, _ := body["location"].(string)
	delete(properties, "format-version")
	m := object{
		"format-version": json.Number(cmp.Or(version, "2")), "table-uuid": uuid.NewString(), "properties": properties,
		"location": cmp.Or(location, c.root+"/"+uuid.NewString()),
	}
	apply(m, object{"action": "add-schema", "schema": body["schema"]})
	apply(m, object{"action": "add-spec", "spec": body["partition-spec"]})
	if body["stage-create"] != true {
		c.tables[key] = m
	}
	return 200, object{"metadata": m, "config": c.config}
}

func (c *mockCatalog) commit(r *http.Request, body object) (int, any) {
	m := c.tables[keyOf(r)]
	for _, requirement := range body["requirements"].([]any) {
		if !holds(m, requirement.(object)) {
			return failure(409, "CommitFailed")
		}
	}
	if m == nil {
		m = object{"properties": object{}}
	}
	for _, update := range body["updates"].([]any) {
		apply(m, update.(object))
	}
	c.tables[keyOf(r)] = m
	return 200, object{"metadata": m}
}

func holds(m, requirement object) bool {
	same := func(a, b any) bool { return m != nil && fmt.Sprint(a) == fmt.Sprint(b) }
	switch requirement["type"] {
	case "assert-create":
		return m == nil
	case "assert-table-uuid":
		return same(m["table-uuid"], requirement["uuid"])
	case "assert-ref-snapshot-id":
		return same(m["current-snapshot-id"], requirement["snapshot-id"])
	case "assert-last-assigned-field-id":
		return same(m["last-column-id"], requirement["last-assigned-field-id"])
	}
	key := strings.TrimPrefix(requirement["type"].(string), "assert-")
	return same(m[key], requirement[key])
}

func add(m object, list string, entry any) {
	entries, _ := m[list].([]any)
	m[list] = append(entries, entry)
}

func number(value any) int64 {
	n, _ := strconv.ParseInt(fmt.Sprint(value), 10, 64)
	return n
}

// apply makes a schema or a spec current as it is added, so an update that chooses the last one has nothing to do.
func apply(m, update object) {
	switch update["action"] {
	case "assign-uuid":
		m["table-uuid"] = update["uuid"]
	case "upgrade-format-version":
		m["format-version"] = update["format-version"]
	case "set-location":
		m["location"] = update["location"]
	case "set-properties":
		maps.Copy(m["properties"].(object), update["updates"].(object))
	case "add-schema":
		add(m, "schemas", update["schema"])
		m["current-schema-id"] = update["schema"].(object)["schema-id"]
		m["last-column-id"] = max(number(m["last-column-id"]), int64(schemaOf(update["schema"]).HighestFieldID()))
	case "add-spec":
		add(m, "partition-specs", update["spec"])
		m["default-spec-id"] = update["spec"].(object)["spec-id"]
	case "set-current-schema", "set-default-spec":
		if id := cmp.Or(update["schema-id"], update["spec-id"]); number(id) >= 0 {
			m[strings.TrimPrefix(update["action"].(string), "set-")+"-id"] = id
		}
	case "add-snapshot":
		snapshot := update["snapshot"].(object)
		add(m, "snapshots", snapshot)
		add(m, "snapshot-log", snapshot)
		m["last-sequence-number"] = snapshot["sequence-number"]
		m["next-row-id"] = number(m["next-row-id"]) + number(snapshot["added-rows"])
	case "set-snapshot-ref":
		m["current-snapshot-id"] = update["snapshot-id"]
		m["refs"] = object{"main": update}
	}
}

// converted reads JSON values as a type of the library.
func converted[T any](value any) *T {
	text, err := json.Marshal(value)
	into := new(T)
	if err := errors.Join(err, json.Unmarshal(text, into)); err != nil {
		panic(err)
	}
	return into
}

func schemaOf(value any) *ice.Schema { return converted[ice.Schema](value) }
