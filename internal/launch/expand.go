package launch

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/mcpconform/mcpconform/internal/suggest"
	"github.com/mcpconform/mcpconform/internal/yamlfile"
)

// expansion fills in one launch file's templates, and keeps the first error.
type expansion struct {
	file *launchFile
	err  error
}

func (e *expansion) text(source string, data fields, path ...any) string {
	text, err := render(source, data)
	if err != nil && e.err == nil {
		e.err = e.file.errorf(path, "%w", err)
	}
	return text
}

// invocation is a command line and its stdin, each with the key under which the file has it.
type invocation struct {
	command                    []string
	args                       []argument
	stdin                      *string
	commandAt, argsAt, stdinAt yamlfile.Path
}

// invocation returns the command for a way. What resume or acp leaves out is as for the first prompt, but a
// command of its own does not get the first one's args.
func (f *launchFile) invocation(way wayName, later bool) invocation {
	in := invocation{command: f.Command, args: f.Args, stdin: f.Stdin}
	other, at := f.Resume, yamlfile.Path{"resume"}
	switch {
	case way == byACP && f.ACP != nil:
		other, at = &laterCommand{Command: f.ACP.Command, Args: f.ACP.Args}, yamlfile.Path{"acp"}
	case !later || other == nil:
		return in
	}
	if len(other.Command)+len(other.Args) > 0 {
		in.args, in.argsAt = other.Args, at
	}
	if len(other.Command) > 0 {
		in.command, in.commandAt = other.Command, at
	}
	if other.Stdin != nil {
		in.stdin, in.stdinAt = other.Stdin, at
	}
	return in
}

func (f *launchFile) invocations() []invocation {
	all := []invocation{f.invocation(byCommands, false)}
	if f.Resume != nil || f.ACP != nil {
		all = append(all, f.invocation(byACP, true))
	}
	return all
}

func under(parent yamlfile.Path, keys ...any) yamlfile.Path { return slices.Concat(parent, keys) }

// expand adds to p what the file says for its data.
func (f *launchFile) expand(p *plan, in invocation, dir scratch) error {
	e, data := &expansion{file: f}, p.data
	data["dir"] = f.dir
	for i, word := range in.command {
		p.argv = append(p.argv, e.text(word, data, under(in.commandAt, "command", i)...))
	}
	// A relative program and working directory belong to the file, wherever the kit is run from.
	if filepath.Base(p.argv[0]) != p.argv[0] {
		p.argv[0] = f.resolve(p.argv[0])
	}
	switch f.Workdir {
	case "":
	case "scratch":
		p.workdir = dir.work()
	default:
		if p.workdir = f.resolve(e.text(f.Workdir, data, "workdir")); !isTemplate(f.Workdir) && !exists(p.workdir) {
			return f.errorf(yamlfile.Path{"workdir"}, "workdir %q does not exist; give a folder relative to this file, or scratch", f.Workdir)
		}
	}
	for i, group := range in.args {
		p.argv = append(p.argv, e.arguments(group, data, under(in.argsAt, "args", i))...)
	}
	p.declared = environ{}
	for _, name := range slices.Sorted(maps.Keys(f.Env)) {
		// A template that comes out empty is for a field that this scenario lacks.
		if value := e.text(f.Env[name], data, "env", name); value != "" || f.Env[name] == "" {
			p.declared[name] = value
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Files)) {
		p.files[filepath.Join(dir.home(), name)] = []byte(e.text(f.Files[name], data, "files", name))
	}
	if in.stdin != nil {
		p.stdin = []byte(e.text(*in.stdin, data, under(in.stdinAt, "stdin")...))
	}
	return e.err
}

// arguments gives one argument for each template of the group, whatever the template comes to.
func (e *expansion) arguments(group argument, data fields, at yamlfile.Path) []string {
	holds := func(key, name string) bool {
		value, known := data[name]
		if !known && e.err == nil {
			e.err = e.file.errorf(under(at, key), "%s needs the name of a field, and there is no field %q; %s",
				key, name, suggest.Hint(name, slices.Sorted(maps.Keys(data))))
		}
		return isSet(value)
	}
	if group.If != "" && !holds("if", group.If) || group.Unless != "" && holds("unless", group.Unless) {
		return nil
	}
	scopes := []fields{data}
	if group.Each != "" {
		scopes = nil
		for _, server := range data["mcp"].([]fields) {
			scope := maps.Clone(data)
			scope["server"] = server
			scopes = append(scopes, scope)
		}
	}
	var args []string
	for _, scope := range scopes {
		for i, source := range group.Args {
			args = append(args, e.text(source, scope, under(at, "args", i)...))
		}
	}
	return args
}

func (f *launchFile) resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(f.dir, path)
}
