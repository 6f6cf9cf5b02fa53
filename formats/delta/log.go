package delta

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/mrql/mrql/formats/lake"
)

// LogFolder is the folder that makes its parent a table.
const LogFolder = "_delta_log"

var logName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{20})\.(?:(json)|(crc)|(\d{20})\.compacted\.json|checkpoint\.(?:\d{10}\.(\d{10})\.parquet|parquet|[\w-]+\.(?:json|parquet)))$`)
})

// A segment is the files of the log that make up one version.
type segment struct {
	version    int64
	checkpoint []string // its parts; none to start at version 0
	commits    []string // after that, in order
	start      int64    // the first version after the checkpoint

	checksum string // of the latest of these versions that has one, or empty
	checked  int    // the commits up to that version
}

// A commit is a file with the actions of one version, or of several that were compacted.
type commit struct {
	name string
	last int64
}

func commitName(version int64) string { return fmt.Sprintf("%020d.json", version) }

// findSegment chooses among the names in a log. A negative version is the latest.
func findSegment(path string, names []string, version int64) (s segment, _ error) {
	type checkpoint struct{ version, parts int64 }
	checkpoints, commits, checksums, latest := map[checkpoint][]string{}, map[int64][]commit{}, map[int64]string{}, int64(-1)
	number := func(digits string) int64 {
		n, _ := strconv.ParseInt(digits, 10, 63) // the greatest, if it is out of range
		return n
	}
	for _, name := range slices.Sorted(slices.Values(names)) {
		match := logName().FindStringSubmatch(name)
		if match == nil {
			continue
		}
		first, last := number(match[1]), number(cmp.Or(match[4], match[1]))
		switch latest = max(latest, last); {
		case last < first:
		case match[2] != "" || match[4] != "":
			commits[first] = append(commits[first], commit{name, last})
		case match[3] != "":
			checksums[first] = name
		case match[5] != "":
			key := checkpoint{first, number(match[5])}
			checkpoints[key] = append(checkpoints[key], name)
		default:
			checkpoints[checkpoint{first, 1}] = []string{name}
		}
	}
	switch s.version = version; {
	case latest < 0:
		return s, lake.Missing(path, "it is not a Delta Lake table, since it has no commit in %s/", LogFolder)
	case version > latest:
		return s, lake.Errorf(path, "the table has no version %d; its latest is %d", version, latest)
	case version < 0:
		s.version = latest
	}
	next := int64(0)
	for _, c := range slices.SortedFunc(maps.Keys(checkpoints), func(a, b checkpoint) int {
		return cmp.Or(cmp.Compare(a.version, b.version), cmp.Compare(b.parts, a.parts))
	}) {
		if c.version <= s.version && int64(len(checkpoints[c])) == c.parts {
			s.checkpoint, next = checkpoints[c], c.version+1
		}
	}
	for s.start, s.checksum = next, checksums[next-1]; next <= s.version; {
		longest := commit{last: -1}
		for _, c := range commits[next] {
			if c.last > longest.last && c.last <= s.version {
				longest = c
			}
		}
		if longest.last < 0 {
			return s, lake.Errorf(path, "version %d needs the commit %s/%s, which is missing, and no checkpoint stands in for it", s.version, LogFolder, commitName(next))
		}
		if s.commits, next = append(s.commits, longest.name), longest.last+1; checksums[longest.last] != "" {
			s.checksum, s.checked = checksums[longest.last], len(s.commits)
		}
	}
	return s, nil
}
