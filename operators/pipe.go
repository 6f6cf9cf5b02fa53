package operators

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/mrql/mrql/expr"
	"github.com/mrql/mrql/vector"
)

// PipeMapper passes the rows of each task through a run of a command, by the protocol of
// Hadoop Streaming. A task without rows starts no process.
type PipeMapper struct {
	Command string
	Folder  string // where the query was asked
	Job     int    // tells the programs of a query apart

	Args          []*expr.Expr // VARCHAR
	Input, Output RowFormat
	// Columns compute the result, each from the text of the field with its number. The last field is the rest of the line.
	Columns []*expr.Expr
	Names   []string
	// Pairs adds a column to a key and a value: the value as Hadoop has it, which is empty and not NULL after a key alone.
	Pairs bool
}

// RowFormat says how a row is written as a line.
type RowFormat struct {
	Separator byte
	Null      string
}

// ErrInputUnwanted ends a task whose input is Endless, as a success.
var ErrInputUnwanted = errors.New("the program has stopped reading")

func (m PipeMapper) String() string { return "PipeMapper" + m.arguments() }

func (m PipeMapper) arguments() string {
	return "(" + expr.List(m.Args) + " through " + m.quoted() + ")"
}

func (m PipeMapper) quoted() string { return vector.TextValue(m.Command).String() }

// OpenMapper implements Mapper.
func (m PipeMapper) OpenMapper(ctx *Context, emit Emit) Emit { return m.open(ctx, emit, true) }

// PipeReducer is a PipeMapper whose tasks are the sorted partitions of a shuffle. Other mappers may come before it.
type PipeReducer struct{ PipeMapper }

func (r PipeReducer) String() string { return "PipeReducer" + r.arguments() }

// OpenMapper implements Mapper.
func (r PipeReducer) OpenMapper(ctx *Context, emit Emit) Emit { return r.open(ctx, emit, false) }

// OpenReducer implements Reducer.
func (r PipeReducer) OpenReducer(ctx *Context, emit Emit) Reduce {
	return IdentityReducer{}.OpenReducer(ctx, r.OpenMapper(ctx, emit))
}

func (m PipeMapper) open(ctx *Context, emit Emit, isMap bool) Emit {
	var running *program
	encoder, decoder := m.newEncoder(), m.newDecoder(ctx.Context, ctx.BatchSize, emit)
	stop := func() {
		if running != nil {
			running.stop()
			running = nil
		}
	}
	finish := func() error {
		defer stop()
		if running == nil {
			return nil
		}
		return running.finish()
	}
	ctx.OnClose(stop)
	ctx.OnFlush(finish)
	poll := func() error {
		if _, err := running.step(nil); err != nil || !running.ended() {
			return err
		}
		return cmp.Or(finish(), ErrInputUnwanted)
	}
	return ctx.budget().Map(m.Args, func(b *vector.Batch, fields []*vector.Vector) error {
		lines, err := encoder.encode(b, fields)
		if err == nil && running == nil {
			running, err = m.start(ctx, decoder, isMap)
			ctx.Input.Poll = poll
		}
		if err == nil {
			err = running.write(lines)
		}
		if err == nil && ctx.Input.Endless && running.deaf.Load() {
			return cmp.Or(finish(), ErrInputUnwanted)
		}
		return err
	})
}

// environment returns the settings of a task under Hadoop's names, the present ones and the older.
func (m PipeMapper) environment(in TaskInput, isMap bool) (variables []string) {
	set := func(value string, names ...string) {
		for _, name := range names {
			variables = append(variables, name+"="+value)
		}
	}
	job, kind := fmt.Sprintf("mrql_%04d", m.Job), "r"
	if isMap {
		kind = "m"
	}
	task := fmt.Sprintf("%s_%s_%06d", job, kind, in.Number)
	set("job_"+job, "mapreduce_job_id", "mapred_job_id")
	set("task_"+task, "mapreduce_task_id", "mapred_tip_id")
	set("attempt_"+task+"_0", "mapreduce_task_attempt_id", "mapred_task_id")
	set(strconv.Itoa(in.Number), "mapreduce_task_partition", "mapred_task_partition")
	set(strconv.FormatBool(isMap), "mapreduce_task_ismap", "mapred_task_is_map")
	if file := in.File; file != "" {
		if !in.Endless && !filepath.IsAbs(file) && !strings.Contains(file, "://") {
			file = filepath.Join(m.Folder, file)
		}
		set(file, "mapreduce_map_input_file", "map_input_file")
		set(strconv.FormatInt(in.Start, 10), "mapreduce_map_input_start", "map_input_start")
		set(strconv.FormatInt(in.Length, 10), "mapreduce_map_input_length", "map_input_length")
	}
	return variables
}

// workingFolder is empty on a machine of a cluster that lacks the query's folder.
func (m PipeMapper) workingFolder(ctx *Context) string {
	if _, err := os.Stat(m.Folder); err != nil || ctx.ShippedFiles != "" {
		return ctx.ShippedFiles
	}
	return m.Folder
}

// advice explains the usual reasons for which a script cannot start.
func (m PipeMapper) advice(folder string) string {
	name, _, _ := strings.Cut(strings.TrimSpace(m.Command), " ")
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(folder, name)
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
		return ""
	}
	script, _ := os.ReadFile(path) // without it there is only less advice
	first, _, _ := strings.Cut(string(script), "\n")
	const otherwise = ", or name its interpreter in the command"
	switch hasShebang := strings.HasPrefix(first, "#!"); {
	case runtime.GOOS == "windows" || strings.Contains(string(script), "\x00"):
	case info.Mode()&0o111 == 0:
		return "\n" + name + " is not executable: run chmod +x on it" + otherwise
	case !hasShebang && filepath.Ext(name) != ".sh":
		return "\n" + name + " has no #! line, so the shell ran it: add one" + otherwise
	case hasShebang && strings.HasSuffix(first, "\r"):
		return "\n" + name + " has a carriage return in its #! line: save it with Unix line ends" + otherwise
	}
	return ""
}

// RunsProgram reports whether a mapper or reducer starts processes.
func RunsProgram(operator any) bool {
	switch o := operator.(type) {
	case PipeMapper, PipeReducer:
		return true
	case WrappedReducer:
		return RunsProgram(o.Reducer)
	case ChainReducer:
		return RunsProgram(o.Reducer) || RunsProgram(ChainMapper(o.Mappers))
	case ChainMapper:
		return slices.ContainsFunc(o, func(m Mapper) bool { return RunsProgram(m) })
	}
	return false
}
