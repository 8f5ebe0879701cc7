package parquet

import (
	"encoding/json"
	"strings"

	"github.com/flint/flint/catalog"
	"github.com/flint/flint/catalog/files"
	"github.com/flint/flint/types"
)

// sparkSchemaKey holds the schema in Spark's JSON form. Only there can an interval be told from an integer.
const sparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata"

// sparkVersionKey tells Spark which calendar old dates are in. Without it, Spark may refuse to guess.
const sparkVersionKey = "org.apache.spark.version"

func (f *footer) applySparkMetadata() {
	text, _ := f.keyValue(sparkSchemaKey)
	var declared files.JSONType
	if strings.Contains(text, `"interval `) && json.Unmarshal([]byte(text), &declared) == nil {
		f.root.takeIntervals(declared.Type)
	}
}

func (n *node) takeIntervals(declared types.Type) {
	switch kind := declared.Kind(); {
	case kind == types.KindYearMonthInterval && n.typ == types.Int,
		kind == types.KindDayTimeInterval && n.typ == types.BigInt:
		n.typ = declared
	case declared.IsNested() && kind == n.typ.Kind() && len(declared.Fields()) == len(n.children):
		for i, child := range n.children {
			child.takeIntervals(declared.Fields()[i].Type)
		}
		n.typ = catalog.WithFields(n.typ, structOf(n.children).Fields())
	}
}
