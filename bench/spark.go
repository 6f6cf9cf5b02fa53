package main

import (
	"bufio"
	"bytes"
	"context"
	_ "embed" // for the script
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

//go:embed spark_sql.py
var sparkScript []byte

// sparkForms gives Spark SQL each workload's file with its schema declared, so that it reads it only once.
var sparkForms = map[string]struct{ key, view, query string }{
	"word-count": {
		"word", "USING text OPTIONS (path 'words.txt')",
		"SELECT word, COUNT(*) AS n FROM (SELECT explode(split(value, ' ')) AS word FROM t) GROUP BY word",
	},
	"many-groups": {
		"id3", "(id1 STRING, id2 STRING, id3 STRING, id4 INT, id5 INT, id6 INT, v1 INT, v2 INT, v3 DOUBLE) USING csv OPTIONS (path 'groups.csv', header true)",
		"SELECT id3, SUM(v1) AS v1, AVG(v3) AS v3 FROM t GROUP BY id3",
	},
}

var sparkWorkloads = []string{"word-count", "many-groups"}

// warmUps are the runs in which Spark starts and compiles its code.
const warmUps = 2

// A sparkCost is that of one query in a running application.
type sparkCost struct {
	first, elapsed time.Duration // with start-up, and without
	shuffled       int64         // bytes, as Spark wrote them
}

// benchmarkSpark times mrql and Spark SQL on one cluster, in one application each for a workload.
func benchmarkSpark(ctx context.Context, opts options, r runner) error {
	script := filepath.Join(r.scratch, "spark_sql.py")
	if err := os.WriteFile(script, sparkScript, 0o666); err != nil {
		return err
	}
	fmt.Println("| Workload | mrql | Spark SQL | Spark SQL / mrql | mrql shuffles | Spark SQL shuffles | mrql, first run | Spark SQL, first run |\n|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, w := range opts.workloads {
		f := sparkForms[w.name]
		ours, err := r.onSpark(ctx, w, r.engines[mrql].program, "--spark-conf", func(folders []string) []string {
			args := []string{"--engine", "spark", "--master", opts.spark}
			for _, folder := range folders {
				args = append(args, "-e", fmt.Sprintf("%s PARTITION BY HASH(%s) PARTITIONS 2 INTO %s; SELECT 1 AS done", w.sql, f.key, sqlString(folder+"/")))
			}
			return args
		})
		if err != nil {
			return fmt.Errorf("%s: mrql: %w", w.name, err)
		}
		theirs, err := r.onSpark(ctx, w, "spark-submit", "--conf", func(folders []string) []string {
			return append([]string{"--master", opts.spark, script, "CREATE OR REPLACE TEMPORARY VIEW t " + f.view, f.query}, folders...)
		})
		if err != nil {
			return fmt.Errorf("%s: Spark SQL: %w", w.name, err)
		}
		fmt.Printf("| %s | %s | %s | %.2f | %.1f MB | %.1f MB | %s | %s |\n", w.name, formatTime(ours.elapsed), formatTime(theirs.elapsed),
			theirs.elapsed.Seconds()/ours.elapsed.Seconds(), float64(ours.shuffled)/1e6, float64(theirs.shuffled)/1e6, formatTime(ours.first), formatTime(theirs.first))
	}
	return nil
}

// onSpark runs a program that writes a workload's answer into each of some folders, and prints done after each.
func (r runner) onSpark(ctx context.Context, w workload, program, confFlag string, argsFor func(folders []string) []string) (cost sparkCost, _ error) {
	home, err := os.MkdirTemp(r.scratch, "spark-")
	if err != nil {
		return cost, err
	}
	folders := make([]string, warmUps+r.runs)
	for i := range folders {
		folders[i] = filepath.Join(home, fmt.Sprint("result-", i))
	}
	var args []string
	for _, setting := range []string{"enabled=true", "compress=false", "rolling.enabled=false", "dir=" + home} {
		args = append(args, confFlag, "spark.eventLog."+setting)
	}
	cmd := exec.CommandContext(ctx, program, append(args, argsFor(folders)...)...)
	cmd.Dir = r.data
	laps, err := timeLaps(cmd)
	if err != nil || len(laps) != len(folders) {
		return cost, errors.Join(fmt.Errorf("it finished %d of %d runs", len(laps), len(folders)), err)
	}
	for _, folder := range folders[warmUps:] {
		if err := r.checkParts(ctx, w, folder); err != nil {
			return cost, err
		}
	}
	shuffled, err := shuffledBytes(home)
	return sparkCost{laps[0].elapsed, summarize(laps[warmUps:]).elapsed, shuffled / int64(len(folders))}, err
}

func timeLaps(cmd *exec.Cmd) (laps []measurement, _ error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	last := time.Now()
	if err := errors.Join(err, cmd.Start()); err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if lines.Text() == "done" {
			laps, last = append(laps, measurement{elapsed: time.Since(last)}), time.Now()
		}
	}
	if err := cmd.Wait(); err != nil {
		return laps, fmt.Errorf("%w: %s", err, stderr.Bytes()[max(stderr.Len()-2000, 0):])
	}
	return laps, nil
}

// checkParts checks the answer in a folder of part files.
func (r runner) checkParts(ctx context.Context, w workload, folder string) error {
	oracle, reference := r.engines[duckdb], filepath.Join(r.scratch, w.name+".csv")
	if _, err := os.Stat(reference); err != nil {
		if _, err := r.once(ctx, oracle, oracle.forms(w, reference)[0], reference); err != nil {
			return err
		}
	}
	merge := fmt.Sprintf(`COPY (FROM read_csv(%s, header = true, all_varchar = true, quote = '"')) TO %s`,
		sqlString(filepath.Join(folder, "part-*.csv")), sqlString(r.result()))
	if _, err := output(exec.CommandContext(ctx, oracle.program, duckdbArgs(merge)...)); err != nil {
		return err
	}
	return w.answer.check(ctx, oracle.program, reference, r.result())
}

// shuffledBytes adds up what the tasks in a folder's event log wrote to shuffles.
func shuffledBytes(folder string) (total int64, _ error) {
	logs, err := filepath.Glob(filepath.Join(folder, "app-*"))
	if err != nil || len(logs) != 1 {
		return 0, fmt.Errorf("found %d event logs, want that of one application on a standalone cluster", len(logs))
	}
	text, err := os.ReadFile(logs[0])
	for line := range strings.Lines(string(text)) {
		var event struct {
			Task struct {
				Shuffle struct {
					Bytes int64 `json:"Shuffle Bytes Written"`
				} `json:"Shuffle Write Metrics"`
			} `json:"Task Metrics"`
		}
		err = errors.Join(err, json.Unmarshal([]byte(line), &event))
		total += event.Task.Shuffle.Bytes
	}
	return total, err
}
