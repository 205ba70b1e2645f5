package sim

import (
	"bytes"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

// pipe is one end of an in-memory connection. Unlike net.Pipe's, its writes are buffered as a socket's
// are, so that two ends that both write first do not deadlock.
type pipe struct {
	in, out *queue
	addr    net.Addr
}

func newPipe(addr net.Addr) (client, server net.Conn) {
	up, down := newQueue(), newQueue()
	return &pipe{in: down, out: up, addr: addr}, &pipe{in: up, out: down, addr: addr}
}

func (p *pipe) Read(b []byte) (int, error)  { return p.in.read(b) }
func (p *pipe) Write(b []byte) (int, error) { return p.out.write(b) }
func (p *pipe) LocalAddr() net.Addr         { return p.addr }
func (p *pipe) RemoteAddr() net.Addr        { return p.addr }

func (p *pipe) Close() error {
	p.in.change(func() { p.in.readerGone = true })
	p.out.change(func() { p.out.writerGone = true })
	return nil
}

func (p *pipe) SetDeadline(t time.Time) error { return p.SetReadDeadline(t) }

func (p *pipe) SetReadDeadline(t time.Time) error {
	p.in.change(func() { p.in.deadline = t })
	return nil
}

// SetWriteDeadline has nothing to do: a write never waits.
func (p *pipe) SetWriteDeadline(time.Time) error { return nil }

// keptBytes is the most memory that an empty queue keeps for the next write.
const keptBytes = 1 << 20

// queue is the bytes on their way in one direction.
type queue struct {
	mu         sync.Mutex
	changed    *sync.Cond
	data       bytes.Buffer
	deadline   time.Time
	readerGone bool
	writerGone bool
}

func newQueue() *queue {
	q := &queue{}
	q.changed = sync.NewCond(&q.mu)
	return q
}

func (q *queue) change(apply func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	apply()
	q.changed.Broadcast()
}

func (q *queue) write(b []byte) (n int, err error) {
	q.change(func() {
		if q.readerGone || q.writerGone {
			err = io.ErrClosedPipe
			return
		}
		n, err = q.data.Write(b)
	})
	return n, err
}

func (q *queue) read(b []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for {
		switch {
		case q.readerGone:
			return 0, net.ErrClosed
		case !q.deadline.IsZero() && !time.Now().Before(q.deadline):
			return 0, os.ErrDeadlineExceeded
		case q.data.Len() > 0:
			n, err := q.data.Read(b)
			if q.data.Len() == 0 && q.data.Cap() > keptBytes {
				q.data = bytes.Buffer{}
			}
			return n, err
		case q.writerGone:
			return 0, io.EOF
		}
		q.wait()
	}
}

func (q *queue) wait() {
	if !q.deadline.IsZero() {
		timer := time.AfterFunc(time.Until(q.deadline), func() { q.change(func() {}) })
		defer timer.Stop()
	}
	q.changed.Wait()
}
