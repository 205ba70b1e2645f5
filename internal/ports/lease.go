package ports

import (
	"errors"
	"net"
	"sync"

	"github.com/mcpconform/mcpconform/sim"
)

// leased holds the lease of each address. Ports belong to the machine, so there is one such map.
var leased sync.Map

// Lease is loopback, on which no port is used twice, by this lease or another, until [Lease.Release]. So what an agent
// sends to stubs that have closed cannot reach later ones. The zero value is ready to use.
type Lease struct {
	sim.Loopback
	mu        sync.Mutex
	addresses []string
}

// Listen opens a port that no lease holds.
func (l *Lease) Listen() (net.Listener, error) {
	const tries = 1000
	for range tries {
		listener, err := l.Loopback.Listen()
		if err != nil {
			return nil, err
		}
		address := listener.Addr().String()
		if _, taken := leased.LoadOrStore(address, l); !taken {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.addresses = append(l.addresses, address)
			return listener, nil
		}
		// It stays open until one is found, so that the system offers another.
		defer listener.Close()
	}
	return nil, errors.New("no port of loopback is free; lower --jobs")
}

// Release gives up the ports, once the process that knew them is gone.
func (l *Lease) Release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, address := range l.addresses {
		leased.Delete(address)
	}
	l.addresses = nil
}
