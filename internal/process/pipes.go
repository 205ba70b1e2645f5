package process

import (
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

// drainLimit bounds the wait for the end of the output, which a process that escaped may hold open for ever.
const drainLimit = 2 * time.Second

// pipes carries a command's standard streams. With those of os/exec, Wait would wait for the
// command's children too, and the exit of its own process could not be seen.
type pipes struct {
	theirs  []*os.File // the command's ends
	input   *os.File
	outputs []*os.File
	copying sync.WaitGroup
}

func (p *pipes) connect(cmd *exec.Cmd, c Command) (err error) {
	if cmd.Stdin, err = p.feed(c.Stdin); err != nil {
		return err
	}
	if cmd.Stdout, err = p.collect(c.Stdout); err != nil {
		return err
	}
	cmd.Stderr, err = p.collect(c.Stderr)
	return err
}

func (p *pipes) feed(from io.Reader) (io.Reader, error) {
	if _, isFile := from.(*os.File); isFile || from == nil {
		return from, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.theirs, p.input = append(p.theirs, r), w
	go func() {
		_, _ = io.Copy(w, from) // a command need not read its input
		w.Close()
	}()
	return r, nil
}

func (p *pipes) collect(to io.Writer) (io.Writer, error) {
	if _, isFile := to.(*os.File); isFile || to == nil {
		return to, nil
	}
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p.theirs, p.outputs = append(p.theirs, w), append(p.outputs, r)
	p.copying.Go(func() {
		if _, err := io.Copy(to, r); err != nil {
			_, _ = io.Copy(io.Discard, r) // a full pipe would block the command
		}
	})
	return w, nil
}

// started gives up the command's ends, so that the output ends when its last process does.
func (p *pipes) started() {
	for _, f := range p.theirs {
		f.Close()
	}
	p.theirs = nil
}

// drain waits for the rest of the output.
func (p *pipes) drain() {
	for _, f := range p.outputs {
		_ = f.SetReadDeadline(time.Now().Add(drainLimit)) // Windows has none, and lets no process escape
	}
	p.copying.Wait()
}

func (p *pipes) close() {
	p.started()
	if p.input != nil {
		p.input.Close()
	}
	for _, f := range p.outputs {
		f.Close()
	}
	p.copying.Wait()
}
