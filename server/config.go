package server

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flint/flint/engine"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// clientDefaults has the keys that PySpark asks for, and that mean nothing to Flint, with Spark's values.
var clientDefaults = map[string]string{
	"spark.app.name": "Flint",
	"spark.sql.session.localRelationCacheThreshold":                   "1048576",
	"spark.sql.session.localRelationChunkSizeRows":                    "10000",
	"spark.sql.session.localRelationChunkSizeBytes":                   "16777216",
	"spark.sql.session.localRelationBatchOfChunksSizeBytes":           "1073741824",
	"spark.sql.execution.pandas.convertToArrowArraySafely":            "true",
	"spark.sql.execution.pandas.inferPandasDictAsMap":                 "false",
	"spark.sql.execution.pandas.structHandlingMode":                   "legacy",
	"spark.sql.execution.arrow.useLargeVarTypes":                      "false",
	"spark.sql.execution.arrow.pyspark.enabled":                       "false",
	"spark.sql.execution.pythonUDF.arrow.enabled":                     "false",
	"spark.sql.execution.pythonUDTF.arrow.enabled":                    "false",
	"spark.sql.pyspark.inferNestedDictAsStruct.enabled":               "false",
	"spark.sql.pyspark.legacy.inferArrayTypeFromFirstElement.enabled": "false",
	"spark.sql.pyspark.legacy.inferMapTypeFromFirstPair.enabled":      "false",
	"spark.sql.pyspark.jvmStacktrace.enabled":                         "false",
	"spark.sql.connect.serverStacktrace.enabled":                      "false",
	"spark.sql.repl.eagerEval.enabled":                                "false",
	"spark.sql.repl.eagerEval.maxNumRows":                             "20",
	"spark.sql.repl.eagerEval.truncate":                               "20",
	"spark.connect.session.planCompression.threshold":                 "-1",
	"spark.connect.session.planCompression.defaultAlgorithm":          "NONE",
}

// setting returns nil for a key with no value. A secret comes back hidden.
func (s *session) setting(key string) *string {
	value, ok := s.engine.Settings().Text(key)
	if !ok && key == conf.TimeZone.Name {
		value, ok = systemZone(), true
	} else if !ok {
		value, ok = clientDefaults[key]
	}
	if !ok {
		return nil
	}
	return new(redact.Value(key, value))
}

// systemZone returns the name of the zone that a session has by default, which Go calls only Local.
func systemZone() string {
	name, isSet := os.LookupEnv("TZ")
	if !isSet {
		name, _ = filepath.EvalSymlinks("/etc/localtime")
	}
	if _, inner, isPath := strings.Cut(name, "zoneinfo/"); isPath {
		name = inner
	}
	name = strings.TrimPrefix(name, ":")
	if _, err := time.LoadLocation(name); err == nil && name != "" {
		return name
	}
	return strings.Replace(time.Now().Format("Z07:00"), "Z", "UTC", 1)
}

func (s *session) configure(ctx context.Context, request *wire.ConfigRequest) (*wire.ConfigResponse, error) {
	response := &wire.ConfigResponse{Session: s.key.id, ServerSession: s.ownID}
	answer := func(key string, value *string) {
		response.Pairs = append(response.Pairs, &wire.Pair{Key: key, Value: value})
	}
	change := func(statement unresolved.Statement) error {
		warn := func(message string) { response.Warnings = append(response.Warnings, message) }
		_, err := s.engine.Execute(ctx, engine.Request{Statement: statement, Warn: warn})
		if err != nil && request.Operation.GetSet().GetSilent() {
			warn(err.Error())
			return nil
		}
		return err
	}
	operation := request.Operation
	for _, pair := range operation.GetSet().GetPairs() {
		if err := change(&unresolved.Set{Key: pair.Key, Value: new(pair.GetValue())}); err != nil {
			return nil, err
		}
	}
	for _, key := range operation.GetUnset().GetNames() {
		if err := change(&unresolved.Reset{Key: cmp.Or(key, " ")}); err != nil { // with no key, all would be reset
			return nil, err
		}
	}
	for _, key := range operation.GetGet().GetNames() {
		if s.setting(key) == nil {
			return nil, types.ErrorClass("SQL_CONF_NOT_FOUND").Errorf("the setting %s has no value", redact.SQL(key))
		}
		answer(key, s.setting(key))
	}
	for _, pair := range operation.GetGetOr().GetPairs() {
		if slices.Contains(s.engine.Settings().Changed(), pair.Key) {
			answer(pair.Key, s.setting(pair.Key))
		} else {
			answer(pair.Key, pair.Value)
		}
	}
	for _, key := range operation.GetGetIfSet().GetNames() {
		answer(key, s.setting(key))
	}
	for _, key := range operation.GetIsModifiable().GetNames() {
		isDeclared := slices.ContainsFunc(conf.Declarations(), func(d conf.Declaration) bool { return d.Name == key })
		answer(key, new(strconv.FormatBool(isDeclared)))
	}
	for _, key := range s.engine.Settings().Changed() {
		if rest, ok := strings.CutPrefix(key, operation.GetGetAll().GetText()); ok && operation.GetGetAll() != nil {
			answer(rest, s.setting(key))
		}
	}
	return response, nil
}
