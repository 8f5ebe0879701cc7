package conf

import (
	"math"
)

const maxPartitions = 1 << 16

// MaxBatchRows bounds the rows of any batch.
const MaxBatchRows = 1 << 14

// Keys for planning and execution.
var (
	BatchRows = declare("flint.batch.rows", "4096",
		"The most rows in one batch. Unless it is set, a stage that calls Python goes by maxRecordsPerBatch.", between(1, MaxBatchRows))
	ForeignBatchRows = declare("spark.sql.execution.arrow.maxRecordsPerBatch", "10000",
		"The most rows that a Python function gets at once, unless it takes a group. 0 or less means 16,384, which is never passed.",
		between(math.MinInt32, math.MaxInt32))
	ValidatePlans = declare("flint.optimizer.validate", "false",
		"Checks the plan after each optimizer rule, and names a rule that breaks it.", parseBool)
	VerifyAnswers = declare("flint.optimizer.verify", "false",
		"Runs each query, that of a write too, also without optional rules and adaptive execution, and names what changes its answer.",
		parseBool)
	ExcludedRules = declare("spark.sql.optimizer.excludedRules", "",
		"Optional optimizer rules to leave out, separated by commas; * is all of them.", parseText)
	ShufflePartitions = declare("spark.sql.shuffle.partitions", "64",
		"The number of partitions that a shuffle writes.", between(1, maxPartitions))
	BroadcastThreshold = declare("spark.sql.autoBroadcastJoinThreshold", "",
		"The largest join side that is broadcast; -1 is none. By default, an eighth of the memory budget, up to 1GB.",
		ParseBytes)
	PreferSortMergeJoin = declare("spark.sql.join.preferSortMergeJoin", "true",
		"Plans a sort-merge join, rather than a shuffled hash join, where nothing is broadcast.", parseBool)
	ShuffledHashJoinFactor = declare("spark.sql.shuffledHashJoinFactor", "3",
		"How many times smaller than the other side the build side of a planned shuffled hash join must be.", parseFactor)
	ExchangeReuse = declare("spark.sql.exchange.reuse", "true",
		"Runs equal exchanges and subqueries once.", parseBool)
	RuntimeFilters = declare("spark.sql.optimizer.runtime.bloomFilter.enabled", "true",
		"Sends the keys of a join's build side to the scans on its other side, and the worst key of a top-n to its scan.", parseBool)
	DynamicPartitionPruning = declare("spark.sql.optimizer.dynamicPartitionPruning.enabled", "true",
		"Lets the keys of a join's build side skip a table's partition folders.", parseBool)
	Substitute = declare("spark.sql.variable.substitute", "true",
		"Replaces ${name} in a statement by the value of that setting, if it has been set and is no secret.", parseBool)
	RecursionLimit = declare("spark.sql.cteRecursionLevelLimit", "100",
		"The most steps of a recursive CTE; -1 is any number.", between(-1, 1<<31-1))
	RecursionRowLimit = declare("spark.sql.cteRecursionRowLimit", "1000000",
		"The most rows of a recursive CTE; -1 is any number.", between(-1, 1<<31-1))
)

// Keys for adaptive execution.
var (
	Adaptive = declare("spark.sql.adaptive.enabled", "true",
		"Plans the rest of a query again as its stages finish.", parseBool)
	AdvisoryPartitionSize = declare("spark.sql.adaptive.advisoryPartitionSizeInBytes", "1MB",
		"The size that coalescing and splitting aim at. It is small, so that a task's hash table stays in cache.",
		ParseBytes)
	CoalescePartitions = declare("spark.sql.adaptive.coalescePartitions.enabled", "true",
		"Merges small shuffle partitions.", parseBool)
	ParallelismFirst = declare("spark.sql.adaptive.coalescePartitions.parallelismFirst", "true",
		"Keeps at least one partition per core when coalescing.", parseBool)
	MinPartitionSize = declare("spark.sql.adaptive.coalescePartitions.minPartitionSize", "64KB",
		"The least size of a coalesced partition.", ParseBytes)
	InitialPartitions = declare("spark.sql.adaptive.coalescePartitions.initialPartitionNum", "",
		"The number of partitions before coalescing. By default, spark.sql.shuffle.partitions.", between(1, maxPartitions))
	AdaptiveBroadcastThreshold = declare("spark.sql.adaptive.autoBroadcastJoinThreshold", "",
		"The largest finished stage that is broadcast. By default, spark.sql.autoBroadcastJoinThreshold.", ParseBytes)
	NonEmptyPartitionRatio = declare("spark.sql.adaptive.nonEmptyPartitionRatioForBroadcastJoin", "0",
		"A finished shuffle with a smaller share of non-empty partitions is not broadcast.", parseFactor)
	LocalHashThreshold = declare("spark.sql.adaptive.maxShuffledHashJoinLocalMapThreshold", "",
		"A sort-merge join becomes a shuffled hash join if no partition of one side is larger; 0 is never. "+
			"By default, a quarter of one core's share of the memory budget.", ParseBytes)
	LocalShuffleReader = declare("spark.sql.adaptive.localShuffleReader.enabled", "true",
		"Reads a shuffle by map task, once a broadcast join no longer needs its keys together.", parseBool)
	SkewJoin = declare("spark.sql.adaptive.skewJoin.enabled", "true",
		"Splits skewed partitions among several tasks.", parseBool)
	SkewFactor = declare("spark.sql.adaptive.skewJoin.skewedPartitionFactor", "5",
		"A skewed partition is over this many times the median.", parseFactor)
	SkewThreshold = declare("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "4MB",
		"A skewed partition is also over this size.", ParseBytes)
	ForceSkewJoin = declare("spark.sql.adaptive.forceOptimizeSkewedJoin", "false",
		"Splits a skewed join even if that costs another shuffle.", parseBool)
	RebalanceSkew = declare("spark.sql.adaptive.optimizeSkewsInRebalancePartitions.enabled", "true",
		"Splits the large partitions of a REBALANCE.", parseBool)
)

// Keys for memory and spilling.
var (
	MaxResultSize = declare("spark.driver.maxResultSize", "1g",
		"The largest result that Collect returns; 0 is any size.", ParseBytes)
	SpillThreshold = declare("flint.spill.threshold", "",
		"An operator or shuffle that holds more than this spills, even if the memory budget has room.", ParseBytes)
	SpillQuota = declare("flint.spill.quota", "1TB",
		"The most that one query may have in temporary files at once.", ParseBytes)
	CompressSpill = declare("spark.shuffle.compress", "false",
		"Compresses what is written to temporary files.", parseBool)
	SpillCodec = declare("spark.io.compression.codec", "lz4",
		"The codec of spark.shuffle.compress: lz4 or zstd.", oneOf("lz4", "zstd"))
)
