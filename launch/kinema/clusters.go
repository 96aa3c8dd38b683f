package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/kinema/pipelines/runner"
)

// clusterFlags adds the flags of Flink and Dataflow. Most users need none, so they have a help page of their own.
func clusterFlags(root *cobra.Command, c *runner.Cluster) {
	f := pflag.NewFlagSet("clusters", pflag.ContinueOnError)
	declare(f, c)

	root.AddCommand(&cobra.Command{
		Use:   "clusters",
		Short: "Flags for Flink and Dataflow",
		Long: "With --runner flink or --runner dataflow, jobs run on a cluster. The clips and the cache must be\n" +
			"where its workers can read them: on gs://, or for Flink on a shared disk.\n\n" + f.FlagUsages(),
	})
	f.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	root.PersistentFlags().AddFlagSet(f)
}
