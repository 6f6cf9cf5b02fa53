package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var licenceFile = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)`)

// licencesOf returns the licences of Go and of every module in the program, which ask to go with it.
func licencesOf(environment []string) (notices []byte, _ error) {
	listed, err := runGo(environment, "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", "./cmd/mrql")
	if err != nil {
		return nil, err
	}
	root, err := runGo(nil, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(listed + "\nGo " + root + "\n"))) {
		module, folder, _ := strings.Cut(strings.TrimSpace(line), " ")
		entries, err := os.ReadDir(folder)
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.IsDir() || !licenceFile.MatchString(e.Name()) })
		if err != nil || len(entries) == 0 {
			return nil, fmt.Errorf("found no licence of %s in %s", module, folder)
		}
		for _, entry := range entries {
			text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
			if err != nil {
				return nil, err
			}
			notices = fmt.Appendf(notices, "==== %s: %s\n\n%s\n", module, entry.Name(), text)
		}
	}
	return notices, nil
}
