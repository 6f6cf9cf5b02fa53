package main

const (
	browserPattern = `'(?i)(firefox|chrome)/\d+'`
	networkPattern = `'^(\d+)\.\d+\.\d+\.\d+ .*? "(\w+) .*'`
)

// everydayWorkloads use other parts of SQL than the main set does, on the same files.
var everydayWorkloads = []workload{
	{
		name:   "wide-filter",
		inputs: []dataset{groupsCSV},
		sql:    `SELECT * FROM 'groups.csv' WHERE v1 = 5 AND v2 > 7`,
		polars: []string{`pl.scan_csv('groups.csv').filter(pl.col('v1') == 5, pl.col('v2') > 7)`},
		answer: shape{keys: 8},
	},
	{
		name:   "count-distinct",
		inputs: []dataset{groupsCSV},
		sql:    `SELECT id1, COUNT(DISTINCT id6) AS n FROM 'groups.csv' GROUP BY id1`,
		polars: polarsCSV(`'groups.csv'`, "id1 id6", `.group_by('id1').agg(n=pl.col('id6').n_unique())`),
		answer: shape{keys: 1},
	},
	{
		name:   "case",
		inputs: []dataset{groupsCSV},
		sql: `SELECT CASE WHEN v3 < 10 THEN 'low' WHEN v3 < 90 THEN 'middle' ELSE 'high' END AS band,
			SUM(CASE WHEN id1 IN ('id001', 'id050', 'id077') THEN v1 ELSE 0 END) AS v1 FROM 'groups.csv' GROUP BY band`,
		polars: polarsCSV(`'groups.csv'`, "id1 v1 v3", `.group_by(band=pl.when(pl.col('v3') < 10).then(pl.lit('low'))
			.when(pl.col('v3') < 90).then(pl.lit('middle')).otherwise(pl.lit('high')))
			.agg(v1=pl.when(pl.col('id1').is_in(['id001', 'id050', 'id077'])).then('v1').otherwise(0).sum())`),
		answer: shape{keys: 1},
	},
	{
		name:   "strings",
		inputs: []dataset{ordersCSV},
		sql: `SELECT upper(substr(customer, 1, 2)) AS initials, SUM(length(replace(note, ', ', ''))) AS letters
			FROM 'orders.csv' WHERE note LIKE '%a%' AND customer NOT ILIKE '%yz%' GROUP BY initials`,
		polars: polarsCSV(`'orders.csv'`, "customer note", `
			.filter(pl.col('note').str.contains('a', literal=True), ~pl.col('customer').str.contains('(?i)yz'))
			.group_by(initials=pl.col('customer').str.slice(0, 2).str.to_uppercase())
			.agg(letters=pl.col('note').str.replace_all(', ', '', literal=True).str.len_chars().sum())`),
		answer: shape{keys: 1},
	},
	{
		name:   "dates",
		inputs: []dataset{ordersCSV},
		sql: `SELECT strftime(date_trunc('month', day), '%Y-%m') AS month, isodow(day) AS weekday, SUM(qty) AS qty
			FROM 'orders.csv' WHERE day + INTERVAL 30 DAY < DATE '2025-01-01' GROUP BY ALL`,
		polars: polarsCSV(`'orders.csv', schema_overrides={'day': pl.Date}`, "day qty",
			`.filter(pl.col('day') + pl.duration(days=30) < pl.date(2025, 1, 1))
			.group_by(month=pl.col('day').dt.truncate('1mo'), weekday=pl.col('day').dt.weekday()).agg(pl.sum('qty'))
			.with_columns(pl.col('month').dt.strftime('%Y-%m'))`),
		answer: shape{keys: 2},
	},
	{
		name:   "large-join",
		inputs: []dataset{groupsCSV, ordersCSV},
		sql: `SELECT id1, COUNT(*) AS n, SUM(qty) AS qty
			FROM 'groups.csv' AS g JOIN 'orders.csv' AS o ON 40 * g.id6 - g.v2 = o.id GROUP BY id1`,
		polars: []string{`pl.scan_csv('groups.csv').select('id1', id=40 * pl.col('id6') - pl.col('v2'))
			.join(pl.scan_csv('orders.csv'), on='id').group_by('id1').agg(n=pl.len(), qty=pl.sum('qty'))`},
		answer: shape{keys: 1},
	},
	{
		name:   "patterns",
		inputs: []dataset{accessLog},
		sql:    browserNetworksSQL(`read_lines('access.log')`),
		duckdb: []string{browserNetworksSQL(duckdbLines("access.log"))},
		polars: polarsLines("access.log", `.filter(pl.col('line').str.contains(r`+browserPattern+`))
			.group_by(origin=pl.col('line').str.replace(r`+networkPattern+`, '${2} ${1}')).agg(n=pl.len())`),
		answer: shape{keys: 1},
	},
	{
		name:   "json-filter",
		inputs: []dataset{eventsJSON},
		sql:    `SELECT id, kind, account.id AS account, tags[1] AS tag, note FROM 'events.jsonl' WHERE ms > 4000`,
		polars: []string{`pl.scan_ndjson('events.jsonl').filter(pl.col('ms') > 4000).select('id', 'kind',
			pl.col('account').struct.field('id').alias('account'), pl.col('tags').list.first().alias('tag'), 'note')`},
		answer: shape{keys: 5},
	},
}

func browserNetworksSQL(source string) string {
	return `SELECT regexp_replace(line, ` + networkPattern + `, '\2 \1') AS origin, COUNT(*) AS n FROM ` + source + `
		WHERE regexp_matches(line, ` + browserPattern + `) GROUP BY origin`
}
