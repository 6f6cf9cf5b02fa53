package shell

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
)

// An Exit is the status of .exit. Run, Interact and Follow return it unless it is 0.
type Exit int

func (e Exit) Error() string { return "exit status " + strconv.Itoa(int(e)) }

// exitCommand checks a status that is written out at once, and that of a parameter when it has a value.
func (c *checker) exitCommand(argument string) (func() error, error) {
	argument = cmp.Or(argument, "0")
	written, err := fillIn(argument, c.checkParameter)
	if err == nil {
		_, err = parseStatus(written)
	}
	return func() error {
		text, err := fillIn(argument, c.parameter)
		if err != nil {
			return err
		}
		status, err := parseStatus(text)
		if err != nil {
			return err
		}
		return status
	}, err
}

func parseStatus(text string) (Exit, error) {
	status, err := strconv.ParseUint(text, 10, 8)
	if err != nil {
		return 0, fmt.Errorf(".exit takes a status from 0 to 255, not %q", text)
	}
	return Exit(status), nil
}

func isExit(err error) bool {
	_, ok := errors.AsType[Exit](err)
	return ok
}
