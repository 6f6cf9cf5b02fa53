package xlsx

import "errors"

// concurrently runs work on another core, if there are workers for that. wait returns once it has ended, and repeats its panic, if any.
func concurrently(workers int, work func()) (wait func()) {
	if workers < 2 {
		work()
		return func() {}
	}
	ended := make(chan any, 1)
	go func() {
		defer func() { ended <- recover() }()
		work()
	}()
	return func() {
		if cause := <-ended; cause != nil {
			panic(cause)
		}
	}
}

// cellBuffer is copies of some cells.
type cellBuffer struct {
	cells []storedCell
	text  []byte
}

// pipeline passes the cells that parse finds to visit, in order, and on another core if there are workers for that. An error of visit comes first, since its cell does.
func pipeline(workers int, parse func(visit func(*storedCell) error) error, visit func(*storedCell) error) (err error) {
	if workers < 2 {
		return parse(visit)
	}
	const buffers, mostCells = 4, 1024
	full, empty, stopped := make(chan *cellBuffer, buffers), make(chan *cellBuffer, buffers), make(chan struct{})
	for range buffers - 1 {
		empty <- new(cellBuffer)
	}
	var failure error
	wait := concurrently(workers, func() {
		defer close(stopped)
		for p := range full {
			for i := range p.cells {
				if failure = visit(&p.cells[i]); failure != nil {
					return
				}
			}
			if p.cells, p.text = p.cells[:0], p.text[:0]; cap(p.text) > 2*blockSize {
				p.text = nil
			}
			empty <- p
		}
	})
	p := new(cellBuffer)
	defer func() {
		full <- p
		close(full)
		if wait(); failure != nil {
			err = failure
		}
	}()
	keep := func(text []byte) []byte {
		p.text = append(p.text, text...)
		return p.text[len(p.text)-len(text):]
	}
	return parse(func(c *storedCell) error {
		p.cells = append(p.cells, *c)
		kept := &p.cells[len(p.cells)-1]
		if kept.value = keep(c.value); c.hasFormula {
			kept.formula = keep(c.formula)
		}
		if len(p.cells) < mostCells && len(p.text) < blockSize {
			return nil
		}
		select {
		case next := <-empty:
			full <- p
			p = next
			return nil
		case <-stopped:
			return errStopped
		}
	})
}

var errStopped = errors.New("stopped")
