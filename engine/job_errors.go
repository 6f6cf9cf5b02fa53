package engine

import (
	"errors"
	"regexp"

	"github.com/mrql/mrql/parser"
)

// jobWords restates the advice in messages about the INTO that stands for a job's Output.
var jobWords = [][2]string{
	{`add OVERWRITE at the end of the query`, "set the job's Overwrite"},
	{`the next OVERWRITE first`, "the next job with Overwrite first"},
	{`; write OVERWRITE PARTITIONS.*`, "; remove the folder, or choose another Output"},
	{`(^|so |with )OVERWRITE\b`, "${1}Overwrite"},
	{`while the query ran`, "while the job ran"},
	{`leave out compression => '\w+'`, "leave out the job's Compression"},
	{`^cannot write the format `, "cannot write the job's Format "},
	{`^cannot write the compression `, "cannot write the job's Compression "},
}

// A jobError is an error in the words of a Job's fields.
type jobError struct {
	message string
	cause   error // may be nil
}

func (e *jobError) Error() string { return e.message }
func (e *jobError) Unwrap() error { return e.cause }

func inJobWords(err error) error {
	if err == nil {
		return nil
	}
	restated := &jobError{err.Error(), err}
	if at, ok := errors.AsType[*parser.Error](err); ok && at.Line == 0 { // it is in no SQL of the caller's
		restated = &jobError{message: at.Message}
	}
	for _, words := range jobWords {
		restated.message = regexp.MustCompile(words[0]).ReplaceAllString(restated.message, words[1])
	}
	if restated.message == err.Error() {
		return err
	}
	return restated
}
