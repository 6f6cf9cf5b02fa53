package parquet

import (
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/internal/values/calendar"
)

// calendarKind is how a leaf counts its days.
type calendarKind uint8

const (
	proleptic calendarKind = iota // Gregorian throughout, as Parquet specifies
	hybrid                        // Julian before 15 October 1582, as java.util counts
	// zonedHybrid was written outside UTC. Before 1900, java.util's offsets differ
	// from the true ones, by an amount that depends on the zone.
	zonedHybrid
)

// setCalendars follows the mode, or if that is empty, what Spark or Hive says in a file's metadata and in the name of its schema.
func setCalendars(leaves []*leaf, metadata map[string]string, schema, mode string) {
	has := func(key string) bool { _, found := metadata[key]; return found }
	// The versions of Spark that do not name themselves are the oldest.
	version := metadata["org.apache.spark.version"]
	bySpark := version != "" || has(sparkSchemaKey)
	inUTC := format.IsUTC(metadata["org.apache.spark.timeZone"])
	// Every Hive counts an INT96 in the Julian calendar. Those that name their zone know its true offsets, unless told not to.
	byHive, hiveZone := schema == "hive_schema" && !bySpark, metadata["writer.time.zone"]
	if byHive {
		inUTC = format.IsUTC(hiveZone) || hiveZone != "" && metadata["writer.zone.conversion.legacy"] != "true"
	}
	for _, l := range leaves {
		legacy := bySpark && version == "" || format.IsLegacySpark(metadata)
		if l.Physical == meta.Int96 {
			legacy = byHive || bySpark && version < "3.1.0" || has("org.apache.spark.legacyINT96")
		}
		switch {
		case l.Meaning != isDate && !l.Instant, mode == format.CorrectedMode:
		case mode == format.LegacyMode, legacy && inUTC, l.Meaning == isDate && (legacy || metadata["writer.date.proleptic"] == "false" || byHive && hiveZone == ""):
			l.Calendar = hybrid
		case legacy:
			l.Calendar = zonedHybrid
		}
	}
}

// rebase returns the date that has the year, month and day that a stored one was written for.
func (l *leaf) rebase(date int64) int64 {
	if l.Calendar == proleptic || date >= calendar.FirstGregorianDate {
		return date
	}
	return calendar.FromJulian(date)
}

// firstBefore1900 returns the first of some values that is a timestamp of a hybrid calendar from before 1900.
func (l *leaf) firstBefore1900(v values) (raw []byte, found bool) {
	if l.Calendar == proleptic || l.Meaning != isTimestamp {
		return nil, false
	}
	for i := range v.len() {
		if date, _ := l.dateAndNanos(v.at(i)); date < calendar.FirstDateOf1900 {
			return v.at(i), true
		}
	}
	return nil, false
}

func (l *leaf) checkRebasable(v values) error {
	if l.Calendar != zonedHybrid {
		return nil
	}
	if raw, found := l.firstBefore1900(v); found {
		return format.ShiftedTimestamp(l.spell(nil, raw))
	}
	return nil
}
