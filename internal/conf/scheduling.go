package conf

import (
	"errors"
	"math"
	"strings"
	"time"
)

// Keys for RDD jobs, and for jobs on executors.
var (
	DefaultParallelism = declare("spark.default.parallelism", "",
		"The partitions of an RDD for which no number is given. By default, one for each core.", between(1, 1<<20))
	TaskMaxFailures = declare("spark.task.maxFailures", "",
		"How often one task may fail before its job does. By default 1 within a process, and 4 on executors.", between(1, math.MaxInt32))
	StageMaxAttempts = declare("spark.stage.maxConsecutiveAttempts", "4",
		"How often in a row a stage may find its input lost before its job fails.", between(1, math.MaxInt32))
	LocalityWait = declare("spark.locality.wait", "3s",
		"How long tasks wait for the executor that has their input, and then again for its host.", parseDuration)
	NetworkTimeout = declare("spark.network.timeout", "120s",
		"How long an executor may stay silent before it counts as lost, and a job may wait for one.", parseDuration)
	Speculation = declare("spark.speculation", "false",
		"Gives a slow task a second attempt on another executor.", parseBool)
	SpeculationQuantile = declare("spark.speculation.quantile", "0.9",
		"The share of a stage's tasks that must have succeeded first.", parseFactor)
	SpeculationMultiplier = declare("spark.speculation.multiplier", "3",
		"How many times the median a task must have run for.", parseFactor)
	SpeculationMinRuntime = declare("spark.speculation.minTaskRuntime", "100ms",
		"The least that a task must have run for.", parseDuration)
)

// parseDuration reads a time such as 3s, 100ms or 2min. A bare number is milliseconds, as in Spark.
func parseDuration(text string) (time.Duration, error) {
	if text = strings.ToLower(text); strings.Trim(text, "0123456789") == "" {
		text += "ms"
	}
	value, err := time.ParseDuration(strings.Replace(text, "min", "m", 1))
	if err != nil || value < 0 {
		return 0, errors.New("it must be a time, such as 100ms, 3s or 2min")
	}
	return value, nil
}
