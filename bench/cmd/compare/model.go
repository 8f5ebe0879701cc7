package main

import (
	"fmt"
	"log"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var modelLine = regexp.MustCompile(`Work: ([\d.]+ \w+), .* would be ([\d.]+) times`)

// reportModel logs the speed-up on 16 cores that EXPLAIN ANALYZE works out, for each query and for all together. The
// run of a query that would be quickest there counts.
func (s *suite) reportModel(pair [2]*engine) error {
	var allWork, allOnMany float64
	for _, q := range s.queries {
		work, onMany := 0.0, math.Inf(1)
		for range *runs {
			a, err := pair[0].ask("EXPLAIN ANALYZE " + q.text)
			if err != nil {
				return fmt.Errorf("%s: %w", q.name, err)
			}
			figures := modelLine.FindStringSubmatch(*a.Rows[0][0])
			took, _ := time.ParseDuration(strings.ReplaceAll(figures[1], " ", ""))
			speedUp, _ := strconv.ParseFloat(figures[2], 64)
			if took.Seconds()/speedUp < onMany {
				work = took.Seconds()
				onMany = work / speedUp
			}
		}
		log.Printf("%-20s %8.1f ms of work %6.1f", q.name, 1000*work, work/onMany)
		allWork += work
		allOnMany += onMany
	}
	log.Printf("%s: by the model, 16 cores are %.1f times as fast as one", s.title, allWork/allOnMany)
	return nil
}
