package shell

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/flint/flint"
	"github.com/flint/flint/cluster"
	"github.com/flint/flint/internal/conf"
)

// security is the flags that a driver and its executors have in common. The token is in the environment, since anyone
// can read a command line.
type security struct {
	cert, key, ca string
	insecure      bool
}

func (s *security) addFlags(command *cobra.Command) {
	set := command.Flags()
	set.StringVar(&s.cert, "cluster-cert", "", "use TLS in a cluster, with the certificate in this `FILE`")
	set.StringVar(&s.key, "cluster-key", "", "the `FILE` with that certificate's key")
	set.StringVar(&s.ca, "cluster-ca", "", "trust the roots in this `FILE` (default the system's)")
	set.BoolVar(&s.insecure, "cluster-insecure", false, "allow a cluster beyond loopback without TLS")
	command.MarkFlagsRequiredTogether("cluster-cert", "cluster-key")
}

func (s *security) options() (options []cluster.Option, _ error) {
	if s.insecure {
		options = append(options, cluster.Insecure())
	}
	if s.cert == "" && s.ca == "" {
		return options, nil
	}
	certificate, err := tls.LoadX509KeyPair(s.cert, s.key)
	if err != nil {
		return nil, fmt.Errorf("TLS needs --cluster-cert and --cluster-key: %w", err)
	}
	config := &tls.Config{Certificates: []tls.Certificate{certificate}}
	if s.ca != "" {
		roots, err := os.ReadFile(s.ca)
		if err != nil {
			return nil, err
		} else if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(roots) {
			return nil, fmt.Errorf("%s holds no certificate in PEM form", s.ca)
		}
	}
	return append(options, cluster.TLS(config)), nil
}

func (f *flags) clusterMaster() (flint.Option, error) {
	if !strings.HasPrefix(f.master, "local-cluster") && !strings.HasPrefix(f.master, "flint:") {
		return nil, fmt.Errorf("--master takes local[N], local-cluster[E,C] or flint://HOST:PORT, not %q", f.master)
	}
	options, err := f.security.options()
	return cluster.Master(f.master, options...), err
}

func executorCommand() *cobra.Command {
	var s security
	var driver, memoryLimit, tempDir string
	var cores int
	command := &cobra.Command{
		Use: "executor --driver HOST:PORT", Short: "Run the tasks of a shell that was started with --master flint://HOST:PORT",
		Long: "Runs tasks for a driver until that ends. Both need the same binary, the same files, and the same FLINT_CLUSTER_TOKEN.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			options, err := s.options()
			if err != nil {
				return err
			}
			limit, err := conf.ParseBytes(cmp.Or(memoryLimit, "0"))
			if err != nil {
				return fmt.Errorf("--memory-limit cannot take %q: %w", memoryLimit, err)
			}
			ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			options = append(options, cluster.Cores(cores), cluster.MemoryLimit(limit), cluster.TempDir(tempDir))
			options = append(options, executorStores()...)
			return cluster.Serve(ctx, strings.TrimPrefix(driver, "flint://"), options...)
		},
	}
	set := command.Flags()
	set.StringVar(&driver, "driver", "", "join the driver at this `HOST:PORT`")
	set.IntVar(&cores, "cores", 0, "run `N` tasks at once (default one for each core)")
	set.StringVar(&memoryLimit, "memory-limit", "", "keep tasks within this `SIZE`, such as 512MiB (default 60% of memory)")
	set.StringVar(&tempDir, "temp-dir", "", "spill to this `DIR` (default the system's)")
	s.addFlags(command)
	_ = command.MarkFlagRequired("driver") // this fails only for a flag that does not exist
	return command
}
