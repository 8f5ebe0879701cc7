package shell

import (
	"slices"
	"strings"

	"github.com/flint/flint/sql"
)

// keywords are the words worth a colour and completing, in order. The grammar knows more.
var keywords = strings.Fields(`ALL ALTER ANALYZE AND ANTI ARRAY AS ASC BEGIN BETWEEN BIGINT BINARY BOOLEAN BY CACHE
	CASCADE CASE CAST CHECK CLUSTER COLUMNS COMPUTE CONSTRAINT CONVERT COPY CREATE CROSS CUBE CURRENT DATABASE
	DATABASES DATE DECIMAL DECLARE DELETE DELTA DESC DESCRIBE DETAIL DIRECTORY DISTINCT DISTRIBUTE DOUBLE DROP DRY ELSE
	ELSEIF END EVOLUTION EXCEPT EXECUTE EXISTS EXPLAIN EXTENDED FALSE FILTER FLOAT FOLLOWING FROM FULL FUNCTION
	FUNCTIONS GROUP GROUPING HANDLER HAVING HISTORY IDENTIFIER IF ILIKE IMMEDIATE IN INNER INSERT INT INTERSECT
	INTERVAL INTO IS ITERATE JOIN LATERAL LEAVE LEFT LIKE LIMIT LOCATION LOOP MAP MATCHED MERGE NATURAL NOT NULL NULLS
	OF OFFSET ON OPTIMIZE OPTIONS OR ORDER OUTER OVER OVERWRITE PARTITION PARTITIONED PARTITIONS PIVOT PRECEDING
	QUALIFY RANGE RECURSIVE RENAME REPLACE RESET RESTORE RETAIN RIGHT RLIKE ROLLUP ROW ROWS SCHEMA SELECT SEMI SET SETS
	SHOW SMALLINT SORT STATISTICS STRING STRUCT SUMMARIZE
	TABLE TABLES TABLESAMPLE TBLPROPERTIES TEMPORARY THEN TIMESTAMP TINYINT
	TO TRUE TRUNCATE UNBOUNDED UNCACHE UNION UNPIVOT UNTIL UPDATE USE USING VACUUM VALUES VARIABLE VERSION VIEW VIEWS
	WHEN WHERE WHILE WINDOW WITH ZORDER`)

func isKeyword(word string) bool { return slices.Contains(keywords, strings.ToUpper(word)) }

// colors are among the terminal's own eight, which suit its background.
var colors = map[sql.SpanKind]string{
	sql.WordSpan: "\x1b[36m", sql.StringSpan: "\x1b[32m", sql.NumberSpan: "\x1b[35m", sql.CommentSpan: "\x1b[2m",
}

func highlight(text string) string {
	if isDotCommand(text) {
		return text
	}
	var colored strings.Builder
	at := 0
	for span := range sql.Spans(text) {
		piece := text[span.Start:span.End]
		if color := colors[span.Kind]; color != "" && (span.Kind != sql.WordSpan || isKeyword(piece)) {
			colored.WriteString(text[at:span.Start] + color + strings.ReplaceAll(piece, "\n", "\x1b[0m\n"+color) + "\x1b[0m")
			at = span.End
		}
	}
	return colored.String() + text[at:]
}
