package jdbc

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

// maxPartitions bounds the queries of one scan.
const maxPartitions = 10_000

// partitioning is how a table is to be read in parts.
type partitioning struct {
	column, lower, upper string
	count                int
}

// partitioningOf returns nil if the options ask for none. As in Spark, numPartitions alone does not.
func partitioningOf(options *format.Options) (*partitioning, error) {
	if !slices.ContainsFunc([]string{"partitionColumn", "lowerBound", "upperBound"}, options.Has) {
		return nil, nil
	}
	for _, name := range []string{"partitionColumn", "lowerBound", "upperBound", "numPartitions"} {
		if !options.Has(name) {
			return nil, format.ErrOption.Errorf("partitionColumn, lowerBound, upperBound and numPartitions go together, and %s is missing", name)
		}
	}
	p := &partitioning{
		column: options.Text("partitionColumn", ""), lower: options.Text("lowerBound", ""), upper: options.Text("upperBound", ""),
		count: options.Int("numPartitions", 1),
	}
	if p.count < 1 || p.count > maxPartitions {
		options.Fail("numPartitions", "from 1 to "+strconv.Itoa(maxPartitions))
	}
	return p, options.Err()
}

// bounds is the ascending parameters at which a table is cut. The first part has all below the first, and the NULLs.
type bounds struct {
	column *column
	values []any
}

func (p *partitioning) bounds(source *Source) (bounds, error) {
	if p == nil {
		return bounds{}, nil
	}
	c, err := source.find(strings.Trim(p.column, "\"`"))
	if err != nil {
		return bounds{}, err
	}
	if !c.isDivisible {
		return bounds{}, format.ErrOption.Errorf("the partitionColumn `%s` is a %s, by which this database's rows cannot be divided", c.Name, c.Type)
	}
	lower, isLower := parseBound(p.lower, c, source.table.zone)
	upper, isUpper := parseBound(p.upper, c, source.table.zone)
	if !isLower || !isUpper || lower > upper {
		return bounds{}, format.ErrOption.Errorf("%q and %q are no lowerBound and upperBound for `%s`, which is a %s", p.lower, p.upper, c.Name, c.Type)
	}
	database := source.table.database
	count := p.count
	if database.pool != nil && database.pool.Stats().MaxOpenConnections > 0 {
		// A later part would keep its connection while it waits for an earlier one to be read.
		count = min(count, database.pool.Stats().MaxOpenConnections)
	}
	cut := bounds{column: c}
	for _, at := range cuts(lower, upper, count) {
		value, err := database.dialect.parameter(vector.ConstantInteger(boundType(c), at), 0)
		if err != nil {
			return bounds{}, err
		}
		cut.values = append(cut.values, value)
	}
	return cut, nil
}

func boundType(c *column) types.Type {
	if c.Type.IsNumeric() {
		return types.BigInt
	}
	return c.storedType()
}

// parseBound returns a value of the boundType. As in Spark, that of any numeric column is a whole number.
func parseBound(text string, c *column, zone *time.Location) (int64, bool) {
	switch boundType(c) {
	case types.Date:
		date, ok := calendar.ParseDate([]byte(text))
		return int64(date), ok
	case types.Timestamp:
		return calendar.NewZone(zone).ParseTimestamp([]byte(text))
	case types.TimestampNTZ:
		return calendar.NewZone(zone).ParseWall([]byte(text))
	}
	value, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return value, err == nil
}

// cuts returns the points that divide a range into at most count even parts.
func cuts(lower, upper int64, count int) (points []int64) {
	start := big.NewInt(lower)
	width := new(big.Int).Sub(big.NewInt(upper), start)
	previous := lower
	for i := 1; i < count; i++ {
		point := new(big.Int).Mul(width, big.NewInt(int64(i)))
		point.Quo(point, big.NewInt(int64(count)))
		point.Add(point, start)
		if point.Int64() > previous {
			previous = point.Int64()
			points = append(points, previous)
		}
	}
	return points
}

// conditions returns those of a part, counted from 0.
func (b bounds) conditions(part int, bound *parameters) (conditions []string) {
	if len(b.values) == 0 {
		return nil
	}
	value := b.column.value
	if part > 0 {
		conditions = append(conditions, value+" >= "+bound.bind(b.values[part-1])+b.column.cast)
	}
	if part == len(b.values) {
		return conditions
	}
	below := value + " < " + bound.bind(b.values[part]) + b.column.cast
	if part == 0 {
		below = "(" + below + " OR " + value + " IS NULL)"
	}
	return append(conditions, below)
}
