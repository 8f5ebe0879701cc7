package metrics

import (
	"runtime/metrics"
	"time"
)

// CollectorTime returns the processor time that the process has spent in the garbage collector.
func CollectorTime() time.Duration {
	sample := []metrics.Sample{{Name: "/cpu/classes/gc/total:cpu-seconds"}}
	metrics.Read(sample)
	return time.Duration(sample[0].Value.Float64() * float64(time.Second))
}
