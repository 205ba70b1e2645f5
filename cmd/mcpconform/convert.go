package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/atomicfile"
	"github.com/mcpconform/mcpconform/internal/overwrite"
	"github.com/mcpconform/mcpconform/internal/record"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/cassette"
)

func newConvertCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:     "convert FILE",
		Short:   "Turn a cassette, a transcript or a HAR file into a scenario",
		Long:    "Convert turns a recording into a scenario that runs on every provider. It lists on stderr what it left out or made up.",
		Example: "  mcpconform convert weather.yaml > scenarios/weather.yaml",
		Args:    withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := overwrite.Check([]overwrite.Output{{Flag: "--out", Path: out, Kind: overwrite.Scenario}}, args...); err != nil {
				return err
			}
			transcript, err := cassette.ReadTranscript(args[0])
			if err != nil {
				return err
			}
			transcript.Mask(nil)
			scenario, notes, err := record.Convert(transcript)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			text, err := scenarios.Marshal(scenario)
			if err != nil {
				return fmt.Errorf("%s: %w", args[0], err)
			}
			for _, note := range notes {
				fmt.Fprintln(cmd.ErrOrStderr(), "note:", note)
			}
			if out != "" && out != "-" {
				return atomicfile.Write(out, overwrite.Seal(text))
			}
			_, err = cmd.OutOrStdout().Write(text)
			return err
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "write the scenario to `FILE`, and not to stdout")
	return cmd
}
