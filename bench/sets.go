package main

import (
	"fmt"
	"slices"
	"strings"
)

// A set is workloads that are reported together.
type set struct {
	name      string
	workloads []workload
}

var sets = []set{{"text", workloads}, {"everyday", everydayWorkloads}, {"logs", logWorkloads}, {"wide", wideWorkloads}, {"clauses", clauseWorkloads}, {"lake", slices.Concat(containerWorkloads, orcWorkloads, tableWorkloads)}, {"excel", workbookWorkloads}, tpch.set(), tpchCSV.set(), tpcds.set()}

// choose looks up sets and workloads by name. No names means the first set.
func choose(sets []set, names []string) ([]workload, error) {
	if len(names) == 0 {
		names = []string{sets[0].name}
	}
	var chosen []workload
	for _, name := range names {
		before := len(chosen)
		for _, s := range sets {
			for _, w := range s.workloads {
				if name == s.name || name == w.name {
					w.set = s.name
					chosen = append(chosen, w)
				}
			}
		}
		if len(chosen) == before {
			return nil, fmt.Errorf("no set or workload is named %q; flags go first, then any of:\n%s", name, describe(sets))
		}
	}
	return chosen, nil
}

// describe lists each set with its workloads.
func describe(sets []set) string {
	var b strings.Builder
	for _, s := range sets {
		b.WriteString(s.name + ":")
		for i, w := range s.workloads {
			switch {
			case w.number == 0 || i == 0:
				b.WriteString(" " + w.name)
			case i == len(s.workloads)-1:
				b.WriteString(" to " + w.name)
			}
		}
		b.WriteString("\n")
	}
	return b.String()
}
