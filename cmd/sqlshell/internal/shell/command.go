package shell

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/flint/flint"
	"github.com/flint/flint/cluster"
	"github.com/flint/flint/cmd/sqlshell/internal/heap"
	"github.com/flint/flint/engine/render"
	"github.com/flint/flint/iceberg"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/memory"
	"github.com/flint/flint/internal/redact"
	"github.com/flint/flint/remote"
	"github.com/flint/flint/sql/mysql"
)

// flags is the command line.
type flags struct {
	commands, files, settings, parameters, allowedPaths []string
	format, warehouse, memoryLimit, tempDir, master     string
	dialect, profile, remote                            string
	keepGoing                                           bool
	security                                            security
}

const examples = `  sqlshell sales.csv shops.parquet           open a prompt, with a view for each file
  sqlshell -c "SELECT * FROM 'sales.csv'"    run one statement
  sqlshell -f report.sql --format csv        run a script, and write its results as CSV
  sqlshell -f slow.sql --profile slow.html   see where the last query's time went
  cat log.json | sqlshell - -c "FROM stdin"  query standard input
  sqlshell --memory-limit 512MiB < job.sql   run standard input within a memory budget`

// Rows live outside the Go heap, which is so small that it would be collected every few milliseconds. The ballast is
// never touched, so it takes no memory itself, and lets about as much garbage gather.
var ballast []byte //nolint:unused // it only has to be reachable

const ballastBytes = 32 << 20

// widenHeap runs the collector, which a short run has no need to wait for.
func widenHeap() {
	ballast = make([]byte, ballastBytes)
	memory.UseHugePagesForHeap(2 * ballastBytes)
}

// Main runs the program, and returns its exit status.
func Main() int {
	cluster.MainWith(executorStores()...)
	var f flags
	command := &cobra.Command{
		Use: "sqlshell [flags] [DATA...]", Short: "Run Spark SQL over files and tables", Example: examples,
		Long: "Runs Spark SQL over files and tables. With neither -c nor -f, it reads standard input.\nEach DATA file becomes a view, named after the file.\n" +
			"For completion in your shell, see sqlshell completion --help.",
		Args: cobra.ArbitraryArgs, Version: version(), SilenceErrors: true, SilenceUsage: true,
		RunE: func(command *cobra.Command, data []string) error { return run(command.Context(), &f, data) },
	}
	set := command.Flags()
	set.StringArrayVarP(&f.commands, "command", "c", nil, "run this `SQL`")
	set.StringArrayVarP(&f.files, "file", "f", nil, "run the script in this `FILE`")
	set.StringVar(&f.format, "format", "table", "write results in this `FORMAT`: "+strings.Join(render.Formats, ", "))
	set.BoolVar(&f.keepGoing, "keep-going", false, "go on after a statement fails")
	set.StringArrayVar(&f.parameters, "param", nil, "give :NAME a string, as `NAME=VALUE`")
	set.StringVar(&f.dialect, "dialect", "spark", "read queries in this `DIALECT`: spark or mysql")
	set.StringVar(&f.remote, "remote", "", "run on the Apache Spark at this `ADDRESS`: sc://HOST:PORT")
	f.addSessionFlags(command)
	command.MarkFlagsMutuallyExclusive("master", "remote")
	command.AddCommand(executorCommand(), serveCommand())
	set.StringVar(&f.profile, "profile", "", "write an HTML page on the last query's time to this `FILE`")
	for flag, choices := range map[string][]string{"format": render.Formats, "dialect": {"spark", "mysql"}} {
		// This fails only for a flag that does not exist.
		_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
	return statusOf(command.Execute())
}

// addSessionFlags adds those that say how a session is opened.
func (f *flags) addSessionFlags(command *cobra.Command) {
	set := command.Flags()
	set.StringArrayVar(&f.settings, "conf", nil, "set a configuration `KEY=VALUE`")
	set.StringVar(&f.warehouse, "warehouse", "", "keep tables in this `DIR`, which is made at the first write (default flint-warehouse)")
	set.StringVar(&f.memoryLimit, "memory-limit", "", "keep queries within this `SIZE`, such as 512MiB (default 60% of memory)")
	set.StringVar(&f.tempDir, "temp-dir", "", "spill to this `DIR` (default the system's)")
	set.StringArrayVar(&f.allowedPaths, "allow-path", nil, "let statements reach only this folder or URL `PREFIX`, and others so given")
	set.StringVar(&f.master, "master", "", "run on this `MASTER`: local[N] cores (default all), local-cluster[E,C] or flint://HOST:PORT")
	f.security.addFlags(command)
}

// statusOf shows an error that has not been shown, and returns the exit status.
func statusOf(err error) int {
	if status, ok := errors.AsType[exit](err); ok || err == nil {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "Error:", render.VisibleLines(redact.URLs(err.Error())))
	return 1
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "unknown"
}

var localMaster = lazy.Regexp(`^local(?:\[(\d{1,5}|\*)\])?$`)

// arguments returns the values of the parameters, as Session.SQL takes them.
func (f *flags) arguments() (arguments []any, _ error) {
	for _, parameter := range f.parameters {
		name, value, ok := strings.Cut(parameter, "=")
		if !ok || name == "" {
			return nil, errors.New("--param takes NAME=VALUE")
		}
		arguments = append(arguments, sql.Named(strings.TrimPrefix(name, ":"), value))
	}
	return arguments, nil
}

func (f *flags) options() ([]flint.Option, error) {
	options := []flint.Option{flint.Warehouse(f.warehouse), flint.TempDir(f.tempDir), databases(), iceberg.Tables()}
	for _, store := range stores() {
		options = append(options, flint.Store(store))
	}
	for _, prefix := range f.allowedPaths {
		options = append(options, flint.AllowPath(prefix))
	}
	for _, setting := range f.settings {
		key, value, ok := strings.Cut(setting, "=")
		if !ok {
			return nil, fmt.Errorf("--conf takes KEY=VALUE, not %q", redact.SQL(setting))
		}
		options = append(options, flint.Conf(key, value))
	}
	if f.dialect == "mysql" {
		options = append(options, mysql.Dialect())
	} else if f.dialect != "spark" {
		return nil, fmt.Errorf("--dialect takes spark or mysql, not %q", f.dialect)
	}
	if token := os.Getenv("SPARK_CONNECT_AUTHENTICATE_TOKEN"); f.remote != "" && token != "" {
		options = append(options, remote.Connect(f.remote, remote.Token(token)))
	} else if f.remote != "" {
		options = append(options, remote.Connect(f.remote))
	}
	if f.memoryLimit != "" {
		limit, err := conf.ParseBytes(f.memoryLimit)
		if err != nil {
			return nil, fmt.Errorf("--memory-limit cannot take %q: %w", f.memoryLimit, err)
		}
		options = append(options, flint.MemoryLimit(limit))
	} else {
		time.AfterFunc(heap.StartTime, widenHeap)
	}
	if match := localMaster().FindStringSubmatch(f.master); match == nil && f.master != "" {
		master, err := f.clusterMaster()
		if err != nil {
			return nil, err
		}
		options = append(options, master)
	} else if match != nil && match[1] != "*" {
		cores, _ := strconv.Atoi(cmp.Or(match[1], "1"))
		options = append(options, flint.Cores(cores))
	}
	return options, render.Check(f.format)
}
