// Package mysql lets a session read queries and views as MySQL writes them.
//
//	s, err := flint.Open(mysql.Dialect())
//
// TiDB's parser reads the text, and this package translates its tree into the plans that Spark SQL gives too.
// Statements that MySQL lacks, such as CREATE TABLE ... USING parquet, stay Spark's. docs/mysql.md lists where results
// differ from MySQL's. Start at statement.go.
package mysql
