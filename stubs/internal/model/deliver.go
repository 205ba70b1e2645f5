package model

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/traffic"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/internal/events"
	"github.com/mcpconform/mcpconform/stubs/internal/eventstream"
)

const jsonType = "application/json"

func (r *reply) streams() bool { return r.sent.Stream && !r.manner.Unstreamed }

func (s *Stub) deliver(ctx context.Context, w http.ResponseWriter, r *reply) {
	if !s.stay(ctx, r) {
		return
	}
	if r.fault != nil && r.note.Role == sim.RoleStep {
		defer s.options.Events.Meet(retryEvent(r.note.Step))
	}
	if r.answer != nil {
		s.options.Events.Await(ctx, r.manner.Until)
		if !events.Sleep(ctx, r.manner.Delay) {
			return
		}
	}
	cut := ""
	if r.fault != nil {
		cut = cutOf(r.fault)
		s.addHeaders(w.Header(), r.provider, r.fault)
	}
	early := r.fault != nil && r.fault.At == atHeaders
	switch {
	case r.fault != nil && cut == "" && r.fault.Body != nil:
		writePage(w, r.failure.Status, s.script.fill(*r.fault.Body, r.note.Step))
	case r.answer == nil, cut == cutError && (early || !r.streams()):
		writeFailure(w, r.provider, *r.failure)
	case early:
		// With no answer begun, a connection has no clean way to end.
		breakOff(ctx, w, cut == cutStall, false)
	case r.streams():
		s.writeStream(ctx, w, r, cut)
	default:
		writeWhole(ctx, w, r, cut)
	}
}

// stay holds an answer back if the scenario has the user act at this point, as by a cancel. It reports whether the agent
// is still waiting afterwards.
func (s *Stub) stay(ctx context.Context, r *reply) bool {
	bus := s.options.Events
	switch {
	case r.note.Role == sim.RoleSummary:
		return bus.Stay(ctx, "summary")
	case r.note.Role != sim.RoleStep:
		return true
	case s.script.summaryBefore(r.note.Step) != nil && !bus.Stay(ctx, "summary"): // the agent skipped the summary
		return false
	case r.retry && !bus.Stay(ctx, retryEvent(r.note.Step)):
		return false
	}
	// An answer that is not streamed cannot pause midway, so it is held before it begins.
	if _, event := s.heldPoint(r); event != "" && !r.streams() {
		return bus.Stay(ctx, event)
	}
	return bus.Stay(ctx, stepEvent(r.note.Step))
}

// heldPoint returns the point of a step's answer at which the user is to act and its event, or two empty strings.
func (s *Stub) heldPoint(r *reply) (llm.Point, string) {
	if r.note.Role == sim.RoleStep && r.answer != nil && r.fault == nil && s.options.Events != nil {
		for _, point := range []llm.Point{llm.AtStart, llm.AtThinking, llm.AtText, llm.AtArguments, llm.AtCall, llm.AtEnd} {
			if event := stepEvent(r.note.Step) + " at " + string(point); s.options.Events.Armed(event) {
				return point, event
			}
		}
	}
	return "", ""
}

func retryEvent(step int) string { return "retry " + strconv.Itoa(step) }

func (s *Stub) addHeaders(header http.Header, provider llm.Provider, fault *scenarios.ModelFault) {
	if wait := fault.RetryAfter; wait > 0 && provider.Traits().FailureHeader == nil {
		switch fault.RetryAfterAs {
		case "ms":
			header.Set("Retry-After-Ms", strconv.FormatInt(wait.Milliseconds(), 10))
		case "date":
			// A date has whole seconds, and is rounded up so that it asks for no less than the wait.
			header.Set("Retry-After", time.Now().Add(wait+time.Second-1).UTC().Format(http.TimeFormat))
			header.Set("Date", time.Now().UTC().Format(http.TimeFormat))
		default:
			header.Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
		}
	}
	for name, value := range fault.Headers {
		header.Set(name, s.script.expand(value))
	}
}

func writeFailure(w http.ResponseWriter, provider llm.Provider, failure llm.Failure) {
	if header := provider.Traits().FailureHeader; header != nil {
		maps.Copy(w.Header(), header(failure))
	}
	writeBody(w, failure.Status, jsonType, provider.EncodeFailure(failure))
}

func writePage(w http.ResponseWriter, status int, page string) {
	body, contentType := []byte(page), jsonType
	if !json.Valid(body) {
		contentType = http.DetectContentType(body)
	}
	writeBody(w, status, contentType, body)
}

func writeBody(w http.ResponseWriter, status int, contentType string, body []byte) {
	if header := w.Header(); header["Content-Type"] == nil {
		header["Content-Type"] = []string{contentType}
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) // that the agent has gone shows in the transcript
}

// writeWhole answers with JSON. Such an answer has no points, so any cut falls in its middle.
func writeWhole(ctx context.Context, w http.ResponseWriter, r *reply, cut string) {
	body := r.provider.EncodeAnswer(r.sent, r.answer, r.manner.quirks)
	if cut != "" {
		body = body[:len(body)/2]
	}
	writeBody(w, http.StatusOK, jsonType, body)
	if cut == cutReset || cut == cutStall {
		breakOff(ctx, w, cut == cutStall, true)
	}
}

func (s *Stub) writeStream(ctx context.Context, w http.ResponseWriter, r *reply, cut string) {
	frames := r.provider.EncodeStream(r.sent, r.answer, r.manner.quirks)
	if cut != "" {
		frames = r.cutAt(frames, cmp.Or(llm.Point(r.fault.At), llm.AtEnd))
	}
	if cut == cutError {
		frames = append(slices.Clip(frames), r.provider.EncodeStreamFailure(*r.failure, frames, r.manner.quirks)...)
	}
	plain := r.manner.Stream == scenarios.StreamStyle{}
	out := &batchingWriter{ResponseWriter: w}
	framing := r.sent.Origin.Framing
	if framing != nil {
		w.Header().Set("Content-Type", framing.ContentType)
	}
	stream := eventstream.New(ctx, out, r.manner.Stream)
	point, event := s.heldPoint(r)
	held, sent := -1, 0
	if event != "" {
		held = len(r.cutAt(frames, point))
	}
	for i, frame := range frames {
		if i == held && !s.options.Events.Stay(ctx, event) {
			return
		}
		if frame.Data == nil {
			continue
		}
		// The last event leaves with the end of the body, so that an agent that hangs up on it has abandoned nothing.
		out.batching = plain && (s.options.Repeat || i == len(frames)-1)
		if framing != nil {
			stream.Bytes(framing.Encode(sent, frame))
			sent++
		} else {
			stream.Event(frame.Event, "", frame.Data)
		}
	}
	if framing != nil && framing.End != "" && (cut == "" || cut == cutError) {
		stream.Bytes([]byte(framing.End))
	}
	if cut == cutReset || cut == cutStall {
		breakOff(ctx, w, cut == cutStall, true)
	}
}

// cutAt is [llm.CutAt] for an answer whose text may have become a call. The middle of that text is in the arguments.
func (r *reply) cutAt(frames []llm.Frame, point llm.Point) []llm.Frame {
	if form := r.note.Form; point != llm.AtText || form == nil || form.Tool == "" {
		return llm.CutAt(frames, point)
	}
	frames = llm.CutAt(frames, llm.AtArguments)
	return frames[:max(len(frames)-1, 0)]
}

// breakOff breaks the connection, at once or when the agent has given up on it.
func breakOff(ctx context.Context, w http.ResponseWriter, stall, begun bool) {
	if begun {
		_ = http.NewResponseController(w).Flush()
	}
	if !stall {
		traffic.Break()
	}
	<-ctx.Done()
}

// batchingWriter can ignore flushes, each of which costs a system call.
type batchingWriter struct {
	http.ResponseWriter
	batching bool
}

func (w *batchingWriter) Flush() {
	if !w.batching {
		_ = http.NewResponseController(w.ResponseWriter).Flush()
	}
}
