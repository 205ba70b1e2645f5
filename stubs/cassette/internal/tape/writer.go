package tape

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mcpconform/mcpconform/internal/atomicfile"
)

// rewriteBelow is the size up to which a cassette is simply written anew for each exchange.
const rewriteBelow = 256 << 10

// Writer keeps a cassette on disk whole at every moment of a recording.
//
// An append can be torn by a kill, and writing everything anew takes quadratic time. So a large cassette has a
// hidden twin that lags one save behind: a save appends to the twin, and then the two trade names.
type Writer struct {
	path string
	// text is the head and the finished entries, of which there are count.
	text  []byte
	count int
	// shown and twin are how much of text the two files hold.
	shown, twin int
}

// NewWriter makes sure that path can be written. It leaves what is there until the first save.
func NewWriter(path string) (*Writer, error) {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		path = real
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: not a regular file, as a cassette must be", path)
	}
	w := &Writer{path: path}
	if err := atomicfile.Write(w.hidden("twin"), nil); err != nil {
		return nil, fmt.Errorf("%s cannot be written: %w", path, errors.Unwrap(err))
	}
	w.RemoveTwin()
	return w, nil
}

func (w *Writer) hidden(suffix string) string {
	return filepath.Join(filepath.Dir(w.path), "."+filepath.Base(w.path)+"."+suffix)
}

// RemoveTwin leaves the cassette alone in its folder.
func (w *Writer) RemoveTwin() {
	_, _ = os.Remove(w.hidden("twin")), os.Remove(w.hidden("swap")) // mostly they are not there
	w.twin = 0
}

// Forget makes the next save start over, for when entries that were saved have changed.
func (w *Writer) Forget() {
	w.RemoveTwin()
	w.text, w.count, w.shown = nil, 0, 0
}

// Save writes t, whose entries start with those of the last save, and after them the streams that are still open.
func (w *Writer) Save(t *Tape, open []*Entry) error {
	text := w.text
	if text == nil {
		text = t.appendHead(nil)
	}
	text = appendEntries(text, t.Entries[w.count:], w.count)
	whole := appendEnd(appendEntries(text, open, len(t.Entries)), t.End)
	switch {
	case len(t.Entries)+len(open) > MaxEntries:
		return fmt.Errorf("%s: %w", w.path, errTooMany)
	case len(whole) > MaxFileBytes:
		return fmt.Errorf("%s: %w", w.path, errTooLarge)
	}
	if w.shown < rewriteBelow || w.swap(whole) != nil { // not every file system has hard links
		w.RemoveTwin()
		if err := atomicfile.Write(w.path, whole); err != nil {
			return err
		}
	}
	w.text, w.count, w.shown = whole[:len(text)], len(t.Entries), len(text)
	return nil
}

func (w *Writer) swap(whole []byte) error {
	info, err := os.Stat(w.path)
	if err != nil {
		return err
	}
	twin, err := os.OpenFile(w.hidden("twin"), os.O_WRONLY|os.O_CREATE, info.Mode().Perm())
	if err != nil {
		return err
	}
	if held, err := twin.Stat(); err != nil || held.Size() < int64(w.twin) {
		w.twin = 0 // somebody tidied it away
	}
	_, err = twin.WriteAt(whole[w.twin:], int64(w.twin))
	if err := errors.Join(err, twin.Truncate(int64(len(whole))), twin.Sync(), twin.Close()); err != nil {
		return err
	}
	if err := os.Link(w.path, w.hidden("swap")); err != nil {
		return err
	}
	if err := os.Rename(w.hidden("twin"), w.path); err != nil {
		return err
	}
	w.twin = w.shown
	return os.Rename(w.hidden("swap"), w.hidden("twin"))
}
