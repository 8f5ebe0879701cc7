package main

import (
	_ "embed"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"time"
)

//go:embed delta.py
var deltaProgram string

// deltaSuites each return their rows of the table. At scale 1, the table that is opened has 100,000 files.
var deltaSuites = map[string]func(d *deltaSuite) ([]string, error){
	"delta-h": (*deltaSuite).compareScans, "delta-merge": (*deltaSuite).compareMerges,
	"delta-open": (*deltaSuite).compareOpening,
}

// deltaSuite times Delta tables. Its peers are fixed, whatever the flag -vs says.
type deltaSuite struct {
	// tpch has the Parquet files, and folder the tables that are made for this suite.
	tpch   *suite
	folder string
	// helper is a process of deltalake's that is not timed. It makes tables and checks results.
	helper *engine
}

func compareDelta(name, scale string) (_ []string, err error) {
	d := &deltaSuite{}
	if d.tpch, err = loadSuite("h:" + scale); err != nil {
		return nil, err
	}
	d.folder = filepath.Join(filepath.Dir(d.tpch.folder), fmt.Sprintf("%s-%g", name, d.tpch.scale))
	if d.helper, err = start("deltalake", nil); err != nil {
		return nil, err
	}
	rows, err := deltaSuites[name](d)
	_, failure := d.helper.stop()
	return rows, errors.Join(err, failure)
}

func (d *deltaSuite) inPython(format string, args ...any) error {
	_, err := d.helper.exchange(fmt.Sprintf(format, args...))
	return err
}

// generate has the suite's folder filled, unless it is there.
func (d *deltaSuite) generate(fill func(folder string) error) error {
	if _, err := os.Stat(d.folder); err == nil {
		return nil
	}
	log.Println("generating", d.folder)
	if err := os.RemoveAll(d.folder + ".new"); err != nil {
		return err
	}
	if err := fill(d.folder + ".new"); err != nil {
		return err
	}
	return os.Rename(d.folder+".new", d.folder)
}

// compareScans times TPC-H over Delta tables, beside Flint over the same files as plain Parquet.
func (d *deltaSuite) compareScans() ([]string, error) {
	// The logs are this build's work, so none is kept from an earlier run.
	if err := os.RemoveAll(d.folder); err != nil {
		return nil, err
	}
	if err := d.generate(d.convert); err != nil {
		return nil, err
	}
	s := *d.tpch
	s.title = fmt.Sprintf("TPC-H over Delta, scale %g", s.scale)
	s.deltaFolder = d.folder
	if _, err := withEngines(&s, *ours, "duckdb", s.checkAnswers); err != nil {
		return nil, err
	}
	row, err := compare(&s, "parquet")
	return []string{row}, err
}

func (d *deltaSuite) convert(folder string) error {
	if err := d.inPython("link_tables(%q, %q)", d.tpch.folder, folder); err != nil {
		return err
	}
	tables, err := os.ReadDir(folder)
	for i := 0; i < len(tables) && err == nil; i++ {
		_, err = runAlone(*ours, "CONVERT TO DELTA parquet.`"+filepath.Join(folder, tables[i].Name())+"`")
	}
	return err
}

func (d *deltaSuite) compareMerges() (rows []string, _ error) {
	err := d.generate(func(folder string) error { return d.inPython("make_merge(%q, %q)", d.tpch.folder, folder) })
	if err != nil {
		return nil, err
	}
	const on = "t.l_orderkey = s.l_orderkey AND t.l_linenumber = s.l_linenumber"
	changes := filepath.Join(d.folder, "changes.parquet")
	copies := [2]string{filepath.Join(d.folder, "flint"), filepath.Join(d.folder, "deltalake")}
	merge := task{
		name: "merge",
		texts: [2]string{
			fmt.Sprintf("MERGE INTO delta.`%s` t USING parquet.`%s` s ON %s "+
				"WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *", copies[0], changes, on),
			fmt.Sprintf("merge(%q, %q, %q)", copies[1], changes, on),
		},
		prepare: func(side int) error {
			return d.inPython("copy_table(%q, %q)", filepath.Join(d.folder, "lineitem"), copies[side])
		},
		check: func([2]answer) error {
			got, failure := d.helper.ask(fmt.Sprintf("digest(%q)", copies[0]))
			want, err := d.helper.ask(fmt.Sprintf("digest(%q)", copies[1]))
			if err = errors.Join(failure, err); err == nil && !reflect.DeepEqual(got, want) {
				return errors.New("the rows after the MERGE are not deltalake's")
			}
			return err
		},
	}
	for _, limit := range []struct{ title, flags string }{{"", ""}, {", in 256 MiB", " --memory-limit 256MiB"}} {
		row, err := merge.race(fmt.Sprintf("MERGE of 1 %%, scale %g%s", d.tpch.scale, limit.title), *ours+limit.flags)
		if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func (d *deltaSuite) compareOpening() (rows []string, _ error) {
	files := 100 * int(math.Round(1000*d.tpch.scale))
	err := d.generate(func(folder string) error { return d.inPython("make_logs(%q, %d)", folder, files) })
	if err != nil {
		return nil, err
	}
	for _, log := range []string{"checkpoint", "commits"} {
		path := filepath.Join(d.folder, log)
		open := task{
			name: "open",
			// DeltaTable reads the list of files at once, so deltalake is asked for nothing more.
			texts:   [2]string{"DESCRIBE DETAIL delta.`" + path + "`", fmt.Sprintf("opened = DeltaTable(%q)", path)},
			prepare: func(int) error { return nil },
			check: func(answers [2]answer) error {
				isCount := func(cell *string) bool { return cell != nil && *cell == strconv.Itoa(files) }
				if !slices.ContainsFunc(answers[0].Rows[0], isCount) {
					return fmt.Errorf("the table does not have %d files", files)
				}
				return nil
			},
		}
		row, err := open.race(fmt.Sprintf("Opening %d files, from the %s", files, log), *ours)
		if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// task is a piece of work for Flint and for deltalake. Each run has a new process, which remembers no table.
type task struct {
	name  string
	texts [2]string
	// prepare comes before each run of one side, and check after the last of both. They are not timed.
	prepare func(side int) error
	check   func([2]answer) error
}

// race returns a row of the table.
func (t task) race(title, flint string) (string, error) {
	times := timing{name: t.name, best: [2]float64{math.Inf(1), math.Inf(1)}}
	var peaks [2]int64
	var answers [2]answer
	for range *runs {
		for side, command := range []string{flint, "deltalake"} {
			if err := t.prepare(side); err != nil {
				return "", err
			}
			run, err := runAlone(command, t.texts[side])
			if err != nil {
				return "", err
			}
			answers[side] = run.answer
			times.best[side] = min(times.best[side], run.seconds)
			peaks[side] = max(peaks[side], run.peakMiB)
		}
	}
	return summarize(title, "deltalake", []timing{times}, peaks), t.check(answers)
}

type outcome struct {
	answer  answer
	seconds float64
	peakMiB int64
}

// runAlone starts an engine for one statement. The time of starting does not count.
func runAlone(command, text string) (run outcome, _ error) {
	e, err := start(command, nil)
	if err != nil {
		return run, err
	}
	if e.isFlint {
		_, err = e.exchange("SELECT 1")
	}
	if err == nil {
		began := time.Now()
		run.answer, err = e.ask(text)
		run.seconds = time.Since(began).Seconds()
	}
	peak, failure := e.stop()
	run.peakMiB = peak
	return run, errors.Join(err, failure)
}
