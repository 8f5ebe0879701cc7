package main

import (
	"context"
	"encoding/json"
	"log"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/types"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: service SALES.parquet")
	}
	s, err := flint.Open(flint.MemoryLimit(256 << 20))
	if err == nil {
		err = s.Read().Parquet(os.Args[1]).CreateTempView(context.Background(), "sales")
	}
	if err != nil {
		log.Fatal(err)
	}
	server := http.Server{Addr: "localhost:8080", Handler: routes(s), ReadHeaderTimeout: 5 * time.Second}
	log.Fatal(server.ListenAndServe())
}

type sale struct {
	ID     int64            `json:"id"`
	Amount types.BigDecimal `json:"amount"`
}

func routes(s *flint.Session) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /top", func(w http.ResponseWriter, r *http.Request) {
		shop, err := strconv.ParseInt(r.FormValue("shop"), 10, 64)
		if err != nil {
			http.Error(w, "shop must be a number", http.StatusBadRequest)
			return
		}
		query := s.SQL("SELECT id, amount FROM sales WHERE shop_id = ? ORDER BY amount DESC, id LIMIT 3", shop)
		sales, err := flint.Collect[sale](r.Context(), query)
		if err != nil {
			log.Print(err)
			http.Error(w, "the query failed", http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(sales) // the client has gone
	})
	return mux
}
