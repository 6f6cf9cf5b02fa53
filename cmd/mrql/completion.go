package main

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/mrql/mrql/shell"
)

var shells = []string{"bash", "zsh", "fish"}

// An option is what a completion script knows of a flag.
type option struct {
	long, short string
	value       string // its name in the help, or empty if the flag takes none
	help        string // free of the characters that a shell would read
	words       string // that the value is one of
}

func (o option) takesFile() bool { return o.value == "FILE" || o.value == "SCRIPT" }

func (o option) spellings() []string {
	if o.short == "" {
		return []string{"--" + o.long}
	}
	return []string{"-" + o.short, "--" + o.long}
}

func completionScript(name string) string {
	var options []option
	new(call).flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		o := option{long: flag.Name, short: flag.Shorthand}
		o.value, o.help = pflag.UnquoteUsage(flag)
		o.help = strings.TrimSpace(o.help[:strings.IndexAny(o.help+";", ";:(")])
		o.words = strings.Join(map[string][]string{"FORMAT": shell.Formats, "SHELL": shells, "ENGINE": engines}[o.value], " ")
		options = append(options, o)
	})
	switch name {
	case "bash":
		return bashCompletion(options)
	case "zsh":
		return zshCompletion(options)
	}
	return fishCompletion(options)
}

func bashCompletion(options []option) string {
	var cases string
	var all []string
	for _, o := range options {
		all = append(all, o.spellings()...)
		action := "compopt +o default 2>/dev/null"
		switch {
		case o.value == "":
			continue
		case o.takesFile():
			action = ":"
		case o.value == "DIR":
			action = "compopt +o default -o dirnames 2>/dev/null"
		case o.words != "":
			action = `COMPREPLY=($(compgen -W '` + o.words + `' -- "$word"))`
		}
		cases += fmt.Sprintf("    %s) %s ;;\n", strings.Join(o.spellings(), "|"), action)
	}
	return `_mrql() {
  local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD-1]}
  COMPREPLY=()
  [[ $word == = ]] && word=
  [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD-2]}
  case $flag in
` + cases + `    *) [[ $word == -* ]] && COMPREPLY=($(compgen -W '` + strings.Join(all, " ") + `' -- "$word")) ;;
  esac
  return 0
}
complete -o default -F _mrql mrql
`
}

func zshCompletion(options []option) string {
	var specs string
	for _, o := range options {
		value := ":" + o.value + ": "
		switch {
		case o.value == "":
			value = ""
		case o.takesFile():
			value = ":" + o.value + ":_files"
		case o.value == "DIR":
			value = ":" + o.value + ":_files -/"
		case o.words != "":
			value = ":" + o.value + ":(" + o.words + ")"
		}
		for _, spelling := range o.spellings() {
			if o.value != "" && spelling[1] == '-' {
				spelling += "="
			}
			specs += fmt.Sprintf("    '*%s[%s]%s' \\\n", spelling, o.help, value)
		}
	}
	return `#compdef mrql
_mrql_table() { compset -P 1 '[[:alnum:]_]##='; _files; }
_mrql() {
  _arguments \
` + specs + `    '*:FILE:_mrql_table'
}
if [[ $funcstack[1] == _mrql ]]; then _mrql "$@"; else compdef _mrql mrql; fi
`
}

func fishCompletion(options []option) (script string) {
	for _, o := range options {
		if script += "complete -c mrql -l " + o.long; o.short != "" {
			script += " -s " + o.short
		}
		switch {
		case o.takesFile():
			script += " -r"
		case o.value == "DIR":
			script += " -x -a '(__fish_complete_directories)'"
		case o.value != "":
			script += " -x -a '" + o.words + "'"
		}
		script += " -d '" + o.help + "'\n"
	}
	return script
}
