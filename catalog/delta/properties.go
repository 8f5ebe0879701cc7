package delta

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/types"
)

// property is a key of a table's configuration.
type property struct {
	key, fallback string
	// accepts is nil if any value will do.
	accepts func(value string) bool
	// needs is the feature that the value true calls for, if any.
	needs feature
}

const (
	constraintPrefix = "delta.constraints."
	featurePrefix    = "delta.feature."
)

var (
	appendOnly           = property{"delta.appendOnly", "false", isBool, appendOnlyFeature}
	changeFeed           = property{"delta.enableChangeDataFeed", "false", isBool, feedFeature}
	typeWidening         = property{"delta.enableTypeWidening", "false", isBool, wideningFeature}
	commitTimes          = property{"delta.enableInCommitTimestamps", "false", isBool, commitTimeFeature}
	commitTimesVersion   = property{key: "delta.inCommitTimestampEnablementVersion", fallback: "0", accepts: isAtLeast(0)}
	commitTimesStart     = property{key: "delta.inCommitTimestampEnablementTimestamp", accepts: isAtLeast(0)}
	mappingMode          = property{key: "delta.columnMapping.mode", fallback: noMapping, accepts: isOneOf(noMapping, "name", "id")}
	maxColumnID          = property{key: "delta.columnMapping.maxColumnId", fallback: "0", accepts: isAtLeast(0)}
	checkpointInterval   = property{key: "delta.checkpointInterval", fallback: "10", accepts: isAtLeast(1)}
	indexedColumns       = property{key: "delta.dataSkippingNumIndexedCols", fallback: "32", accepts: isAtLeast(-1)}
	deletedFileRetention = property{key: "delta.deletedFileRetentionDuration", fallback: "interval 1 week", accepts: isDuration}
	targetFileSize       = property{key: "delta.targetFileSize", fallback: "128mb", accepts: isSize}
	minReaderVersion     = property{key: "delta.minReaderVersion", accepts: isOneOf("1", "2", "3")}
	minWriterVersion     = property{key: "delta.minWriterVersion", accepts: isOneOf("1", "2", "3", "4", "5", "6", "7")}
)

// properties are those that may be set. The ones that are named only here are kept for other writers.
var properties = []property{
	appendOnly, changeFeed, typeWidening, commitTimes, commitTimesVersion, commitTimesStart, mappingMode, maxColumnID,
	checkpointInterval, indexedColumns, deletedFileRetention, targetFileSize, minReaderVersion, minWriterVersion,
	{"delta.enableDeletionVectors", "false", isBool, vectorsFeature},
	{key: "delta.logRetentionDuration", accepts: isDuration},
	{key: "delta.setTransactionRetentionDuration", accepts: isDuration},
	{key: "delta.enableExpiredLogCleanup", accepts: isBool},
	{key: "delta.autoOptimize.optimizeWrite", accepts: isBool},
	{key: "delta.autoOptimize.autoCompact", accepts: isBool},
	{key: "delta.dataSkippingStatsColumns"},
	{key: "delta.isolationLevel", accepts: isOneOf("serializable")},
	{key: "delta.checkpointPolicy", accepts: isOneOf("classic")},
	{key: "delta.checkpoint.writeStatsAsJson", accepts: isOneOf("true")},
	{key: "delta.checkpoint.writeStatsAsStruct", accepts: isOneOf("false")},
	{key: "delta.enableRowTracking", accepts: isOneOf("false")},
}

var isBool = isOneOf("true", "false")

func isOneOf(choices ...string) func(string) bool {
	return func(value string) bool { return slices.Contains(choices, strings.ToLower(value)) }
}

func isAtLeast(least int64) func(string) bool {
	return func(value string) bool {
		n, err := strconv.ParseInt(value, 10, 64)
		return err == nil && n >= least
	}
}

func isSize(value string) bool {
	n, err := conf.ParseBytes(value)
	return err == nil && n > 0
}

func isDuration(value string) bool {
	_, ok := parseDuration(value)
	return ok
}

// parseDuration reads text such as "interval 7 days". A longer time than a century counts as one.
func parseDuration(text string) (time.Duration, bool) {
	const day, mostDays = 24 * time.Hour, 36_500
	interval, _, _, err := calendar.ParseWords([]byte(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "interval")))
	micros := min(interval.Micros, (mostDays * day).Microseconds())
	length := time.Duration(min(interval.Days, mostDays))*day + time.Duration(micros)*time.Microsecond
	return length, err == nil && interval.Months == 0 && interval.Days >= 0 && micros >= 0
}

func (d *definition) property(p property) string { return p.in(d.metadata.Configuration) }

func (p property) in(configuration map[string]string) string {
	return cmp.Or(configuration[p.key], p.fallback)
}

func (p property) isOn(configuration map[string]string) bool {
	return strings.EqualFold(p.in(configuration), "true")
}

func (d *definition) has(p property) bool { return p.isOn(d.metadata.Configuration) }

// number takes the default for a value that makes no sense, as no answer depends on one.
func (d *definition) number(p property) int64 {
	text := d.property(p)
	if !p.accepts(text) {
		text = p.fallback
	}
	n, _ := conf.ParseBytes(text)
	return n
}

func (d *definition) duration(p property) (time.Duration, error) {
	length, ok := parseDuration(d.property(p))
	if !ok {
		return 0, p.refuse(d.property(p))
	}
	return length, nil
}

func (p property) refuse(value string) error {
	return types.ErrorClass("DELTA_VIOLATE_TABLE_PROPERTY_VALIDATION_FAILED").Errorf("Flint does not take %q for %s", value, p.key)
}

// propertyNamed returns a property that takes any value for a key that is not Delta's.
func propertyNamed(key string) (property, error) {
	if at := slices.IndexFunc(properties, func(p property) bool { return strings.EqualFold(p.key, key) }); at >= 0 {
		return properties[at], nil
	}
	if strings.HasPrefix(strings.ToLower(key), "delta.") {
		return property{}, types.ErrorClass("DELTA_UNKNOWN_CONFIGURATION").Errorf("%s is not a property of Delta tables that "+
			"Flint knows; constraints are changed with ADD CONSTRAINT and DROP CONSTRAINT", key)
	}
	return property{key: key}, nil
}
