package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mrql/mrql/operators"
)

// Explain returns the plan as lines of text. Unless it is nil, notes gives further lines for each stage, which has run.
func (p *Plan) Explain(notes func(*Stage) []Line) []string {
	var text []string
	for _, stage := range p.Stages {
		text = append(text, fmt.Sprintf("Stage %d", stage.Number))
		lines := stage.lines()
		if stage.Number == len(p.Stages) && len(p.DefaultOrder) > 0 {
			lines = append(lines, Line{"output", fmt.Sprintf("by %s if at most %d rows", operators.ListKeys(p.DefaultOrder), DefaultOrderRows)})
		}
		if stage.Number == len(p.Stages) && p.Write != nil {
			lines = append(lines, Line{"into", p.Write.String()})
		}
		if stage.Estimate.MapOutput > 0 {
			lines = append(lines, stage.estimateLine(notes != nil))
		}
		if notes != nil {
			lines = append(lines, notes(stage)...)
		}
		for _, line := range lines {
			for part := range strings.SplitSeq(line.Text, "\n") {
				text = append(text, fmt.Sprintf("  %-12s %s", line.Label, part))
				line.Label = ""
			}
		}
	}
	return text
}

// Line is one labelled fact about a stage.
type Line struct{ Label, Text string }

func (s *Stage) lines() (lines []Line) {
	for _, input := range s.Inputs {
		lines = append(lines, Line{"input", input.String()}, Line{"mapper", input.Mapper.String()})
	}
	if s.Loop != nil {
		lines = append(lines, s.Loop.lines()...)
	}
	if s.Combiner != nil {
		lines = append(lines, Line{"combiner", s.Combiner.String()})
	}
	if s.Partitioner != nil {
		partitioner := s.Partitioner.String()
		if s.Partitioned && s.HashesRows() && s.Inputs[0].Stage.HashesRows() {
			partitioner += fmt.Sprintf(", within the partitions of stage %d", s.Inputs[0].Stage.Number)
		}
		lines = append(lines, Line{"partitioner", partitioner})
		if keys := s.Order(); len(keys) > 0 {
			lines = append(lines, Line{"sort", operators.ListKeys(keys)})
		}
		lines = append(lines, Line{"reducer", s.Reducer.String()})
	}
	if s.MapJoin != nil {
		lines = append(lines, Line{"if it fits", s.MapJoin.String()})
	}
	if s.Limit != nil {
		lines = append(lines, Line{"output", s.Limit.String()})
	}
	if s.Broadcast != nil {
		const ifSmall = "broadcast to every mapper if it fits, and else stored"
		lines = append(lines, Line{"output", [...]string{
			TableRequired: "broadcast to every mapper", KeysOnly: "stored, and its keys broadcast",
			TableIfSmall: ifSmall, LeftTableIfSmall: ifSmall,
		}[s.Broadcast.Need]})
	}
	if s.Kept {
		lines = append(lines, Line{"output", "stored for every iteration"})
	} else if s.Readers > 0 {
		lines = append(lines, Line{"output", fmt.Sprintf("stored for %d readers", s.Readers)})
	}
	return lines
}

// Order returns all the keys that sort a partition.
func (s *Stage) Order() []operators.SortKey { return slices.Concat(s.Sort, s.TieBreak) }

func (in *Input) String() string {
	switch {
	case in.Stage != nil:
		return fmt.Sprintf("stage %d", in.Stage.Number)
	case in.WorkTable != nil:
		return in.WorkTable.String()
	case in.Rows != nil && in.Rows.Len == 1:
		return "1 constant row"
	case in.Rows != nil:
		return fmt.Sprintf("%d constant rows", in.Rows.Len)
	}
	table := in.Scan.Table
	switch {
	case in.Scan.Files != nil:
		return fmt.Sprintf("%s (%s, %d of %d files)", table.Name, table.Format, len(in.Scan.Files), len(table.Files))
	case len(table.Files) > 1:
		return fmt.Sprintf("%s (%s, %d files)", table.Name, table.Format, len(table.Files))
	}
	return fmt.Sprintf("%s (%s)", table.Name, table.Format)
}
