package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/kinema/internal/files"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/model"
	"example.com/kinema/pipelines"
)

func init() { register((*app).train) }

func (a *app) train() *cobra.Command {
	var t pipelines.Training
	command := &cobra.Command{
		Use:   "train DATA --out RUN",
		Short: "Train a model and score it",
		Long: "Train a model on the training rows of DATA, and score it on the test rows. DATA is a folder of class folders,\n" +
			"labels as CSV, .xlsx, a BORIS export or a list, or a feature table. With no test rows,\n" +
			"the scores are an estimate from groups that are held out.",
		Example: "  kinema train clips/ --out run\n  kinema train clips.csv --method mmhcrf --context 0 --parts 10 --out run\n" +
			"  kinema train scoring.xlsx --columns path=Video,label=Behaviour --video-root videos/ --complete --out run\n" +
			"  kinema train features.csv --test more.csv --method pska --out run",
		Args:    takes("DATA"),
		PreRunE: func(*cobra.Command, []string) error { return t.Check() },
		RunE: a.work(func(ctx context.Context, args []string) error {
			t.Data.Location = args[0]
			return a.runTraining(ctx, t)
		}),
	}
	f := command.Flags()
	f.StringVar(&t.Out, "out", "", "`folder` for the model and its figures")
	f.BoolVar(&t.Force, "force", false, "replace a model that is in that folder")
	f.StringVar(&t.Test, "test", "", "`DATA` to score, in place of the test rows")
	trainingFlags(f, &t.Data, &t.Settings)
	return command
}

// dataFlags declares how DATA is read, for every command that takes it.
func dataFlags(f *pflag.FlagSet, data *pipelines.Data) {
	f.Func("columns", "your own `headings`, as in path=Video,label=Behaviour,start=From,end=To", func(text string) error {
		data.Columns = text
		return data.Check()
	})
	f.StringVar(&data.VideoRoot, "video-root", "", "`folder` that holds the clips, or the one video that the labels are about (default: beside the labels)")
	f.BoolVar(&data.Complete, "complete", false, "every occurrence is labelled, so other time is the class \"background\"")
	f.StringVar(&data.ClassFile, "classes", "", "`file` of class names, for labels that are numbers")
	f.StringVar(&data.Sheet, "sheet", "", "`name` of the only sheet of a workbook to read")
	f.StringVar(&data.Subject, "subject", "", "`name` of the only subject of a BORIS export to read")
	f.StringVar(&data.GroupPattern, "group-pattern", "", "`regexp` that finds a clip's group, such as the person, in its path")
	boxesFlag(f, &data.Boxes)
}

// trainingFlags declares what train and retrain share.
func trainingFlags(f *pflag.FlagSet, data *pipelines.Data, s *model.Settings) {
	dataFlags(f, data)
	f.Var(&s.Crop, "crop", "look only at this part of the picture, such as one arena")
	f.StringVar((*string)(&s.Method), "method", string(model.Auto), fmt.Sprint("one of ", model.Methods))
	f.Func("context", fmt.Sprintf("mmhcrf, hcrf, root: a frame is seen with `N` others on each side; 0 is the paper's (default %d)", model.DefaultContext), optional(&s.Context, strconv.Atoi))
	f.Func("parts", fmt.Sprintf("mmhcrf, hcrf: use `N` hidden part labels (default %d)", model.DefaultParts), positive(&s.Parts))
	f.Func("cost", fmt.Sprintf("`C`, the price of a training error (default %v for mmhcrf and root, %v for hcrf, else cross-validated)", model.DefaultFrameCost, model.DefaultHCRFCost), positive(&s.Cost))
	f.BoolFunc("mirror", "treat an action and its mirror image alike; --mirror=false tells left from right (default true)", optional(&s.Mirror, strconv.ParseBool))
	f.StringVar((*string)(&s.Encoding), "encoding", "", fmt.Sprint("pska, svm: how clips and images become vectors, one of ", model.Encodings, " (default: fisher, or words for few rows)"))
	f.StringVar((*string)(&s.Scale), "scale", "", fmt.Sprint("pska, svm: how a table's columns are scaled, one of ", model.Scales, " (default robust)"))
	f.StringVar((*string)(&s.Distance), "distance", "", fmt.Sprint("pska, svm: one of ", kernel.Distances, " (default: cross-validated)"))
	f.Func("gamma", "pska, svm: the kernel's `γ` (default: cross-validated)", positive(&s.Gamma))
	f.BoolVar(&s.Balance, "balance", false, "pska, svm: give every class the same total cost")
	f.StringVar((*string)(&s.Adaptation), "adaptation", "", fmt.Sprint("pska: one of ", model.Adaptations, " (default: cross-validated among the first three)"))
	f.Func("lambda", "margin, suppression, localised: `λ`, the relative price of distrust (default: cross-validated)", positive(&s.Lambda))
	f.Func("sparsity", "selection: the `share` of columns to remove (default: cross-validated); margin, suppression: the most of a row to distrust (default 256 values)", positive(&s.Sparsity))
	f.Func("bands", "localised: cut the columns into `N` even bands, each with a kernel (default: the encoding's parts, or 8)", positive(&s.Bands))
	f.BoolVar(&s.Shared, "shared", false, "margin, suppression: one set of reliabilities for all classes")
	f.SortFlags = false
}

func (a *app) runTraining(ctx context.Context, t pipelines.Training) error {
	t.Settings.Seed = a.seed
	metrics, err := pipelines.Train(ctx, t, a.execution)
	if err != nil {
		return err
	}
	fmt.Fprintf(a.out, "Trained %s on %d rows: %s\n", metrics.Settings.Method, metrics.TrainingRows, files.Join(t.Out, model.FileName))
	fmt.Fprintln(a.out, "Report:", files.Join(t.Out, pipelines.ReportName))
	if n := len(metrics.Skipped); n > 0 {
		fmt.Fprintf(a.out, "Training rows left out: %d (listed in %s)\n", n, pipelines.MetricsName)
	}
	switch {
	case metrics.Scores == nil:
		fmt.Fprintln(a.out, "No scores: there are no test rows, and too few groups to hold any out.")
		return nil
	case metrics.Estimate:
		fmt.Fprintf(a.out, "There are no test rows, so this is an estimate (grouped by %s).\n", metrics.Grouping)
	}
	return printScores(a.out, metrics.Scores)
}
