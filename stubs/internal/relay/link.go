package relay

import (
	"bufio"
	"encoding/gob"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
)

const protocol = "mcpconform-stdio"

// Kind says what a frame carries.
type Kind int

// The kinds of frame: the first three from the relay, the others to it.
const (
	Stdin   Kind = iota // a line, less its newline
	Signal              // EOF, "SIGTERM" or "SIGINT"
	Drained             // a Stderr frame has been written out
	Stdout
	Stderr
	Exit
)

// EOF is the data of the Signal frame that says that stdin was closed.
const EOF = "EOF"

// Frame is one thing that happens to the process, or that it is to do.
type Frame struct {
	Kind Kind
	Data []byte
	// Code is the exit code.
	Code int
}

// Setup is what the stub tells a relay first.
type Setup struct {
	// Env names the variables to report, besides those whose value holds Mark. No others leave the process.
	Env  []string
	Mark string
	// IgnoreSignals keeps the process running after SIGTERM and SIGINT.
	IgnoreSignals bool
}

// Start is how the agent started the process.
type Start struct {
	// Args are those after the relay's own.
	Args []string
	// Env holds NAME=value, sorted.
	Env []string
}

// Link is the connection between a relay and its stub. One goroutine may receive while any number send.
type Link struct {
	conn    net.Conn
	decoder *gob.Decoder

	mu      sync.Mutex
	encoder *gob.Encoder
}

func newLink(conn net.Conn, buffered io.Reader) *Link {
	return &Link{conn: conn, decoder: gob.NewDecoder(buffered), encoder: gob.NewEncoder(conn)}
}

// Send writes a frame.
func (l *Link) Send(frame Frame) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.encoder.Encode(frame)
}

// Receive waits for the next frame.
func (l *Link) Receive() (frame Frame, err error) {
	err = l.decoder.Decode(&frame)
	return frame, err
}

// Close ends the link, and with it the relay's process.
func (l *Link) Close() { _ = l.conn.Close() }

// IsUpgrade reports whether a request is a relay's.
func IsUpgrade(r *http.Request) bool { return r.Header.Get("Upgrade") == protocol }

// Accept takes over the connection of a relay's request.
func Accept(w http.ResponseWriter, setup Setup) (*Link, Start, error) {
	var start Start
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return nil, start, err
	}
	link := newLink(conn, buffered.Reader)
	_, err = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: "+protocol+"\r\n\r\n")
	if err == nil {
		err = link.encoder.Encode(setup)
	}
	if err == nil {
		err = link.decoder.Decode(&start)
	}
	if err != nil {
		link.Close()
		return nil, start, fmt.Errorf("greeting a relay: %w", err)
	}
	return link, start, nil
}

// dial connects to the stub at an origin, past any proxy that the environment names.
func dial(origin string) (*Link, Setup, error) {
	var setup Setup
	address, err := url.Parse(origin)
	if err != nil {
		return nil, setup, err
	}
	conn, err := net.Dial("tcp", address.Host)
	if err != nil {
		return nil, setup, err
	}
	buffered := bufio.NewReader(conn)
	link := newLink(conn, buffered)
	if err = upgrade(conn, buffered, address); err == nil {
		err = link.decoder.Decode(&setup)
	}
	if err != nil {
		link.Close()
		return nil, setup, err
	}
	return link, setup, nil
}

func upgrade(conn net.Conn, buffered *bufio.Reader, address *url.URL) error {
	request := &http.Request{Method: http.MethodGet, URL: address, Header: http.Header{"Connection": {"Upgrade"}, "Upgrade": {protocol}}}
	if err := request.Write(conn); err != nil {
		return err
	}
	response, err := http.ReadResponse(buffered, request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusSwitchingProtocols {
		return fmt.Errorf("it answered %s", response.Status)
	}
	return nil
}
