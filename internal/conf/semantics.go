package conf

import (
	"strings"

	"github.com/flint/flint/internal/calendar"

	"github.com/flint/flint/types"
)

// Keys that change what a query means.
var (
	ANSI = declare("spark.sql.ansi.enabled", "true",
		"Raises an error on overflow and invalid input; false gives NULL or wraps around, as Spark 3 does.", parseBool)
	TimeZone = declare("spark.sql.session.timeZone", "",
		"The zone in which timestamps are read and shown. By default, the system's.", calendar.LoadLocation)
)

// fixedSemantics lists Spark's keys that change answers and that Flint does not read, each with the one value whose
// behaviour Flint has.
var fixedSemantics = map[string]string{
	"spark.sql.caseSensitive":                        "false",
	"spark.sql.decimalOperations.allowPrecisionLoss": "true",
	"spark.sql.mapKeyDedupPolicy":                    "EXCEPTION",
	"spark.sql.storeAssignmentPolicy":                "ANSI",
	"spark.sql.timestampType":                        "TIMESTAMP_LTZ",
}

func refuseIfAnswersChange(key, value string) error {
	if fixed, ok := fixedSemantics[key]; ok && !strings.EqualFold(strings.TrimSpace(value), fixed) {
		return types.UnsupportedFeature.Errorf("%s changes answers, and Flint has only the behaviour of %s", key, fixed)
	}
	return nil
}
