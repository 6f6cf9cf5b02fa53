package logs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/json"
	"github.com/mrql/mrql/formats/records"
	"github.com/mrql/mrql/vector"
)

// ErrUnknownFormat is the error for files in which no line is one of a log.
var ErrUnknownFormat = errors.New("no line is in a format of logs that mrql knows; read_regex takes a pattern for any other")

// opening is what is known of some files on their way to a dataset.
type opening struct {
	family   family
	year     int // of each file's first line, or 0
	spec     records.Spec
	samples  []sample // of each file, but empty where there was no room
	resample func(file int) (sample, error)
}

// Open recognises the format of some logs, and returns them as a *Dataset.
func Open(ctx context.Context, call format.Call) (format.Dataset, error) {
	var o opening
	name, given := call.Options.Text("format")
	if call.Options.Drop("format"); given {
		if o.family = family(max(slices.Index(familyNames, strings.ToLower(name)), 0)); o.family == unknownLog {
			call.Options.Reject("format", "takes '%s', not %s", strings.Join(familyNames[1:], "', '"), format.Literal(name))
		}
	}
	year, hasYear := call.Options.Count("year")
	if o.year = year; hasYear && (year < 1970 || year > 9000) {
		call.Options.Reject("year", "takes a year such as 2024, not %d", year)
	}
	var err error
	if o.spec, err = newSpec(call, format.NewRules(call.Options)); err != nil {
		return nil, err
	}
	if err := o.sample(ctx, call, given); err != nil {
		return nil, err
	}
	d := new(Dataset)
	if !given {
		d.Format = familyNames[o.family]
	}
	lacksYears := false
	switch o.family {
	case jsonLog:
		d.Dataset, err = json.Open(ctx, call)
	case logfmt, w3cLog:
		d.Dataset, err = openKeyed(ctx, o.spec, o.family == w3cLog)
	default:
		lacksYears, err = o.openLines(ctx, d)
	}
	if err == nil && hasYear && !lacksYears {
		err = format.OptionErrorf("year", "the option year has no effect, since no date in %s lacks one", format.Printable(call.Files[0].Path))
	}
	return d, err
}

// sample reads the start of each file, and finds their family unless it is given.
func (o *opening) sample(ctx context.Context, call format.Call, given bool) error {
	var latest sample
	var found family
	tells := func(head []byte) bool {
		latest = sampleOf(head, sampledLines)
		found = latest.family()
		return found != unknownLog || len(latest.lines) == sampledLines || given && len(latest.lines) > 0
	}
	sampler, first := records.Sampler{Suffices: tells}, 0
	o.resample = func(file int) (sample, error) {
		if o.samples[file].data != nil || call.Files[file].Size == 0 {
			return o.samples[file], nil
		}
		_, head, err := sampler.Sample(ctx, call.Files[file], tells)
		return sampleOf(head.Data, sampledLines), err
	}
	for i, file := range call.Files {
		part, head, err := sampler.Sample(ctx, file, tells)
		if err != nil {
			return err
		}
		if tells(head.Data); part.Head == nil && !file.IsPipe() && !file.Budget.Keep(cap(latest.data)+8*cap(latest.lines)) {
			latest = sample{}
		}
		o.spec.Parts, o.samples = append(o.spec.Parts, part), append(o.samples, latest)
		switch {
		case given || found == unknownLog:
		case o.family == unknownLog:
			o.family, first = found, i
		case found != o.family:
			return fmt.Errorf("the logs are a mix of formats: %s is '%s' and %s is '%s'; narrow the path, or give the option format",
				format.Literal(call.Files[first].Path), familyNames[o.family], format.Literal(file.Path), familyNames[found])
		}
	}
	if o.family != unknownLog {
		return nil
	}
	if i := slices.IndexFunc(o.samples, func(s sample) bool { return len(s.lines) > 0 }); i >= 0 {
		return fmt.Errorf("%s starts with %s, and %w", format.Printable(call.Files[i].Path), format.Quote(string(o.samples[i].line(0))), ErrUnknownFormat)
	}
	call.Notice(format.Printable(call.Files[0].Path) + " is empty, so its format is not known; the option format names one")
	o.family = applicationLog
	return nil
}

// openLines opens the logs of a family with fixed columns, and reports whether some dates lack their year.
func (o *opening) openLines(ctx context.Context, d *Dataset) (lacksYears bool, err error) {
	names, kinds, optional := applicationNames, map[string]vector.Kind{"time": vector.TimestampTZ}, 0
	switch o.family {
	case accessLog:
		names, kinds, optional = accessNames, maps.Clone(accessKinds), virtualHost
	case syslog:
		names, kinds["pid"], optional = syslogNames, vector.BigInt, syslogFacility
	}
	layouts, seen := make([]layout, len(o.samples)), make([]bool, len(names))
	datings := make([]dating, len(layouts))
	var learned applicationLayout // from the latest file that has events
	for i := range o.samples {
		s, err := o.resample(i)
		if err != nil {
			return false, err
		}
		switch o.family {
		case accessLog:
			layouts[i] = accessLayout{}
		case syslog:
			layouts[i] = syslogLayout{}
		default:
			if l, events, _ := learnApplication(s); events > 0 {
				learned = l
			}
			learned.AsWritten = len(o.spec.Rules.TimestampFormats) > 0
			layouts[i] = learned
		}
		found := s.survey(layouts[i], seen)
		app, isApp := layouts[i].(applicationLayout)
		found.time = cmp.Or(app.timeKind(), found.time)
		if o.family == syslog || isApp && app.Yearless { // otherwise what a cache goes by does not depend on the file's time
			if datings[i], err = o.datingOf(ctx, &o.spec.Parts[i], layouts[i], found.dates); err != nil {
				return false, err
			}
		}
		if lacksYears = lacksYears || found.dates != nil; found.time != vector.Null && kinds["time"] != inferred {
			kinds["time"] = found.time
		}
		if found.namedProcess {
			kinds["pid"] = inferred
		}
	}
	if lacksYears {
		o.spec.Advice = map[string]string{"time": yearAdvice}
	}
	for column := optional; column > 0 && column < len(names); column++ {
		if !seen[column] {
			d.Hidden = append(d.Hidden, names[column])
		}
	}
	setLayouts(&o.spec, layouts, datings)
	declare(o.spec.Rules, names, kinds)
	d.Dataset, err = newDataset(ctx, o.spec, names)
	return lacksYears, err
}

// timeKind returns the kind of the column time, unless its cells are ordinary instants.
func (l applicationLayout) timeKind() vector.Kind {
	switch {
	case l.AsWritten || l.Stamp == unordered || l.Stamp == shortDated && !l.ShortYearFirst:
		return inferred
	case l.Stamp == clockOnly:
		return vector.Time
	}
	return vector.Null
}

// survey is what the rows of a sample show.
type survey struct {
	dates        []monthDay  // those without a year
	time         vector.Kind // unless microseconds do
	namedProcess bool        // RFC 5424 allows any word for a pid
}

// survey also marks the columns that have a value.
func (s sample) survey(l layout, seen []bool) (found survey) {
	syntax, spans := l.newSyntax(), make([]vector.Span, l.width())
	for _, line := range s.lines {
		if !syntax.match(spans, s.data, line) {
			continue
		}
		for column, cell := range spans {
			seen[column] = seen[column] || cell != absent
		}
		c, time := cursor{data: s.data}, new(stamp)
		switch syntax := syntax.(type) {
		case *syslogSyntax:
			if pid := spans[syslogPID]; pid != absent {
				found.namedProcess = found.namedProcess || slices.ContainsFunc(c.text(pid), func(b byte) bool { return !isDigit(b) })
			}
			time = &syntax.time
		case *applicationSyntax:
			time = &syntax.time
		}
		if time.shape != dated {
			continue
		}
		if time.clock.Len() > len("09:30:00.000000") {
			found.time = vector.TimestampTZNS
		}
		if date, ok := c.yearless(time); ok {
			found.dates = append(found.dates, date)
		}
	}
	return found
}
