package parser

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var updateKeywords = flag.Bool("update", false, "rewrite keywords.txt")

// wordsOfGrammar finds the words in the tags of the rules, and in the code that parses the rest.
func wordsOfGrammar(t *testing.T) (words []string) {
	var (
		notGrammar = regexp.MustCompile(`_test|^(format|diagnose|expected|mistakes|unsupported|ignored|schema|highlight)`)
		literal    = regexp.MustCompile(`["'][A-Z][A-Z_ ]+["']`)
		notKeyword = regexp.MustCompile(`^(EOF|CENTURIE|(ARRAY|LIST)_.*)$`)
	)
	files, _ := filepath.Glob("*.go")
	for _, file := range slices.DeleteFunc(files, notGrammar.MatchString) {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, quoted := range literal.FindAllString(string(source), -1) {
			words = append(words, strings.Fields(quoted[1:len(quoted)-1])...)
		}
	}
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), notKeyword.MatchString)
}

func TestKeywordsAreThoseOfTheGrammar(t *testing.T) {
	words := wordsOfGrammar(t)
	first := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return !slices.ContainsFunc([]string{" ]", " VARIABLE ]"}, func(rest string) bool {
			_, err := Parse(word + rest)
			at, failed := errors.AsType[*Error](err)
			return !failed || at.Offset > 0
		})
	})
	want := strings.Join(first, " ") + "\n\n" + strings.Join(words, "\n") + "\n"
	if *updateKeywords {
		if err := os.WriteFile("keywords.txt", []byte(want), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if keywords != want {
		t.Error("keywords.txt is stale; go test ./parser -run Keywords -update rewrites it")
	}
	if marked := strings.Fields(highlighted); !slices.IsSorted(marked) || slices.ContainsFunc(marked, func(word string) bool { return !slices.Contains(words, word) }) {
		t.Error("the highlighted words are out of order, or not all in the grammar")
	}
}
