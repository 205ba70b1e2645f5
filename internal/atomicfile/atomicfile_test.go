package atomicfile

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func mustWrite(t *testing.T, path, text string) {
	t.Helper()
	if err := Write(path, []byte(text)); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != text {
		t.Fatalf("got %q, %v; want %q", got, err, text)
	}
}

func TestWriteMakesTheFolderAndLeavesNothingElse(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "my café", "out")
	mustWrite(t, filepath.Join(folder, "f"), "a longer text")
	mustWrite(t, filepath.Join(folder, "f"), "short")
	if entries, err := os.ReadDir(folder); err != nil || len(entries) != 1 {
		t.Errorf("got %v, %v; want one file", entries, err)
	}
}

func TestWriteReplacesTheFileBehindALink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and modes")
	}
	file, link := filepath.Join(t.TempDir(), "file"), filepath.Join(t.TempDir(), "link")
	if err := os.WriteFile(file, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(file, link); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(file)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	mustWrite(t, link, "newer")
	if got, err := io.ReadAll(reader); err != nil || string(got) != "old" {
		t.Errorf("an open reader got %q, %v; want the old content", got, err)
	}
	if info, err := os.Stat(file); err != nil || info.Size() != int64(len("newer")) || info.Mode().Perm() != 0o600 {
		t.Errorf("got %+v, %v; want the new content with the old mode", info, err)
	}
}

func TestWriteNamesThePath(t *testing.T) {
	folder := t.TempDir()
	if err := Write(folder, nil); err == nil || !strings.HasPrefix(err.Error(), "writing "+folder+": ") {
		t.Errorf("got %v", err)
	}
}
