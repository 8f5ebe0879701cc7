package iceberg

import (
	"strings"
	"testing"

	"github.com/flint/flint"
	"github.com/flint/flint/cluster"
	"github.com/flint/flint/e2e/sqltest"
	"github.com/flint/flint/types"
)

func TestSQL(t *testing.T) {
	const folder = "../testdata/iceberg"
	for _, config := range sqltest.Configs {
		t.Run(config.Name, func(t *testing.T) { sqltest.RunFolder(t, folder, config, newCatalog(t).options()...) })
	}
	t.Run("Executors", func(t *testing.T) {
		sqltest.RunFolder(t, folder, sqltest.Default, append(newCatalog(t).options(), cluster.Master("local-cluster[2,1]"))...)
	})
}

func TestWithoutTheOption(t *testing.T) {
	s := session{T: t, Session: sqltest.Default.Open(t, flint.Conf("spark.sql.catalog.lake.type", "rest"))}
	s.refuses("SELECT * FROM iceberg.`/some/table`", types.UnsupportedFeature, "iceberg.Tables")
	s.refuses("SELECT * FROM lake.db.t", types.UnsupportedFeature, "iceberg.Tables")
}

func TestDataFrames(t *testing.T) {
	s := open(t)
	writer := s.Range(0, 2).Write().Format("iceberg")
	for _, step := range []struct {
		mode flint.SaveMode
		want string
	}{{flint.ErrorIfExists, "0; 1"}, {flint.Ignore, "0; 1"}, {flint.Append, "0; 0; 1; 1"}, {flint.Overwrite, "0; 1"}} {
		_, err := writer.Mode(step.mode).SaveAsTable(s.Context(), "lake.db.named")
		s.check(err)
		s.want("FROM named", step.want)
		_, err = writer.Mode(step.mode).Save(s.Context(), "lake.db.saved")
		s.check(err)
		s.check(s.Read().Format("iceberg").Load("lake.db.saved").CreateOrReplaceTempView(s.Context(), "loaded"))
		s.want("FROM loaded", step.want)
	}
	if _, err := writer.Save(s.Context(), t.TempDir()); err == nil || !strings.Contains(err.Error(), "through a catalog") {
		t.Errorf("a write to a path gave %v", err)
	}
}
