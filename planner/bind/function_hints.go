package bind

import (
	"maps"
	"slices"
	"strings"

	"github.com/mrql/mrql/functions/reference"
	"github.com/mrql/mrql/internal/messages/suggest"
	"github.com/mrql/mrql/parser"
)

// foreignFunctions says what to write for functions that other databases have.
var foreignFunctions = []struct{ names, instead string }{
	{"nvl isnull", "write coalesce(x, y)"},
	{"iif iff", "write if(condition, x, y) or CASE"},
	{"to_char date_format format_date", "write strftime(time, '%Y-%m-%d')"},
	{"to_date str_to_date parse_date", "write strptime(text, '%d/%m/%Y')"},
	{"date convert to_number", "write a cast, as in x::DATE"},
	{"dateadd timestampadd add_months", "write time + INTERVAL 3 DAY"},
	{"timestampdiff", "write date_diff('day', start, end)"},
	{"convert_timezone convert_tz from_utc_timestamp to_utc_timestamp", "write time AT TIME ZONE 'Europe/Berlin'"},
	{"getdate sysdate curdate", "write now() or current_date"},
	{"charindex locate", "write strpos(text, part)"},
	{"regexp_like", "write regexp_matches(text, regex)"},
	{"regexp_substr", "write regexp_extract(text, regex)"},
	{"approx_percentile percentile percentile_cont percentile_disc", "write quantile_cont(x, 0.9) or quantile_disc(x, 0.9)"},
	{"stdev std", "write stddev_samp(x)"},
	{"add subtract multiply divide", "write x + y, x - y, x * y or x // y"},
	{"like_escape ilike_escape not_like_escape not_ilike_escape", "write text LIKE pattern ESCAPE character"},
	{"md5_number", "write md5_number_lower(text) or md5_number_upper(text)"},
	{"arg_min_nulls_last arg_max_nulls_last", "write first(x ORDER BY key)"},
	{"histogram_exact", "write histogram(x) FILTER (x IN list)"},
	{"switch", "write CASE"},
	{"pg_typeof get_type", "write typeof(x)"},
	{"rand", "write random()"},
	{"get_json_object", "write a path, as in x.key, x['key'] or x[1]"},
}

func (b *binder) failOnFunction(e *parser.Call) {
	hint := didYouMean(e.Name, suggest.Mistyped(e.Name, slices.Concat(reference.Names(), slices.Sorted(maps.Keys(b.catalog.Functions)))))
	for _, foreign := range foreignFunctions {
		if slices.Contains(strings.Fields(foreign.names), e.Name) {
			hint = ": " + foreign.instead
		}
	}
	fail(e, "there is no function named %s%s", parser.QuoteName(e.Name), hint)
}
