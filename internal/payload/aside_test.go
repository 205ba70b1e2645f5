package payload

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func TestAsideChangesNoByte(t *testing.T) {
	long := strings.Repeat("é<日\"\n\u2028😀\\", longText/7)
	var sharer Sharer
	bodies := []Body{
		FromText("short"), sharer.Share([]byte(long), 1), sharer.Share([]byte(long+"a"+long+"z"), 2), FromText("\xff" + long), {}, FromText("x" + long),
	}
	want, err := json.Marshal(bodies)
	if err != nil {
		t.Fatal(err)
	}
	var aside Aside
	for n, body := range bodies {
		bodies[n] = aside.Take(body)
	}
	rest, err := json.Marshal(bodies)
	if err != nil || len(aside.texts) != 3 {
		t.Fatalf("%d texts were set aside, want 3; %v", len(aside.texts), err)
	}
	if !bytes.Equal(aside.PutBack(rest), want) {
		t.Error("the JSON differs from that of the whole bodies")
	}
}
