package sim

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync"
)

// Network is where a run's stubs listen and its agent dials.
type Network interface {
	// Listen opens a listener with an origin of its own.
	Listen() (net.Listener, error)
	// Dial connects to a listener's address.
	Dial(ctx context.Context, network, address string) (net.Conn, error)
}

// NewTransport returns an HTTP transport over the network. It uses no proxy.
func NewTransport(n Network) *http.Transport { return &http.Transport{DialContext: n.Dial} }

// Loopback is the machine's own network, which a child process can reach.
type Loopback struct{}

// Listen opens a free port on 127.0.0.1.
func (Loopback) Listen() (net.Listener, error) { return net.Listen("tcp", "127.0.0.1:0") }

// Dial connects over TCP.
func (Loopback) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, network, address)
}

// MemoryNetwork is a network of pipes, on which testing/synctest can tell when all work has settled.
// The zero value is ready to use.
type MemoryNetwork struct {
	mu        sync.Mutex
	listeners map[string]*memoryListener
}

// Listen opens a listener whose address looks like a loopback port.
func (n *MemoryNetwork) Listen() (net.Listener, error) {
	const firstPort = 40001
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.listeners == nil {
		n.listeners = map[string]*memoryListener{}
	}
	l := &memoryListener{
		addr:   &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: firstPort + len(n.listeners)},
		conns:  make(chan net.Conn),
		closed: make(chan struct{}),
	}
	n.listeners[l.addr.String()] = l
	return l, nil
}

// Dial connects to a listener of this network. Any other address refuses.
func (n *MemoryNetwork) Dial(ctx context.Context, _, address string) (net.Conn, error) {
	n.mu.Lock()
	l := n.listeners[address]
	n.mu.Unlock()
	if l != nil {
		client, server := newPipe(l.addr)
		select {
		case l.conns <- server:
			return client, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-l.closed:
		}
	}
	return nil, &net.OpError{Op: "dial", Net: "tcp", Err: fmt.Errorf("%s: connection refused", address)}
}

type memoryListener struct {
	addr   net.Addr
	conns  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (l *memoryListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *memoryListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *memoryListener) Addr() net.Addr { return l.addr }
