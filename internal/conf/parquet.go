package conf

var rebaseMode = oneOf("corrected", "legacy", "exception")

// Keys for the types and the calendar of Parquet.
var (
	DatetimeRebaseInRead = declare("spark.sql.parquet.datetimeRebaseModeInRead", "CORRECTED",
		"The calendar of Parquet that names none: LEGACY is Spark 2's, and EXCEPTION refuses values on which they differ.", rebaseMode)
	Int96RebaseInRead = declare("spark.sql.parquet.int96RebaseModeInRead", "CORRECTED",
		"As datetimeRebaseModeInRead, for timestamps that are stored as INT96.", rebaseMode)
	DatetimeRebaseInWrite = declare("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED",
		"The calendar of the Parquet that is written: CORRECTED, LEGACY or EXCEPTION.", rebaseMode)
	Int96RebaseInWrite = declare("spark.sql.parquet.int96RebaseModeInWrite", "CORRECTED",
		"As datetimeRebaseModeInWrite, for timestamps that are stored as INT96.", rebaseMode)
	OutputTimestampType = declare("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS",
		"How a TIMESTAMP is written to Parquet; also TIMESTAMP_MILLIS or INT96.", oneOf("timestamp_micros", "timestamp_millis", "int96"))
	BinaryAsString = declare("spark.sql.parquet.binaryAsString", "false",
		"Reads Parquet's byte arrays that have no annotation as STRING.", parseBool)
	InferTimestampNTZ = declare("spark.sql.parquet.inferTimestampNTZ.enabled", "true",
		"With false, a Parquet timestamp that has no zone is read as a TIMESTAMP in UTC.", parseBool)
	TimeType = declare("spark.sql.timeType.enabled", "false",
		"Reads the TIME columns of other programs' Parquet files as TIME, not STRING. SQL always has the type.", parseBool)
	NanosAsLong = declare("spark.sql.legacy.parquet.nanosAsLong", "false",
		"Reads Parquet's nanosecond timestamps as BIGINT.", parseBool)
)

// Keys for files, of any format, that cannot be read.
var (
	IgnoreCorruptFiles = declare("spark.sql.files.ignoreCorruptFiles", "false",
		"Skips what is left of a damaged file, with a warning.", parseBool)
	IgnoreMissingFiles = declare("spark.sql.files.ignoreMissingFiles", "false",
		"Skips a file that was removed while the statement ran, with a warning.", parseBool)
)
