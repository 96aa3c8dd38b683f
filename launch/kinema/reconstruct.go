package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/kinema/pipelines"
)

func init() { register((*app).reconstruct) }

func (a *app) reconstruct() *cobra.Command {
	var r pipelines.ReconstructRequest
	var as printing
	command := &cobra.Command{
		Use:   "reconstruct RUN CLIP --out FILE.mp4",
		Short: "Rebuild a clip from fragments of the training clips",
		Long: "Rebuild every ten frames of CLIP from the 50 most similar fragments of RUN's training clips. The video\n" +
			"shows the clip beside its reconstructions by the plain and by the adapted kernel.",
		Example: "  kinema reconstruct run new.mp4 --out rebuilt.mp4",
		Args:    takes("RUN", "CLIP"),
		PreRunE: func(*cobra.Command, []string) error {
			if r.Out == "" {
				return errors.New("--out is missing")
			}
			return r.Check()
		},
		RunE: a.work(func(ctx context.Context, args []string) error {
			r.Run, r.Clip, r.Seed = args[0], args[1], a.seed
			result, err := pipelines.Reconstruct(ctx, r, a.execution)
			if err != nil {
				return suggestData(err)
			}
			if as.JSON {
				return pipelines.WriteJSON(a.out, result)
			}
			_, err = fmt.Fprintf(a.out, "Rebuilt %d frames from %d fragments of %d clips\n\nRMS error in grey levels\n"+
				"  plain kernel      %6.2f\n  adapted kernel    %6.2f\n  random fragments  %6.2f\n\nVideo: %s\n",
				result.Frames, result.Fragments, result.Clips, result.Plain, result.Adapted, result.Random, printable(r.Out))
			return err
		}),
	}
	declare(command.Flags(), &r, &as)
	dataFlag(command, &r.Footage)
	return command
}

func dataFlag(command *cobra.Command, footage *pipelines.Footage) {
	command.Flags().StringVar(&footage.Data.Location, "data", "", "`location` of the training clips, in place of those that RUN recorded")
}

// suggestData adds the way out to an error that the training clips cannot be found.
func suggestData(err error) error {
	if errors.Is(err, pipelines.ErrNoFootage) {
		return fmt.Errorf("%w; give their folder or manifest with --data", err)
	}
	return err
}
