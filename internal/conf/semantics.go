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
	CaseSensitive = declare("spark.sql.caseSensitive", "false",
		"Tells apart the names of columns, fields and aliases that differ only in case.", parseBool)
	MapKeyDedupPolicy = declare("spark.sql.mapKeyDedupPolicy", "EXCEPTION",
		"With LAST_WIN, a key that a map is given twice keeps the later value.", oneOf("exception", "last_win"))
	timestampType = declare("spark.sql.timestampType", "TIMESTAMP_LTZ",
		"The type that the word TIMESTAMP stands for; also TIMESTAMP_NTZ.", oneOf("timestamp_ltz", "timestamp_ntz"))
	VariantDuplicateKeys = declare("spark.sql.variant.allowDuplicateKeys", "false",
		"Lets the last field of a name count when JSON becomes a VARIANT; false makes that an error.", parseBool)
)

// TimestampType returns the type that the word TIMESTAMP stands for.
func TimestampType(s Settings) types.Type {
	if timestampType.Get(s) == "timestamp_ntz" {
		return types.TimestampNTZ
	}
	return types.Timestamp
}

// fixedSemantics lists Spark's keys that change answers and that Flint does not read, each with the one value whose
// behaviour Flint has.
var fixedSemantics = map[string]string{
	"spark.sql.decimalOperations.allowPrecisionLoss": "true",
	"spark.sql.storeAssignmentPolicy":                "ANSI",

	"spark.sql.ansi.doubleQuotedIdentifiers":                 "false",
	"spark.sql.function.concatBinaryAsString":                "false",
	"spark.sql.function.eltOutputAsString":                   "false",
	"spark.sql.groupByAliases":                               "true",
	"spark.sql.groupByOrdinal":                               "true",
	"spark.sql.legacy.allowNegativeScaleOfDecimal":           "false",
	"spark.sql.legacy.castComplexTypesToString.enabled":      "false",
	"spark.sql.legacy.charVarcharAsString":                   "false",
	"spark.sql.legacy.codingErrorAction":                     "false",
	"spark.sql.legacy.createEmptyCollectionUsingStringType":  "false",
	"spark.sql.legacy.ctePrecedencePolicy":                   "CORRECTED",
	"spark.sql.legacy.exponentLiteralAsDecimal.enabled":      "false",
	"spark.sql.legacy.followThreeValuedLogicInArrayExists":   "true",
	"spark.sql.legacy.fromDayTimeString.enabled":             "false",
	"spark.sql.legacy.groupingIdWithAppendedUserGroupBy":     "false",
	"spark.sql.legacy.integerGroupingId":                     "false",
	"spark.sql.legacy.interval.enabled":                      "false",
	"spark.sql.legacy.literal.pickMinimumPrecision":          "true",
	"spark.sql.legacy.negativeIndexInArrayInsert":            "false",
	"spark.sql.legacy.parser.havingWithoutGroupByAsWhere":    "false",
	"spark.sql.legacy.percentileDiscCalculation":             "false",
	"spark.sql.legacy.setopsPrecedence.enabled":              "false",
	"spark.sql.legacy.sizeOfNull":                            "true",
	"spark.sql.legacy.statisticalAggregate":                  "false",
	"spark.sql.legacy.timeParserPolicy":                      "CORRECTED",
	"spark.sql.legacy.typeCoercion.datetimeToString.enabled": "false",
	"spark.sql.orderByOrdinal":                               "true",
	"spark.sql.parser.escapedStringLiterals":                 "false",
	"spark.sql.parser.quotedRegexColumnNames":                "false",
	"spark.sql.preserveCharVarcharTypeInfo":                  "false",
}

func refuseIfAnswersChange(key, value string) error {
	if fixed, ok := fixedSemantics[key]; ok && !strings.EqualFold(strings.TrimSpace(value), fixed) {
		return types.UnsupportedFeature.Errorf("%s changes answers, and Flint has only the behaviour of %s", key, fixed)
	}
	return nil
}
