// Package ports gives each peer of a run a port of its own.
package ports

import (
	"cmp"
	"fmt"
	"net"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/sim"
)

// At returns a network whose first listener is at [HOST:]PORT, and whose others are on the ports after it.
// Port 0 means any free ones, and no host loopback.
func At(address string) (sim.Network, error) {
	full := address
	if !strings.Contains(address, ":") {
		full = ":" + address
	}
	host, port, splitErr := net.SplitHostPort(full)
	number, numberErr := strconv.ParseUint(port, 10, 16)
	if splitErr != nil || numberErr != nil {
		return nil, fmt.Errorf("address %q: want PORT or HOST:PORT, with a port from 0 to 65535", address)
	}
	return &ports{host: cmp.Or(host, "127.0.0.1"), next: int(number)}, nil
}

type ports struct {
	sim.Loopback
	host string
	next int
}

func (p *ports) Listen() (net.Listener, error) {
	address := net.JoinHostPort(p.host, strconv.Itoa(p.next))
	if p.next > 0 {
		p.next++
	}
	return net.Listen("tcp", address)
}

// IsLoopback reports whether a URL's host name is this machine, without looking it up.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// Address returns where a listener can be reached from this machine.
func Address(listener net.Listener) string {
	if tcp, ok := listener.Addr().(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return net.JoinHostPort("127.0.0.1", strconv.Itoa(tcp.Port))
	}
	return listener.Addr().String()
}
