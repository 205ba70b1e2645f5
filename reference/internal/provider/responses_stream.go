package provider

import (
	"cmp"

	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

// responsesStream needs no deltas: every item comes again whole.
type responsesStream struct {
	items    map[int]object
	response object
}

func (responses) NewStream() Stream { return &responsesStream{items: map[int]object{}} }

func (s *responsesStream) Add(name string, data []byte) (bool, error) {
	event := rawjson.ParseObject(data)
	switch cmp.Or(event.String("type"), name) {
	case "error":
		return false, errorIn(event)
	case "response.failed":
		return false, errorIn(event.Object("response"))
	case "response.output_item.done":
		if event == nil {
			return false, invalidAnswer()
		}
		index := len(s.items)
		if event.Has("output_index") {
			index = int(event.Number("output_index"))
		}
		if item := event.Object("item"); item != nil {
			s.items[index] = item
		}
	case "response.completed", "response.incomplete":
		if event == nil {
			return false, invalidAnswer()
		}
		s.response = event.Object("response")
		return true, nil
	}
	return false, nil
}

// Body prefers an item's own event to the last one's copy, which may lack its encrypted reasoning.
func (s *responsesStream) Body() []byte {
	if s.response == nil {
		return nil
	}
	for index, item := range s.response.Objects("output") {
		if s.items[index] == nil {
			s.items[index] = item
		}
	}
	s.response.Set("output", append([]object{}, inKeyOrder(s.items)...))
	return rawjson.Marshal(s.response)
}
