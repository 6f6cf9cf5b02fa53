package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

// convert has DuckDB write d from the file that it is a copy of, unless it is
// there. mrql then reads a peer's layout, and none that was made to suit it.
func (d dataset) convert(ctx context.Context, dir, duckdb string) error {
	path := filepath.Join(dir, d.name)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	log.Printf("generating %s", path)
	program, err := locate(ctx, engine{}, duckdb, "--version")
	if err != nil {
		return fmt.Errorf("%w\nname DuckDB's shell with -duckdb", err)
	}
	staging, err := os.MkdirTemp(dir, ".staging-")
	if err != nil {
		return err
	}
	defer discard(staging)
	command := exec.CommandContext(ctx, program.program, "-c", fmt.Sprintf("COPY (FROM '../%s') TO '%s'", d.copyOf, d.name))
	command.Dir = staging
	if _, err := output(command); err != nil {
		return fmt.Errorf("generating %s: %w", path, err)
	}
	return os.Rename(filepath.Join(staging, d.name), path)
}
