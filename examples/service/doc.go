// Service answers GET /top?shop=N with a shop's largest sales, from a Parquet file. One session serves all requests,
// and a request that is dropped stops its query.
//
//	go run ./examples/service examples/data/sales.parquet
package main
