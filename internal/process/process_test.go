//go:build unix

package process

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"testing"
	"time"
)

var errLimit = errors.New("time limit")

// start runs c in the background. The result comes on the channel.
func start(ctx context.Context, t *testing.T, c Command) <-chan Status {
	done := make(chan Status, 1)
	go func() {
		status, err := Run(ctx, c)
		if err != nil {
			t.Error(err)
		}
		done <- status
	}()
	return done
}

func TestRunCarriesStreamsFolderEnvironmentAndCode(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/file", []byte("here "), 0o600); err != nil {
		t.Fatal(err)
	}
	var stdout, stderr strings.Builder
	status, err := Run(t.Context(), Command{
		Argv: []string{"sh", "-c", `cat file -; printf %s "$WORD" >&2; exit 3`},
		Env:  []string{"WORD=set", "PATH=" + os.Getenv("PATH")}, Dir: dir,
		Stdin: strings.NewReader("input"), Stdout: &stdout, Stderr: &stderr,
	})
	if err != nil || status != (Status{Code: 3}) || stdout.String() != "here input" || stderr.String() != "set" {
		t.Errorf("got %+v, %v, stdout %q, stderr %q; want code 3, \"here input\", \"set\"", status, err, &stdout, &stderr)
	}
}

func TestRunDoesNotWaitForInputToBeRead(t *testing.T) {
	status, err := Run(t.Context(), Command{Argv: []string{"true"}, Stdin: strings.NewReader(strings.Repeat("x", 1<<20))})
	if err != nil || status != (Status{}) {
		t.Errorf("got %+v, %v; want a clean exit", status, err)
	}
}

func TestCommandHearsAnInterruptThatItsCallerIgnores(t *testing.T) {
	signal.Ignore(os.Interrupt)
	defer signal.Reset(os.Interrupt)
	status, err := Run(t.Context(), Command{Argv: []string{"sh", "-c", "kill -INT $$; exit 7"}})
	if err != nil || status.Code != -1 {
		t.Errorf("got %+v, %v; want an end by the signal", status, err)
	}
}

func TestRunFailsIfNothingStarts(t *testing.T) {
	if _, err := Run(t.Context(), Command{Argv: []string{"no-such-program"}}); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("a missing program: got %v, want %v", err, exec.ErrNotFound)
	}
	if _, err := Run(t.Context(), Command{}); err == nil {
		t.Error("no command: got no error")
	}
}

func TestRunLeavesNoProcess(t *testing.T) {
	for _, test := range []struct {
		name, roles string
		linuxOnly   bool
	}{
		{"stopped", "plain", false},
		{"stopped, with a child and a grandchild", "plain plain plain", false},
		{"stopped, and all ignore SIGTERM", "stubborn stubborn stubborn", false},
		{"exits, leaving a child and a grandchild", "leaves stubborn plain", false},
		{"child in a group of its own", "leaves group+unmarked+silent", true},
		{"child known by its environment alone", "leaves session+silent", true},
		{"child known by its hold on the output alone", "leaves session+unmarked", true},
		{"child known by its parent alone", "plain session+unmarked+silent", true},
		{"grandchild known by its parent alone", "leaves plain session+unmarked+silent", true},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.linuxOnly && runtime.GOOS != "linux" {
				t.Skip("only Linux finds processes that left the group")
			}
			t.Parallel()
			w, roles := newWatch(t), strings.Fields(test.roles)
			ctx, stop := context.WithCancelCause(t.Context())
			defer stop(nil)
			done := start(ctx, t, Command{Argv: w.argv(roles...), Stdout: &strings.Builder{}, Grace: 20 * time.Millisecond})
			w.await(len(roles))
			want := Status{}
			if roles[0] == "leaves" {
				w.dismiss()
			} else {
				want = Status{Code: -1, Stopped: errLimit}
				stop(errLimit)
			}
			if got := <-done; got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
			w.checkAllGone()
		})
	}
}

func TestRunGivesTimeToCleanUp(t *testing.T) {
	w := newWatch(t)
	ctx, stop := context.WithCancelCause(t.Context())
	var stdout strings.Builder
	done := start(ctx, t, Command{Argv: w.argv("polite"), Stdout: &stdout, Grace: patience})
	w.await(1)
	stop(errLimit)
	if got, want := <-done, (Status{Code: 7, Stopped: errLimit}); got != want || stdout.String() != "goodbye" {
		t.Errorf("got %+v and %q, want %+v and \"goodbye\"", got, &stdout, want)
	}
}

func TestRunSparesAnotherCommand(t *testing.T) {
	first, second := newWatch(t), newWatch(t)
	firstDone := start(t.Context(), t, Command{Argv: first.argv("leaves", "plain")})
	first.await(2)
	secondDone := start(t.Context(), t, Command{Argv: second.argv("leaves")})
	second.await(1)
	first.dismiss()
	<-firstDone
	second.dismiss()
	if got := <-secondDone; got != (Status{}) {
		t.Errorf("the second command ended with %+v, want a clean exit", got)
	}
}

func TestEndOfTheKitLeavesNoProcess(t *testing.T) {
	for _, test := range []struct {
		name   string
		signal os.Signal
		roles  []string
	}{
		{"Ctrl-C", os.Interrupt, []string{"kit", "plain", "stubborn", "plain"}},
		{"SIGKILL", os.Kill, []string{"kit", "stubborn"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.signal == os.Kill && runtime.GOOS != "linux" {
				t.Skip("only Linux has a parent-death signal")
			}
			w := newWatch(t)
			argv := w.argv(test.roles...)
			kit := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
			if err := kit.Start(); err != nil {
				t.Fatal(err)
			}
			w.await(len(test.roles) - 1)
			if err := kit.Process.Signal(test.signal); err != nil {
				t.Fatal(err)
			}
			_ = kit.Wait() // the signal may be its error
			w.checkAllGone()
		})
	}
}
