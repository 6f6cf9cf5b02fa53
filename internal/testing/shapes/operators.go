package shapes

// operatorJobs try shuffles, sorts, groups, joins and expressions.
func operatorJobs() []Job {
	short, long, huge, skewed, wide, lists := []Input{shortRows()}, []Input{longRows()}, []Input{hugeRows()}, []Input{skewedKeys()}, []Input{wideRows()}, []Input{largeLists()}
	return []Job{
		{Name: "scan-short", Inputs: short, SQL: "SELECT k, count(*) FROM 'short.csv' GROUP BY k ORDER BY k"},
		{Name: "scan-long", Inputs: long, SQL: "SELECT count(*), max(length(s)) FROM 'long.csv'", Want: "${2000},100000"},
		{Name: "scan-huge", Inputs: huge, SQL: "SELECT count(*), max(length(s)) FROM 'huge.csv'", Want: "${200000},2000000"},
		{Name: "scan-skewed", Inputs: skewed, SQL: "SELECT count(DISTINCT k) FROM 'skewed.csv'", Want: "${20000}"},
		{Name: "scan-wide", Inputs: wide, SQL: "SELECT count(*), max(c1) FROM 'wide.csv'", Want: "${10000},999"},
		{Name: "scan-lists", Inputs: lists, SQL: "SELECT sum(len(l)) FROM 'lists.jsonl'", Want: "${20000000}"},
	}
}
