package main

import (
	"bufio"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	_ "github.com/duckdb/duckdb-go/v2"
)

// openDuckDB returns a database that sorts NULL as Spark does.
func openDuckDB(path string) (*sql.DB, error) {
	db, err := sql.Open("duckdb", path)
	if err == nil {
		db.SetMaxOpenConns(1)
		_, err = db.Exec("SET default_null_order = 'NULLS_FIRST_ON_ASC_LAST_ON_DESC'")
	}
	return db, err
}

func serveDuckDB() error {
	// Tables are compressed only in a database that has a file.
	folder, err := os.MkdirTemp(*data, "duckdb-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	db, err := openDuckDB(filepath.Join(folder, "tables.db"))
	if err != nil {
		return err
	}
	var statement strings.Builder
	lines, out := bufio.NewScanner(os.Stdin), json.NewEncoder(os.Stdout)
	for lines.Scan() {
		if lines.Text() != ";" {
			statement.WriteString(lines.Text() + "\n")
			continue
		}
		a, err := askDuckDB(db, statement.String())
		if err == nil {
			err = out.Encode(a)
		} else {
			err = out.Encode(map[string]string{"error": err.Error()})
		}
		if err != nil {
			return err
		}
		statement.Reset()
	}
	return lines.Err()
}

func askDuckDB(db *sql.DB, text string) (a answer, err error) {
	rows, err := db.Query(text)
	if err != nil {
		return a, err
	}
	defer func() { _ = rows.Close() }()
	columns, err := rows.ColumnTypes()
	values := make([]any, len(columns))
	for i := range values {
		values[i] = new(any)
	}
	for err == nil && rows.Next() {
		err = rows.Scan(values...)
		row := make([]*string, len(values))
		for i, value := range values {
			switch v := (*value.(*any)).(type) {
			case nil:
			case time.Time:
				if row[i] = new(v.Format("2006-01-02 15:04:05.999999")); columns[i].DatabaseTypeName() == "DATE" {
					row[i] = new(v.Format(time.DateOnly))
				}
			default:
				row[i] = new(fmt.Sprint(v))
			}
		}
		a.Rows = append(a.Rows, row)
	}
	if err != nil {
		return a, err
	}
	return a, rows.Err()
}
