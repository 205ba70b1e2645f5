package runner

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mcpconform/mcpconform/internal/atomicfile"
	"github.com/mcpconform/mcpconform/internal/judge"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

// mostKept bounds the bytes that one suite writes under [Params.Keep].
const mostKept = 64 << 20

// keep writes a result's transcript under [Params.Out], or under [Params.Keep] if there is something to look into.
func (s *Suite) keep(c Case, transcript *sim.Transcript, result *report.Result) (err error) {
	if s.params.Out != "" {
		result.Transcript, err = s.write(s.params.Out, c, transcript)
		result.Out = filepath.Dir(result.Transcript)
		return err
	}
	weighs := func(f report.Finding) bool { return f.Level != report.Note }
	if s.params.Keep != "" && s.kept.Load() < mostKept && (result.Status == report.Inconclusive || slices.ContainsFunc(result.Findings, weighs)) {
		// Nobody asked for this file, so the verdict stands without it.
		if path, err := s.write(s.params.Keep, c, transcript); err == nil {
			result.Transcript = path
		}
	}
	return nil
}

// keepPeers does the same for the further runs of the agent, and tells their findings where those are.
func (s *Suite) keepPeers(c Case, peers []judge.Peer, findings []report.Finding) error {
	for n, peer := range peers {
		own := report.Result{Findings: slices.DeleteFunc(slices.Clone(findings), func(f report.Finding) bool { return f.Peer.Run != n+1 })}
		// The scenario's expectations are not for a peer, so show must not find its id there.
		transcript := *peer.Transcript
		transcript.Scenario = ""
		if err := s.keep(Case{c.Scenario, fmt.Sprintf("%s-peer-%d", c.Provider, n+1)}, &transcript, &own); err != nil {
			return err
		}
		for i := range findings {
			if findings[i].Peer.Run == n+1 {
				findings[i].Peer.Transcript = own.Transcript
			}
		}
	}
	return nil
}

func (s *Suite) write(folder string, c Case, transcript *sim.Transcript) (path string, err error) {
	transcript.Waived = s.waived
	data, err := transcript.Encode()
	if err != nil {
		return "", err
	}
	s.kept.Add(int64(len(data)))
	path = filepath.Join(folder, filepath.FromSlash(c.Scenario.ID), c.Provider+".json")
	return path, atomicfile.Write(path, data)
}
