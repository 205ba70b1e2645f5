//go:build unix

package process

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// The test binary plays the commands: "play ADDRESS ROLE..." is a chain of processes, each the parent of the next.
func TestMain(m *testing.M) {
	if len(os.Args) > 3 && os.Args[1] == "play" {
		play(os.Args[2], os.Args[3:])
		return
	}
	os.Exit(m.Run())
}

// play acts the first role, a list of traits, and starts the rest. A process that stays holds a connection
// to the test, whose end therefore shows that the process is gone.
func play(address string, roles []string) {
	has := traits(roles[0])
	if has("kit") {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
		defer stop()
		_, _ = Run(ctx, Command{Argv: chain(address, roles[1:])})
		return
	}
	if has("stubborn") {
		signal.Ignore(syscall.SIGTERM)
	}
	if has("polite") {
		terminated := make(chan os.Signal, 1)
		signal.Notify(terminated, syscall.SIGTERM)
		go func() {
			<-terminated
			fmt.Print("goodbye")
			os.Exit(7)
		}()
	}
	if len(roles) > 1 {
		argv, next := chain(address, roles[1:]), traits(roles[1])
		child := exec.Command(argv[0], argv[1:]...)
		child.SysProcAttr = &syscall.SysProcAttr{Setsid: next("session"), Setpgid: next("group")}
		if next("unmarked") {
			child.Env = []string{}
		}
		if !next("silent") {
			child.Stdout = os.Stdout
		}
		if err := child.Start(); err != nil {
			panic(err)
		}
	}
	conn, err := net.Dial("tcp", address)
	if err != nil {
		panic(err)
	}
	if has("leaves") {
		_, _ = conn.Read(make([]byte, 1))
	} else {
		_, _ = io.Copy(io.Discard, conn)
	}
}

func traits(role string) func(string) bool {
	return func(trait string) bool { return slices.Contains(strings.Split(role, "+"), trait) }
}

func chain(address string, roles []string) []string {
	self, _ := os.Executable()
	return append([]string{self, "play", address}, roles...)
}

// patience is how long a test waits for what should happen at once.
const patience = 30 * time.Second

// watch is the test's end of the processes' connections. Closing them ends any that a failed test left.
type watch struct {
	t        *testing.T
	listener *net.TCPListener
	conns    []net.Conn
}

func newWatch(t *testing.T) *watch {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return &watch{t: t, listener: listener}
}

func (w *watch) argv(roles ...string) []string { return chain(w.listener.Addr().String(), roles) }

func (w *watch) await(count int) {
	w.t.Helper()
	_ = w.listener.SetDeadline(time.Now().Add(patience))
	for range count {
		conn, err := w.listener.Accept()
		if err != nil {
			w.t.Fatalf("%d of %d processes started: %v", len(w.conns), count, err)
		}
		w.t.Cleanup(func() { conn.Close() })
		w.conns = append(w.conns, conn)
	}
}

// dismiss lets the processes with the trait "leaves" exit.
func (w *watch) dismiss() {
	for _, conn := range w.conns {
		_, _ = conn.Write([]byte{0})
	}
}

func (w *watch) checkAllGone() {
	w.t.Helper()
	for i, conn := range w.conns {
		_ = conn.SetReadDeadline(time.Now().Add(patience))
		if _, err := conn.Read(make([]byte, 1)); os.IsTimeout(err) {
			w.t.Errorf("process %d of %d is still running", i+1, len(w.conns))
		}
	}
}
