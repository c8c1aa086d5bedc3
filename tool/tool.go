package tool

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/muster/muster/internal/suggest"
	"github.com/muster/muster/registry"
)

// A command is one subcommand, kept in a file of its own.
type command struct {
	name, operands, summary string
	// define adds the command's flags, and returns what to do once they are parsed.
	define func(*flag.FlagSet) func(*call) error
}

// commands is in the order that help lists them.
var commands = []command{checkCommand, spawnCommand, listCommand, typesCommand, dumpCommand, diffCommand}

// A call is one run of a command.
type call struct {
	operands       []string
	stdout, stderr io.Writer
	register       []func(*registry.World) error
}

// A usageError is a mistake in the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

// errReported ends a command that has already said what is wrong.
var errReported = errors.New("reported")

// newWorld returns an empty World that knows the game's types.
func (c *call) newWorld() (*registry.World, error) {
	w := registry.NewWorld(registry.WithSeed(1))
	for _, register := range c.register {
		if err := register(w); err != nil {
			return nil, fmt.Errorf("registering components: %w", err)
		}
	}
	return w, nil
}

// Main runs the tool on the process's arguments, and exits.
func Main(register ...func(*registry.World) error) {
	os.Exit(Run(os.Args, os.Stdout, os.Stderr, register...))
}

// Run runs the tool on args, which start with the program's name as [os.Args]
// does. It calls the register functions, in order, on each World it makes. The
// result is the exit status: 0 for success, 1 for an error in the files, and 2 for
// a mistake in args.
func Run(args []string, stdout, stderr io.Writer, register ...func(*registry.World) error) int {
	program := "muster"
	if len(args) > 0 {
		program, args = strings.TrimSuffix(filepath.Base(args[0]), ".exe"), args[1:]
	}
	if len(args) == 0 {
		overview(stderr, program)
		return 2
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		if len(args) == 1 {
			overview(stdout, program)
			return 0
		}
		args = []string{args[1], "-h"}
	}
	var names []string
	for _, cmd := range commands {
		if names = append(names, cmd.name); cmd.name == args[0] {
			return cmd.run(program, args[1:], call{stdout: stdout, stderr: stderr, register: register})
		}
	}
	fmt.Fprintf(stderr, "%s: unknown command %q%s\n", program, args[0], suggest.Hint(args[0], slices.Values(names)))
	overview(stderr, program)
	return 2
}

func overview(out io.Writer, program string) {
	fmt.Fprintf(out, "Usage: %s COMMAND [flags] ...\n\n", program)
	for _, cmd := range commands {
		fmt.Fprintf(out, "  %-16s %s\n", cmd.name+" "+cmd.operands, cmd.summary)
	}
	fmt.Fprintf(out, "\nRun \"%s help COMMAND\" for its flags.\n", program)
}

func (cmd command) run(program string, args []string, c call) int {
	flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	action := cmd.define(flags)
	out := bufio.NewWriter(c.stdout)
	usage := func(to io.Writer) {
		fmt.Fprintf(to, "Usage: %s %s [flags] %s\n  %s\n", program, cmd.name, cmd.operands, cmd.summary)
		flags.SetOutput(to)
		flags.PrintDefaults()
	}
	operands, err := parseFlags(flags, args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		usage(c.stdout)
		return 0
	case err != nil:
		err = usageError(err.Error())
	default:
		c.operands, c.stdout = operands, out
		err = action(&c)
		if lost := out.Flush(); lost != nil && (err == nil || errors.Is(err, errReported)) {
			err = lost
		}
	}
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintf(c.stderr, "%s %s: %v\n", program, cmd.name, err)
	}
	if errors.As(err, new(usageError)) {
		usage(c.stderr)
		return 2
	}
	return 1
}

// parseFlags allows flags among the operands, up to a "--".
func parseFlags(flags *flag.FlagSet, args []string) (operands []string, err error) {
	for {
		if err := flags.Parse(args); err != nil {
			return nil, err
		}
		rest := flags.Args()
		if used := len(args) - len(rest); len(rest) == 0 || used > 0 && args[used-1] == "--" {
			return append(operands, rest...), nil
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
}
