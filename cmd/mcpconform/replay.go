package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

func newReplayCommand() *cobra.Command {
	var flags cassetteFlags
	var strict bool
	cmd := &cobra.Command{
		Use:   "replay FILE [-- CMD...]",
		Short: "Answer an agent from a cassette, with no key and no network",
		Long: `Replay answers each request with the recorded exchange that matches it. A request with no match
gets status 400 and a diff against the nearest, and the exit status is 1. It is also 1 if a recorded
model request or tool call never comes.

CMD is started as record starts it. With no CMD, the first line of stdout is {"url": ...}, and
SIGINT or SIGTERM ends the replay.`,
		Example: `  mcpconform replay weather.yaml -- node agent.mjs
  mcpconform replay weather.yaml --mask dates --mask paths -- claude -p "weather in Oslo" --mcp-config {mcpConfig}`,
		RunE: func(cmd *cobra.Command, args []string) error {
			own, agent := ownAndAgent(cmd, args)
			if len(own) != 1 {
				return errors.New("replay needs one cassette; the agent goes after --")
			}
			flags.Path = own[0]
			outcome, err := flags.run(cmd, agent)
			_, agentFailed := errors.AsType[exitStatus](err)
			switch {
			case (err == nil || agentFailed) && outcome.Replayed+outcome.Missed == 0:
				fmt.Fprintln(cmd.ErrOrStderr(), "nothing was replayed:", flags.silenceHint())
			case err != nil:
				return err
			case outcome.Incomplete():
				fmt.Fprintln(cmd.ErrOrStderr(), "the agent never made a model request or tool call that was recorded; to replay only a part, give --allow-unused")
			case !strict || len(outcome.Unused) == 0:
				return nil
			}
			return exitStatus(exitFailed)
		},
	}
	flags.add(cmd)
	cmd.Flags().BoolVar(&flags.Options.Pace, "pace", false, "keep the recorded delays")
	cmd.Flags().BoolVar(&strict, "strict", false, "fail if any recorded exchange is left unused, such as a listing")
	cmd.Flags().BoolVar(&flags.Options.AllowUnused, "allow-unused", false, "pass even if a recorded model request or tool call never comes")
	cmd.MarkFlagsMutuallyExclusive("strict", "allow-unused")
	return cmd
}
