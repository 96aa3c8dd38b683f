package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/kinema/pipelines/runner"
)

// clusterFlags adds the flags of Flink and Dataflow. Most users need none, so they have a help page of their own.
func clusterFlags(root *cobra.Command, c *runner.Cluster) {
	f := pflag.NewFlagSet("clusters", pflag.ContinueOnError)
	f.SortFlags = false
	f.IntVar(&c.Workers, "workers", runner.DefaultWorkers, "Flink's parallelism, or Dataflow's number of machines")
	f.StringVar(&c.Endpoint, "endpoint", "", "`address` of Beam's Flink job server (default "+runner.DefaultJobServer+"), or another URL for Dataflow")
	f.StringVar(&c.Image, "worker-image", "", "container `image` with Beam's boot program and ffmpeg")
	f.StringVar(&c.WorkerBinary, "worker-binary", "", "`path` of the kinema that workers run (default: this one)")
	f.StringVar((*string)(&c.Environment), "environment", string(runner.Process), fmt.Sprint("flink: how workers start, one of ", runner.Environments))
	f.StringVar(&c.WorkerPool, "worker-pool", runner.DefaultWorkerPool, "flink: `address` of the external environment's pool")
	f.BoolVar(&c.SharedDisk, "shared-disk", false, "flink: workers see this machine's files under the same paths")
	f.StringVar(&c.Project, "project", "", "dataflow: the Google Cloud project's `id`")
	f.StringVar(&c.Region, "region", "", "dataflow: the `region`, such as europe-west1")
	f.StringVar(&c.Staging, "staging", "", "dataflow: gs:// `folder` for the worker binary (default: inside the cache)")
	f.StringVar(&c.MachineType, "machine-type", runner.DefaultMachineType, "dataflow: the workers' machine `type`")
	f.StringVar(&c.ServiceAccount, "service-account", "", "dataflow: the `email` of the workers' account")
	f.StringVar(&c.Subnetwork, "subnetwork", "", "dataflow: the workers' subnetwork, as regions/REGION/subnetworks/`NAME`")
	f.BoolVar(&c.PrivateIPs, "private-ips", false, "dataflow: give the workers no public address")

	root.AddCommand(&cobra.Command{
		Use:   "clusters",
		Short: "Flags for Flink and Dataflow",
		Long: "With --runner flink or --runner dataflow, jobs run on a cluster. The clips and the cache must be\n" +
			"where its workers can read them: on gs://, or for Flink on a shared disk.\n\n" + f.FlagUsages(),
	})
	f.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	root.PersistentFlags().AddFlagSet(f)
}
