package functions

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mrql/mrql/internal/messages/suggest"
	"github.com/mrql/mrql/internal/values/calendar"
	"github.com/mrql/mrql/vector"
)

func timeZoneScalars() []Scalar {
	return []Scalar{{
		Doc: Doc{
			Name: "timezone", Signature: "timezone(zone, time)",
			Help: "For a TIMESTAMPTZ, the TIMESTAMP that the zone's clocks show. For a TIMESTAMP, the TIMESTAMPTZ at which they show it. " +
				"Also written `time AT TIME ZONE zone`. Without a zone, it is the part: the seconds by which the session's zone is ahead of UTC.",
			Example: "TIMESTAMPTZ '2024-07-01 12:00:00Z' AT TIME ZONE 'Europe/Berlin'", Result: "2024-07-01 14:00:00",
		},
		Bind: overloads(offsetPart.binder(), forTimestamps(func(kind vector.Kind) binder {
			return prepares(vector.TimestampKind(!kind.IsInstant(), kind.HasNanos()), newZoneChange, vector.Varchar, kind)
		})),
	}, {
		Doc: Doc{
			Name: "current_setting", Signature: "current_setting('TimeZone')", Help: "The name of the session's zone.",
			Example: "current_setting('TimeZone')", Result: "UTC",
		},
		AtStart: func(now vector.Value, args []Arg) (vector.Value, error) {
			if len(args) != 1 {
				return now, ErrArguments
			}
			if name, _ := knownText(args[0]); !strings.EqualFold(name, "TimeZone") {
				return now, errors.New("the only setting is 'TimeZone'")
			}
			return vector.TextValue(now.Type.Zone.String()), nil
		},
	}}
}

// zoneRuns calls visit for each run of rows that have one zone.
type zoneRuns func(args []*vector.Vector, out *vector.Vector, visit func(zone calendar.Zone, from, to int) error) error

// zoneArgument returns the zones that an argument names, or the session's if there is no such argument.
func zoneArgument(args []Arg, n int) (zoneRuns, error) {
	if n >= len(args) {
		return func(_ []*vector.Vector, out *vector.Vector, visit func(calendar.Zone, int, int) error) error {
			return visit(out.Type.Zone, 0, out.Len())
		}, nil
	}
	zones, err := compileArg(args[n], ZoneNamed)
	return func(args []*vector.Vector, out *vector.Vector, visit func(calendar.Zone, int, int) error) error {
		for from, to := 0, 0; from < out.Len(); from = to {
			if to++; zones.constant != nil {
				to = out.Len()
			}
			zone, err := zones.at(args[n], from, out.Meter())
			if err == nil {
				err = visit(zone, from, to)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}, err
}

func newZoneChange(args []Arg) (Kernel, error) {
	zones, err := zoneArgument(args, 0)
	return func(args []*vector.Vector, out *vector.Vector) error {
		kind := args[1].Type.Kind
		return zones(args, out, func(zone calendar.Zone, from, to int) error {
			for i := from; i < to; i++ {
				micros, nanos := kind.Micros(args[1].Ints[i])
				ok := calendar.ValidTimestamp(micros)
				if kind.IsInstant() {
					micros = zone.Local(micros)
				} else {
					micros = zone.Instant(micros)
				}
				value, fits := kind.FromMicros(micros, nanos)
				if out.Ints[i] = value; !fits || !ok && !calendar.ValidTimestamp(micros) {
					return callOverflow("timezone", args, out, i)
				}
			}
			return nil
		})
	}, err
}

// ZoneNamed returns the time zone with a name, or an error that suggests one.
func ZoneNamed(name string) (calendar.Zone, error) {
	if zone, ok := calendar.ZoneNamed([]byte(name)); ok {
		return zone, nil
	}
	names := calendar.ZoneNames()
	places := make([]string, len(names))
	for i, full := range names {
		places[i] = full[strings.LastIndexByte(full, '/')+1:]
	}
	nearest := suggest.Nearest(name, names)
	if place := suggest.Nearest(name[strings.LastIndexByte(name, '/')+1:], places); nearest == "" && place != "" {
		nearest = names[slices.Index(places, place)]
	}
	// An abbreviation is near many others, which are zones elsewhere.
	if nearest == "" || len(name) <= len("CEST") && !strings.Contains(nearest, "/") {
		return 0, fmt.Errorf("there is no time zone %s; write one as 'Europe/Berlin' or 'UTC+01:00'", showText(name))
	}
	return 0, fmt.Errorf("there is no time zone %s; did you mean '%s'?", showText(name), nearest)
}
