package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"time"

	"github.com/parquet-go/parquet-go"
)

type shop struct {
	ID      int32  `parquet:"shop_id"`
	Name    string `parquet:"name"`
	City    string `parquet:"city,dict"`
	Country string `parquet:"country,dict"`
}

type sale struct {
	ID      int64  `parquet:"id,delta"`
	Shop    int32  `parquet:"shop_id"`
	Day     int32  `parquet:"day,date"`
	Product string `parquet:"product,dict"`
	Cents   int32  `parquet:"amount,decimal(2:9)"`
}

var (
	places = [][2]string{{"Oslo", "Norway"}, {"Bergen", "Norway"}, {"Lima", "Peru"}, {"Cusco", "Peru"}, {"Osaka", "Japan"},
		{"Kyoto", "Japan"}, {"Nairobi", "Kenya"}, {"Mombasa", "Kenya"}, {"Porto", "Portugal"}, {"Lisbon", "Portugal"}}
	trades   = []string{"Corner", "Depot", "Market", "Outfitters", "Supply"}
	products = []struct {
		name  string
		cents int32
	}{{"matches", 120}, {"map", 850}, {"rope", 1490}, {"compass", 2200}, {"lantern", 3150}, {"stove", 5900}, {"tent", 18900}}
	reasons  = []string{"damaged", "wrong size", "late", `"unwanted, a gift"`}
	firstDay = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)
)

func main() {
	random := rand.New(rand.NewPCG(1, 2))
	shops, sales := make([]shop, 2000), make([]sale, 20000)
	for i := range shops {
		place := places[min(random.IntN(len(places)), random.IntN(len(places)))]
		name := fmt.Sprintf("%s %s %d", place[0], trades[random.IntN(len(trades))], i+1)
		shops[i] = shop{int32(i + 1), name, place[0], place[1]}
	}
	returns, reviews := bytes.NewBufferString("sale_id,day,reason,refund\n"), &bytes.Buffer{}
	for i := range sales {
		day, product := firstDay.AddDate(0, 0, i*365/len(sales)), products[random.IntN(len(products))]
		s := sale{int64(i + 1), 1 + random.Int32N(2000), int32(day.Unix() / 86400), product.name, product.cents * (1 + random.Int32N(4))}
		sales[i] = s
		later := day.AddDate(0, 0, 1+random.IntN(14)).Format(time.DateOnly)
		switch random.IntN(100) {
		case 0:
			fmt.Fprintf(returns, "%d,%s,%s,%.2f\n", s.ID, later, reasons[random.IntN(len(reasons))], float64(s.Cents)/100)
		case 1:
			fmt.Fprintf(reviews, `{"sale_id":%d,"day":%q,"stars":{"product":%d,"service":%d},"tags":[%q,%q]}`+"\n",
				s.ID, later, 1+random.IntN(5), 1+random.IntN(5), s.Product, shops[s.Shop-1].City)
		}
	}
	zstd := parquet.Compression(&parquet.Zstd)
	err := errors.Join(parquet.WriteFile("shops.parquet", shops, zstd), parquet.WriteFile("sales.parquet", sales, zstd),
		os.WriteFile("returns.csv", returns.Bytes(), 0o666), os.WriteFile("reviews.jsonl", reviews.Bytes(), 0o666))
	if err != nil {
		log.Fatal(err)
	}
}
