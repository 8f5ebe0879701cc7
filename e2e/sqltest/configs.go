package sqltest

import (
	"testing"

	"github.com/flint/flint"
)

// Config is settings under which every query must give the same answer.
type Config struct {
	Name     string
	Settings map[string]string
}

// Default changes nothing.
var Default = Config{Name: "Default"}

// Configs each force the engine down other paths.
var Configs = []Config{
	Default,
	{"NoOptionalRules", map[string]string{"spark.sql.optimizer.excludedRules": "*", "spark.sql.adaptive.enabled": "false"}},
	{"NoAdaptive", map[string]string{
		"spark.sql.adaptive.enabled": "false", "spark.sql.autoBroadcastJoinThreshold": "-1", "spark.sql.shuffle.partitions": "5",
	}},
	{"SortMergeInThrees", map[string]string{
		"flint.batch.rows": "3", "spark.sql.autoBroadcastJoinThreshold": "-1",
		"spark.sql.adaptive.maxShuffledHashJoinLocalMapThreshold": "0",
	}},
	{"EveryAdaptiveRule", map[string]string{
		"spark.sql.autoBroadcastJoinThreshold": "-1", "spark.sql.adaptive.autoBroadcastJoinThreshold": "40",
		"spark.sql.shuffle.partitions": "7", "spark.sql.adaptive.advisoryPartitionSizeInBytes": "32",
		"spark.sql.adaptive.coalescePartitions.minPartitionSize": "1", "spark.sql.adaptive.skewJoin.skewedPartitionFactor": "1",
		"spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes": "1", "spark.sql.adaptive.forceOptimizeSkewedJoin": "true",
	}},
	{"AlwaysSpill", map[string]string{
		"flint.spill.threshold": "0", "flint.batch.rows": "7", "spark.sql.autoBroadcastJoinThreshold": "-1",
		"spark.sql.shuffle.partitions": "3", "spark.shuffle.compress": "true",
	}},
}

// Open returns a session in UTC that validates its plans, and is closed when the test ends.
func (c Config) Open(t testing.TB, more ...flint.Option) *flint.Session {
	t.Helper()
	options := []flint.Option{
		flint.Warehouse(t.TempDir()), flint.Conf("spark.sql.session.timeZone", "UTC"), flint.Conf("flint.optimizer.validate", "true"),
	}
	for key, value := range c.Settings {
		options = append(options, flint.Conf(key, value))
	}
	session, err := flint.Open(append(options, more...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := session.Close(); err != nil {
			t.Error(err)
		}
	})
	return session
}
