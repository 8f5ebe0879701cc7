package conf

import (
	"math"
)

// Keys for files and tables.
var (
	TextSplitSize = declare("spark.sql.files.maxPartitionBytes", "4MB",
		"How much of a CSV or JSON file is one unit of parallel work.", ParseBytes)
	SampleSize = declare("flint.files.sampleSize", "32MB",
		"How much text FROM 'path' guesses types from; -1 is all of it.", ParseBytes)
	CorruptRecordColumn = declare("spark.sql.columnNameOfCorruptRecord", "_corrupt_record",
		"The column that gets the text of a malformed CSV or JSON record.", parseText)
	InferPartitionTypes = declare("spark.sql.sources.partitionColumnTypeInference.enabled", "true",
		"With false, the columns that the names of folders give are strings.", parseBool)
	IgnoreNullFields = declare("spark.sql.jsonGenerator.ignoreNullFields", "true",
		"Leaves NULL fields out of the JSON that to_json and Spark's writers make.", parseBool)
	MergeSchema = declare("spark.sql.parquet.mergeSchema", "false",
		"Takes columns from every Parquet file, rather than from the first.", parseBool)
	ParquetCodec = declare("spark.sql.parquet.compression.codec", "snappy",
		"The compression of the Parquet that is written.", oneOf("snappy", "zstd", "gzip", "lz4_raw", "none", "uncompressed"))
	MaxRecordsPerFile = declare("spark.sql.files.maxRecordsPerFile", "0",
		"The most rows in a file that is written; 0 is any number.", between(math.MinInt32, math.MaxInt32))
	PartitionOverwriteMode = declare("spark.sql.sources.partitionOverwriteMode", "static",
		"With dynamic, INSERT OVERWRITE replaces only the partitions that get rows.", oneOf("static", "dynamic"))
)

// Keys for tables with a log.
var (
	DefaultSource = declare("spark.sql.sources.default", "parquet",
		"The format of a table that is created without one.", oneOf("parquet", "delta", "csv", "json"))
	TransactionApp = declare("spark.databricks.delta.write.txnAppId", "",
		"With txnVersion, names the job that writes, so that a write which it has made before is not made again.", parseText)
	TransactionVersion = declare("spark.databricks.delta.write.txnVersion", "",
		"The number of the job's write. A Delta table skips a write unless that is above the last that it got.", parseText)
	UserMetadata = declare("spark.databricks.delta.commitInfo.userMetadata", "",
		"A note for the history of the Delta tables that are changed.", parseText)
	AutoMergeSchema = declare("spark.databricks.delta.schema.autoMerge.enabled", "false",
		"Has MERGE, and every write by name, add the columns that a Delta table lacks.", parseBool)
	RetentionCheck = declare("spark.databricks.delta.retentionDurationCheck.enabled", "true",
		"Refuses a VACUUM that retains less than the table's delta.deletedFileRetentionDuration.", parseBool)
	MaxCommitAttempts = declare("spark.databricks.delta.maxCommitAttempts", "1000",
		"How many versions a commit tries, while other writers take them without a conflict.", between(1, math.MaxInt32))
)
