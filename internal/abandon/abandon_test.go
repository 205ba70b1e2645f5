package abandon

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
)

func TestAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if got, err := After(ctx, func() (int, error) { return 7, nil }); got != 7 || err != nil {
			t.Errorf("short work gave %d, %v", got, err)
		}
		release := make(chan struct{})
		defer close(release)
		if got, err := After(ctx, func() (int, error) { <-release; return 7, nil }); got != 0 || !errors.Is(err, context.Canceled) {
			t.Errorf("long work gave %d, %v", got, err)
		}
	})
}

func TestPanicIsTheCallers(t *testing.T) {
	defer func() {
		if got := fmt.Sprint(recover()); !strings.HasPrefix(got, "broken\n") {
			t.Errorf("recovered %q", got)
		}
	}()
	_, _ = After(t.Context(), func() (int, error) { panic("broken") })
}
