package server

import (
	"github.com/flint/flint/engine/explain"
	"github.com/flint/flint/internal/wire"
)

// metrics returns the operators of the plan that ran last, or nil if none has.
func (t *translator) metrics() *wire.ExecuteResponse_Metrics {
	if t.lastPlan == nil {
		return nil
	}
	return &wire.ExecuteResponse_Metrics{Operators: appendOperators(nil, t.lastPlan(), 0)}
}

// appendOperators lists an operator before its inputs. As in Spark, the root is its own parent.
func appendOperators(all []*wire.Operator, node *explain.Node, parent int64) []*wire.Operator {
	id := int64(len(all))
	all = append(all, &wire.Operator{Name: node.Name, Id: id, Parent: parent, Metrics: metricsOf(node.Figures)})
	for _, input := range node.Inputs {
		all = appendOperators(all, input, id)
	}
	return all
}

// metricsOf uses Spark's names. Sizes of zero are left out, since a client spends time on each metric of each query.
func metricsOf(figures *explain.Figures) map[string]*wire.Operator_Metric {
	if figures == nil {
		return nil
	}
	metrics := map[string]*wire.Operator_Metric{"numOutputRows": {Name: "number of output rows", Value: figures.Rows, Unit: "sum"}}
	if figures.PeakBytes > 0 {
		metrics["peakMemory"] = &wire.Operator_Metric{Name: "peak memory", Value: figures.PeakBytes, Unit: "size"}
	}
	if figures.SpilledBytes > 0 {
		metrics["spillSize"] = &wire.Operator_Metric{Name: "spill size", Value: figures.SpilledBytes, Unit: "size"}
	}
	return metrics
}
