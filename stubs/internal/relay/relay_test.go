package relay

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestOnlyWantedVariablesLeaveTheProcess(t *testing.T) {
	environment := []string{"KEY=real", "MODE=fast", "LEAK=x-canary-y", "canary=no"}
	if got, want := reported(slices.Clone(environment), Setup{Env: []string{"MODE"}, Mark: "canary"}), []string{"LEAK=x-canary-y", "MODE=fast"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := reported(environment, Setup{}); len(got) > 0 {
		t.Errorf("got %q, want none", got)
	}
}

func TestFailuresSayWhy(t *testing.T) {
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	command, args, err := Command(other.URL, true, nil)
	if err != nil {
		t.Fatal(err)
	}
	for want, args := range map[string][]string{
		"reaching the stub at " + other.URL + ": it answered 404": args,
		"are not those that the agent was given":                  args[:1],
	} {
		output, err := exec.Command(command, args...).CombinedOutput()
		if err == nil || !strings.Contains(string(output), want) {
			t.Errorf("%q: got %v, %q; want a failure with %q", args, err, output, want)
		}
	}
}
