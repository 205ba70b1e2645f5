package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/atomicfile"
	"github.com/mcpconform/mcpconform/internal/overwrite"
	"github.com/mcpconform/mcpconform/internal/safetext"
	"github.com/mcpconform/mcpconform/internal/secrets"
	"github.com/mcpconform/mcpconform/reference"
)

type agentFlags struct {
	input              reference.Input
	servers            agentServerFlags
	events             string
	json, verbose, yes bool
	indexed            []string
	skills             string
	secrets            *secrets.Redactor
}

func newAgentCommand() *cobra.Command {
	var flags agentFlags
	cmd := &cobra.Command{
		Use:   "agent [PROMPT...]",
		Short: "Run the reference agent",
		Long: `Run the reference agent.

With a prompt, it takes its settings from flags and prints the answer. Without one, at a
terminal, it is a chat. At a terminal it asks before each call of a tool that is not marked
read-only. With no prompt and no terminal, it reads the run input, a JSON object, from stdin
and prints the result as one line of JSON. After a run input with "apiKey", it reads another.
The key otherwise comes from ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY or AWS_BEARER_TOKEN_BEDROCK.`,
		Example: `  mcpconform agent --mcp docs=https://mcp.example.com/mcp "What changed this week?"
  mcpconform agent --mcp "fs=npx -y @modelcontextprotocol/server-filesystem ." "Sum up README.md"
  mcpconform agent --mcp-config .mcp.json
  echo '{"prompt": "Hello"}' | mcpconform agent`,
		RunE: func(cmd *cobra.Command, words []string) error { return flags.run(cmd, words) },
	}
	set := cmd.Flags()
	set.StringArrayVar(&flags.servers.specs, "mcp", nil, "a server, as `NAME=URL`, NAME=sse+URL or \"NAME=COMMAND ARG...\" (repeatable)")
	set.StringVar(&flags.servers.config, "mcp-config", "", configUsage)
	set.StringArrayVar(&flags.servers.headers, "header", nil, "a header for one server, as `NAME=Header:value` (repeatable)")
	set.StringArrayVar(&flags.input.DynamicMCP, "dynamic-mcp", nil, "let the model connect servers under a URL `PREFIX`, or \"url\" for any (repeatable)")
	set.StringSliceVar(&flags.indexed, "index", nil, "show most tools of the servers in `LIST`, or of \"*\", as one-line cards")
	set.StringVar(&flags.skills, "skills", "", "let the model read and write skills in `DIR`")
	set.StringVar(&flags.input.Provider, "provider", "", "anthropic (the default), openai, openai-responses, gemini or bedrock")
	set.StringVar(&flags.input.Model, "model", "", "the model; required unless the provider is anthropic")
	set.StringVar(&flags.input.Endpoint, "endpoint", "", "the provider's base `URL`")
	set.StringVar(&flags.input.System, "system", "", "the system prompt")
	set.StringVar(&flags.input.ReasoningEffort, "reasoning-effort", "", "how much an OpenAI model reasons, such as none or high")
	set.IntVar(&flags.input.MaxSteps, "max-steps", 0, "the most requests to the model (default 20)")
	set.IntVar(&flags.input.MaxTokens, "max-tokens", 0, "the most tokens in one answer")
	set.IntVar(&flags.input.ContextWindow, "context-window", 0, "the model's window in tokens (default 200000)")
	set.BoolVar(&flags.input.Stream, "stream", false, "ask the provider for streamed answers")
	set.BoolVar(&flags.yes, "yes", false, "run every call without asking")
	set.StringVar(&flags.input.State, "state", "", "save the conversation in `DIR`")
	set.BoolVar(&flags.input.Resume, "resume", false, "carry on from the conversation in --state")
	set.BoolVar(&flags.json, "json", false, "print the whole result as JSON")
	set.BoolVar(&flags.verbose, "verbose", false, "show what stdio servers write to stderr")
	set.StringVar(&flags.events, "events", "", "write each event of the run to `FILE` as a line of JSON")
	return cmd
}

func (f *agentFlags) run(cmd *cobra.Command, words []string) error {
	// The reference knows only the keys that it sends, and servers quote others.
	f.secrets = secrets.New()
	f.secrets.Environment(os.Environ())
	screenIsStdout := !isTerminal(cmd.ErrOrStderr()) && isTerminal(cmd.OutOrStdout())
	stdout := &secrets.Writer{To: cmd.OutOrStdout(), Clean: f.secrets.Given}
	stderr := &secrets.Writer{To: cmd.ErrOrStderr(), Clean: f.secrets.Text}
	defer stdout.Flush()
	defer stderr.Flush()
	cmd.SetOut(stdout)
	cmd.SetErr(stderr)

	var events io.Writer
	settings := cmd.Flags().NFlag()
	if cmd.Flags().Changed("events") {
		settings--
	}
	atTerminal := isTerminal(cmd.InOrStdin())
	if len(words) == 0 && settings > 0 && !atTerminal {
		return errors.New("these flags need a prompt or a terminal; give a prompt as an argument, or drop the flags and put the settings in the run input on stdin")
	}
	if err := overwrite.Check([]overwrite.Output{{Flag: "--events", Path: f.events, Kind: overwrite.Events}}, f.servers.config); err != nil {
		return err
	}
	if stream := atomicfile.Stream(f.events); stream != nil {
		events = stream
	} else if f.events != "" {
		file, err := os.OpenFile(f.events, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return fmt.Errorf("--events: %w", err)
		}
		defer file.Close()
		events = &secrets.Writer{To: file, Clean: f.secrets.Text}
	}
	if len(words) > 0 || atTerminal {
		var screen *secrets.Writer
		if atTerminal && screenIsStdout {
			screen = stdout
		} else if atTerminal {
			screen = stderr
		}
		return f.converse(cmd, words, screen, events)
	}
	process := reference.Process{
		Stdin:  &inputReader{from: cmd.InOrStdin(), learn: f.learn},
		Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(), Environ: os.Environ(), Events: events,
	}
	if code := reference.Main(cmd.Context(), process); code != 0 {
		return exitStatus(code)
	}
	return nil
}

// converse runs the prompt in words, or else a chat. The screen is nil unless stdin is a terminal.
func (f *agentFlags) converse(cmd *cobra.Command, words []string, screen *secrets.Writer, events io.Writer) error {
	servers, err := f.servers.read(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	host := reference.Host{Environ: os.Environ(), Events: events, FallBackToSSE: true, Browser: browserOf(cmd)}
	f.input.MCP, host.Offers = referenceServers(servers)
	f.learn(f.input)
	for _, s := range servers {
		f.secrets.Add(s.Secrets...)
	}
	f.input.ToolIndex = map[string]reference.Indexing{}
	for _, server := range f.indexed {
		f.input.ToolIndex[server] = reference.Indexing{}
	}
	if f.skills != "" {
		f.input.Skills = &reference.Skills{Dir: f.skills}
	}
	logging := &slog.HandlerOptions{}
	if f.verbose {
		logging.Level = slog.LevelDebug
	}
	host.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), logging))
	if f.input.State != "" && !f.input.Resume {
		if err := os.MkdirAll(f.input.State, 0o700); err != nil {
			return fmt.Errorf("--state: %w", err)
		}
	}
	var user *person
	if screen != nil {
		user = newPerson(cmd.InOrStdin(), screen, f.yes)
		host.Approve = user.approve
	}

	var result reference.Result
	if len(words) == 0 {
		result, err = f.chat(cmd, host, user)
	} else {
		f.input.Prompt = strings.Join(words, " ")
		if result, err = host.Run(cmd.Context(), f.input); err != nil {
			return err
		}
		err = f.print(cmd, result)
	}
	if err = errors.Join(err, f.servers.mistake); err == nil && result.Error != "" {
		return exitStatus(exitFailed)
	}
	return err
}

func (f *agentFlags) chat(cmd *cobra.Command, host reference.Host, user *person) (last reference.Result, err error) {
	conversation, err := host.Open(f.input)
	if err != nil {
		return last, err
	}
	defer conversation.Close()
	// The command's own context ends at the first Ctrl-C, which a chat outlives.
	ctx, leave := signal.NotifyContext(context.WithoutCancel(cmd.Context()), syscall.SIGTERM, syscall.SIGHUP)
	defer leave()
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	user.chat(ctx, interrupts, func(ctx context.Context, prompt string) {
		last = conversation.Prompt(ctx, prompt)
		if err = f.print(cmd, last); err != nil {
			leave()
		}
	})
	return last, err
}

func (f *agentFlags) print(cmd *cobra.Command, result reference.Result) error {
	if !f.json {
		printAgentAnswer(cmd.OutOrStdout(), cmd.ErrOrStderr(), result)
		return nil
	}
	data, err := json.Marshal(result)
	if err == nil {
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", safetext.JSON(data))
	}
	return err
}

func (f *agentFlags) learn(input reference.Input) {
	f.secrets.LearnServer(input.Endpoint)
	if input.APIKey != "" {
		f.secrets.Add(input.APIKey)
	}
	for _, s := range input.MCP {
		f.secrets.LearnSettings(s.URL, s.Headers, s.Args, s.Env)
		f.secrets.Add(s.OAuth.Secret)
	}
}

// inputReader shows each run input to learn before its reader has all of it.
type inputReader struct {
	from    io.Reader
	learn   func(reference.Input)
	pending []byte
}

func (r *inputReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	r.pending = append(r.pending, p[:n]...)
	for bytes.HasSuffix(bytes.TrimSpace(r.pending), []byte("}")) {
		var input reference.Input
		decoder := json.NewDecoder(bytes.NewReader(r.pending))
		if decoder.Decode(&input) != nil {
			break // the reference says what is wrong with it
		}
		r.learn(input)
		r.pending = r.pending[decoder.InputOffset():]
	}
	return n, err
}

func printAgentAnswer(stdout, stderr io.Writer, result reference.Result) {
	for _, server := range result.Servers {
		if server.Error != "" {
			fmt.Fprintf(stderr, "server %s: %s\n", server.Name, safetext.Line(server.Error))
		}
	}
	if result.Text != "" {
		fmt.Fprintln(stdout, safetext.Block(result.Text))
	}
	if result.Error != "" {
		fmt.Fprintln(stderr, safetext.Line(result.Error))
	} else if result.Stop != "end_turn" {
		fmt.Fprintln(stderr, "stopped:", result.Stop)
	}
}
