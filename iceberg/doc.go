// Package iceberg gives a session Apache Iceberg tables: by path, as iceberg.`path`, and through REST catalogs.
//
//	s, err := flint.Open(iceberg.Tables(), flint.Store(s3.New()),
//		flint.Conf("spark.sql.catalog.lake.type", "rest"),
//		flint.Conf("spark.sql.catalog.lake.uri", "https://catalog.example"))
//	...
//	df := s.SQL("SELECT * FROM lake.sales.orders")
//
// It is an option so that programs without it do not link Iceberg's library. Executors need nothing of it.
package iceberg
