// Release builds mrql's archives for every platform, with their checksums.
//
//	go run ./scripts/release [-o FOLDER] [OS/ARCH...]
//
// Run it at the top of the checkout. The version is the one that Go takes from git.
package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"debug/buildinfo"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

// shipped is what an archive holds beside the program.
var shipped = []string{"README.md", "LICENSE", "CHANGELOG.md", "CONTRIBUTING.md", "docs", "examples"}

func main() {
	log.SetFlags(0)
	log.SetPrefix("release: ")
	folder := flag.String("o", "dist", "`folder` for the archives and SHA256SUMS")
	if flag.Parse(); flag.NArg() > 0 {
		platforms = flag.Args()
	}
	if err := release(*folder); err != nil {
		log.Fatal(err)
	}
}

func release(folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, platform := range platforms {
		name, archive, err := archiveFor(platform)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, name), archive, 0o666)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(folder, name))
	}
	return os.WriteFile(filepath.Join(folder, "SHA256SUMS"), sums, 0o666)
}

func archiveFor(platform string) (name string, archive []byte, _ error) {
	system, processor, _ := strings.Cut(platform, "/")
	environment := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + processor}
	program, err := build(environment)
	if err != nil {
		return "", nil, err
	}
	info, err := buildinfo.Read(bytes.NewReader(program))
	if err != nil {
		return "", nil, err
	}
	notices, err := licencesOf(environment)
	if err != nil {
		return "", nil, err
	}
	name = fmt.Sprintf("mrql-%s-%s-%s", strings.Trim(info.Main.Version, "()"), system, processor)
	command, suffix, pack := "mrql", ".tar.gz", tarball
	if system == "windows" {
		command, suffix, pack = "mrql.exe", ".zip", zipped
	}
	var files []file
	add := func(path string, data []byte, mode fs.FileMode) {
		files = append(files, file{name + "/" + path, data, mode})
	}
	add(command, program, 0o755)
	add("THIRD-PARTY-LICENSES", notices, 0o644)
	for _, top := range shipped {
		err = cmp.Or(err, fs.WalkDir(os.DirFS("."), top, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := os.ReadFile(path)
			add(path, data, 0o644)
			return err
		}))
	}
	var packed bytes.Buffer
	err = cmp.Or(err, pack(&packed, files, commitTime(info)))
	return name + suffix, packed.Bytes(), err
}

func build(environment []string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "mrql-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // it is only temporary
	path := filepath.Join(scratch, "mrql")
	if _, err := runGo(environment, "build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-o", path, "./cmd/mrql"); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func runGo(environment []string, args ...string) (string, error) {
	command := exec.Command("go", args...)
	command.Env, command.Stderr = append(os.Environ(), environment...), os.Stderr
	printed, err := command.Output()
	return strings.TrimSpace(string(printed)), err
}
