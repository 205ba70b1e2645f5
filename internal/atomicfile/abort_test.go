package atomicfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAbortLeavesNoFile(t *testing.T) {
	defer func() { unfinished.files = map[*os.File]bool{} }()
	folder := t.TempDir()
	if _, err := begin(folder); err != nil {
		t.Fatal(err)
	}
	Abort()
	if err := Write(filepath.Join(folder, "late"), []byte("x")); err == nil {
		t.Error("a later write was not refused")
	}
	if left, err := os.ReadDir(folder); err != nil || len(left) > 0 {
		t.Errorf("left %v, %v", left, err)
	}
}
