package mcpserver

// maxRecent bounds what a server that runs for days remembers of clients that never came back.
const maxRecent = 20_000

// recent is a map that forgets its oldest entry when it is full. The zero value is ready to use.
type recent[V any] struct {
	values map[string]V
	order  []string
	added  int
}

// add keeps value under the key that name makes of its serial number, which counts from 1.
func (r *recent[V]) add(value V, name func(serial int) string) string {
	if r.values == nil {
		r.values = map[string]V{}
	}
	if len(r.order) == maxRecent {
		delete(r.values, r.order[0])
		r.order = r.order[1:]
	}
	r.added++
	key := name(r.added)
	r.values[key], r.order = value, append(r.order, key)
	return key
}

func (r *recent[V]) get(key string) V { return r.values[key] }
